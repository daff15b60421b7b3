// Runs before a page's own scripts, and listens to whatever they send to the loudspeaker.

window.probe = { contexts: 0, heardAt: null, pressedAt: null, level: 0, analyser: null };

// A short note can be over before a test looks, so what each press sets off is remembered.
probe.sincePress = { began: false, pitchClasses: new Set() };
for (const type of ["pointerdown", "keydown"]) {
  addEventListener(type, () => (probe.sincePress = { began: false, pitchClasses: new Set() }), true);
}

for (const type of ["pointerup", "keydown"]) {
  addEventListener(type, (event) => (probe.pressedAt = event.timeStamp), true);
}

const connect = AudioNode.prototype.connect;
AudioNode.prototype.connect = function (destination, ...rest) {
  if (destination instanceof AudioDestinationNode) {
    const analyser = new AnalyserNode(this.context, { fftSize: 8192, smoothingTimeConstant: 0 });
    const wave = new Float32Array(analyser.fftSize);
    probe.contexts += 1;
    probe.analyser = connect.call(this, analyser);
    setInterval(() => {
      analyser.getFloatTimeDomainData(wave);
      const wasSounding = probe.level > 0.02;
      probe.level = wave.reduce((peak, value) => Math.max(peak, Math.abs(value)), 0);
      if (probe.level <= 0.02) return;
      probe.heardAt ??= performance.now();
      probe.sincePress.began ||= !wasSounding;
      probe.sincePress.pitchClasses.add(probe.pitch() % 12);
    }, 10);
  }
  return connect.call(this, destination, ...rest);
};

/** The MIDI number of the strongest frequency that is sounding. */
probe.pitch = () => {
  const spectrum = new Float32Array(probe.analyser.frequencyBinCount);
  probe.analyser.getFloatFrequencyData(spectrum);
  const bin = spectrum.indexOf(Math.max(...spectrum));
  const hertz = (bin * probe.analyser.context.sampleRate) / probe.analyser.fftSize;
  return Math.round(69 + 12 * Math.log2(hertz / 440));
};
