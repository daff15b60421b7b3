// Plays an arrangement, which may be changed while it sounds.

import { BEAT, between, sounding } from "./melody.js";
import { complain } from "./notices.js";
import { loadSounds } from "./sounds.js";
import { Stage } from "./stage.js";

const AHEAD = 1.2; // seconds that are scheduled; a hidden tab's timers fire once a second
const LEAD = 0.02; // seconds from a press to its first note

/** Fires "change" when it starts, stops or jumps, "move" on each frame, and "end" at the end. */
export class Player extends EventTarget {
  /** @type {Arrangement | null} */
  arrangement = null;
  playing = false;
  /** @type {Span | null} */
  #loop = null;
  /** @type {Stage | null} */
  #stage = null;
  /** @type {Map<string, GainNode>} */
  #faders = new Map();
  /** @type {Set<string>} */
  #muted = new Set();
  /** @type {import("./stage.js").Voice[]} */
  #voices = [];
  /** @type {{ time: number, tick: number }[]} When each scheduled beat starts; the last is not yet. */
  #beats = [];
  #resting = 0; // the tick, while nothing is scheduled
  #timer = 0;
  #frame = 0;

  /** Call this within the press that will lead to sound, before anything is awaited. */
  wake() {
    this.#stage = Stage.open();
    return this.#stage;
  }

  get tick() {
    return this.#tickAt(this.#now);
  }

  /** @param {number} now Seconds on the context's clock. */
  #tickAt(now) {
    if (!this.#beats.length) return this.#resting;
    const beat = this.#beats.findLast(({ time }) => time <= now) ?? this.#beats[0];
    const tick = beat.tick + Math.max(0, now - beat.time) / this.#tickSeconds;
    return Math.min(tick, this.arrangement?.ticks ?? 0);
  }

  get #now() {
    return this.#stage?.context.currentTime ?? 0;
  }

  get #tickSeconds() {
    return 60 / BEAT / (this.arrangement?.tempo ?? 120);
  }

  /** @param {Arrangement} arrangement Takes over from the next note on. */
  async load(arrangement) {
    this.#reschedule(() => {
      this.arrangement = arrangement;
    });
    await loadSounds(arrangement.style, arrangement.tracks);
    if (this.arrangement === arrangement) this.#reschedule(() => {});
  }

  /** @param {Span | null} span */
  set loop(span) {
    this.#reschedule(() => {
      this.#loop = span;
    });
    if (span && (this.tick < span[0] || this.tick >= span[1])) this.seek(span[0]);
  }

  /** @param {number} [from] */
  async play(from = this.tick) {
    if (!this.arrangement) return;
    this.#silence();
    if (this.#stage?.context.state !== "running") this.wake();
    this.#resting = from < this.arrangement.ticks ? from : 0;
    this.playing = true;
    this.#changed();
    try {
      await loadSounds(this.arrangement.style, this.arrangement.tracks);
    } catch (error) {
      this.pause();
      complain(error);
    }
    if (!this.playing || this.#beats.length) return;
    this.#beats = [{ time: this.#now + LEAD, tick: this.#resting }];
    this.#schedule(true);
    this.#timer = setInterval(() => this.#schedule(), 100);
    const draw = () => {
      this.#frame = requestAnimationFrame(draw);
      this.dispatchEvent(new Event("move"));
    };
    draw();
  }

  pause() {
    this.#silence();
    this.playing = false;
    this.#changed();
  }

  toggle() {
    if (this.playing) this.pause();
    else this.play();
  }

  /** @param {number} tick */
  seek(tick) {
    if (this.playing) this.play(tick);
    else {
      this.#resting = tick;
      this.#changed();
    }
  }

  /**
   * @param {string} track
   * @param {boolean} muted
   */
  mute(track, muted) {
    if (muted) this.#muted.add(track);
    else this.#muted.delete(track);
    this.#faders.get(track)?.gain.setTargetAtTime(muted ? 0 : 1, this.#now, 0.01);
  }

  /** @type {{pitch: number, voice?: ReturnType<ReturnType<Player["wake"]>["sound"]>} | null} */
  #audition = null;

  /**
   * Sound one note of the melody's instrument now. It replaces the last, or a drag would smear.
   * @param {number} pitch
   */
  async audition(pitch) {
    const stage = this.wake();
    const style = this.arrangement?.style ?? "pop";
    this.#audition?.voice?.stop();
    const asked = { pitch };
    this.#audition = asked;
    await loadSounds(style, { Melody: [asked] }).catch(complain);
    if (this.#audition !== asked) return;
    const span = /** @type {[number, number]} */ ([this.#now, this.#now + 0.25]);
    this.#audition.voice = stage.sound(style, "Melody", asked, span, stage.input);
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
    this.dispatchEvent(new Event("move"));
  }

  #silence() {
    this.#resting = this.tick;
    clearInterval(this.#timer);
    cancelAnimationFrame(this.#frame);
    for (const voice of this.#voices) voice.stop();
    this.#voices = [];
    this.#beats = [];
  }

  /** @param {() => void} change Made between the notes that have begun and those to come. */
  #reschedule(change) {
    const time = Math.max(this.#now, this.#beats[0]?.time ?? 0);
    const tick = this.#tickAt(time);
    change();
    if (!this.#beats.length) return;
    for (const voice of this.#voices) if (voice.start >= time) voice.stop();
    this.#voices = this.#voices.filter((voice) => voice.start < time);
    this.#beats = [{ time, tick }];
    this.#schedule();
  }

  /** @param {boolean} [entering] Whether to strike the notes that are already held. */
  #schedule(entering = false) {
    const { arrangement } = this;
    if (!arrangement) return;
    const now = this.#now;
    const last = Math.min(this.#loop?.[1] ?? Infinity, arrangement.ticks);
    let { time, tick } = this.#beats[this.#beats.length - 1];
    if (!this.#loop && tick >= last && time <= now) {
      this.#voices = []; // the last chord rings on
      this.pause();
      this.seek(0);
      this.dispatchEvent(new Event("end"));
      return;
    }
    while (time < now + AHEAD && (this.#loop || tick < last)) {
      const end = Math.max(tick, Math.min(tick + BEAT, last));
      for (const [track, notes] of Object.entries(arrangement.tracks)) {
        const held = entering && track !== "Drums" ? sounding(notes, tick) : [];
        for (const note of [...held, ...between(notes, tick, end)]) {
          const start = time + Math.max(0, note.start - tick) * this.#tickSeconds;
          const ticks = Math.min(note.start + note.duration, last) - tick;
          // After a stall, notes that are long overdue would all sound at once.
          if (start > now - 0.1)
            this.#sound(track, note, [start, time + ticks * this.#tickSeconds]);
        }
      }
      entering = false;
      time += (end - tick) * this.#tickSeconds;
      tick = this.#loop && end >= last ? Math.min(this.#loop[0], last - 1) : end;
      this.#beats.push({ time, tick });
    }
    while (this.#beats.length > 1 && this.#beats[1].time <= now) this.#beats.shift();
    this.#voices = this.#voices.filter((voice) => voice.start > now - 5);
  }

  /**
   * @param {string} track
   * @param {Note} note
   * @param {Span} seconds
   */
  #sound(track, note, seconds) {
    const stage = this.#stage;
    if (!stage || !this.arrangement) return;
    let fader = this.#faders.get(track);
    if (!fader) {
      fader = new GainNode(stage.context, { gain: this.#muted.has(track) ? 0 : 1 });
      fader.connect(stage.input);
      this.#faders.set(track, fader);
    }
    const voice = stage.sound(this.arrangement.style, track, note, seconds, fader);
    if (voice) this.#voices.push(voice);
  }
}
