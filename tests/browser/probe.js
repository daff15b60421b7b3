// Runs before a page's own scripts, and listens to whatever they send to the loudspeaker.

window.probe = { contexts: 0, heardAt: null, pressedAt: null, level: 0, analyser: null };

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
      probe.level = wave.reduce((peak, value) => Math.max(peak, Math.abs(value)), 0);
      if (probe.level > 0.02) probe.heardAt ??= performance.now();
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
