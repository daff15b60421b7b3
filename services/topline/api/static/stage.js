// The audio graph: one voice for each note, through its track's fader and a small room.

import { sampleOf } from "./sounds.js";

const RECORDED_VELOCITY = 100;
const MAKEUP = 1.2; // with the limiter's own gain, about as loud as the MP3

/** @typedef {{ start: number, stop: () => void }} Voice */

export class Stage {
  /** @type {Stage | undefined} */
  static #only;

  /** Call this within a press or a click: browsers start sound at no other time. */
  static open() {
    Stage.#only ??= new Stage();
    Stage.#only.context.resume();
    return Stage.#only;
  }

  constructor() {
    // Otherwise an iPhone's ring switch silences the page.
    Object.assign(Reflect.get(navigator, "audioSession") ?? {}, { type: "playback" });
    const context = new AudioContext();
    this.context = context;
    this.input = new GainNode(context, { gain: MAKEUP });
    const limiter = new DynamicsCompressorNode(context, { threshold: -5, knee: 3, ratio: 20 });
    const room = new ConvolverNode(context, { buffer: echo(context) });
    this.input.connect(limiter).connect(context.destination);
    this.input
      .connect(new BiquadFilterNode(context, { type: "bandpass", frequency: 1000, Q: 0.2 }))
      .connect(room)
      .connect(new GainNode(context, { gain: 0.6 }))
      .connect(limiter);
  }

  /**
   * @param {string} style
   * @param {string} track
   * @param {Pick<Note, "pitch" | "velocity">} note
   * @param {Span} span Seconds on the context's clock.
   * @param {AudioNode} output
   * @returns {Voice | null}
   */
  sound(style, track, { pitch, velocity = RECORDED_VELOCITY }, [start, end], output) {
    const sample = sampleOf(style, track, pitch);
    if (!sample) return null;
    const { context } = this;
    const { buffer, rate, offset, seconds } = sample;
    const source = new AudioBufferSourceNode(context, { buffer, playbackRate: rate });
    const level = new GainNode(context, { gain: (velocity / RECORDED_VELOCITY) ** 2 });
    source.connect(level).connect(output);
    source.onended = () => level.disconnect();
    source.start(start, offset, seconds);
    /** @type {(time: number, fade: number) => void} */
    const release = (time, fade) => {
      level.gain.setTargetAtTime(0, time, fade);
      source.stop(time + 7 * fade);
    };
    // A melody's long release joins its detached notes into a line. Drums ring out.
    if (track !== "Drums") release(end + 0.02, track === "Melody" ? 0.08 : 0.04);
    const stop = () =>
      start > context.currentTime ? source.stop() : release(context.currentTime, 0.015);
    return { start, stop };
  }
}

/**
 * Noise that falls by 60 dB in a little over a second.
 * @param {AudioContext} context
 */
function echo(context) {
  const { sampleRate } = context;
  const buffer = context.createBuffer(2, sampleRate, sampleRate);
  for (const channel of [buffer.getChannelData(0), buffer.getChannelData(1)]) {
    for (let frame = Math.round(sampleRate / 50); frame < channel.length; frame++) {
      channel[frame] = (2 * Math.random() - 1) * Math.exp((-5.3 * frame) / sampleRate);
    }
  }
  return buffer;
}
