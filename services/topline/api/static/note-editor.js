// Changing a roll's melody with its buttons and keys. note-dragging.js adds the mouse and touch.

import { find } from "./dom.js";
import {
  BEAT,
  clamp,
  HIGHEST,
  indexAt,
  LOWEST,
  pitchName,
  SIXTEENTH,
  scaleAt,
  withMelody,
  withNote,
} from "./melody.js";
import { dragNotes } from "./note-dragging.js";
import { speak } from "./notices.js";

/** @type {Record<string, string>} */
const KEYS = {
  ArrowLeft: "previous",
  ArrowRight: "next",
  ArrowUp: "up",
  ArrowDown: "down",
  "Shift ArrowUp": "octave up",
  "Shift ArrowDown": "octave down",
  "Alt ArrowLeft": "earlier",
  "Alt ArrowRight": "later",
  "Shift ArrowLeft": "shorter",
  "Shift ArrowRight": "longer",
  a: "add",
  A: "add",
  Delete: "remove",
  Backspace: "remove",
  Escape: "release",
};

export class NoteEditor {
  /** @type {Note[]} The melody without the chosen note. A note that it runs over comes back. */
  #others = [];
  #length = BEAT; // of the next new note

  /**
   * @param {import("./roll.js").Roll} roll
   * @param {HTMLElement} tools What the `note_tools` macro makes.
   * @param {(melody: Note[]) => void} onEdit Called when an edit is complete.
   */
  constructor(roll, tools, onEdit) {
    this.roll = roll;
    this.tools = tools;
    this.commit = () => {
      if (roll.arrangement) roll.show(roll.arrangement, "grow");
      this.#length = Math.min(roll.chosen?.duration ?? this.#length, 2 * BEAT);
      onEdit(this.melody);
    };
    for (const button of tools.querySelectorAll("button")) {
      const action = button.dataset.note;
      if (action) button.onclick = () => this.#act(action);
    }
    roll.view.addEventListener("keydown", (event) => {
      const action =
        KEYS[`${event.altKey ? "Alt " : ""}${event.shiftKey ? "Shift " : ""}${event.key}`];
      if (!roll.editing || !action || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      this.#act(action);
    });
    dragNotes(this);
  }

  get melody() {
    return this.roll.arrangement?.tracks.Melody ?? [];
  }

  /** @param {Note | null} note */
  choose(note) {
    this.roll.chosen = note;
    this.#others = this.melody.filter((other) => other !== note);
    for (const button of this.tools.querySelectorAll(".cluster button")) {
      if (!note && button === document.activeElement) this.roll.view.focus();
      button.toggleAttribute("disabled", !note);
    }
    this.roll.redraw();
  }

  /**
   * Put a new note at a place, as long as the last if there is room.
   * @param {number} start
   * @param {number} pitch
   */
  add(start, pitch) {
    const next = this.melody[indexAt(this.melody, start + 1)]?.start ?? Infinity;
    this.choose(null);
    this.change({
      pitch: this.tuned(pitch, start),
      start,
      duration: Math.min(this.#length, next - start),
    });
    this.choose(this.roll.chosen);
  }

  /**
   * Show `wanted` in place of the chosen note, within the song. Returns whether that is a change.
   * @param {Note} wanted
   */
  change(wanted) {
    const { arrangement, chosen, player } = this.roll;
    if (!arrangement) return false;
    const moved = chosen?.duration === wanted.duration;
    const start = clamp(wanted.start, 0, arrangement.ticks - (moved ? wanted.duration : SIXTEENTH));
    const duration = clamp(wanted.duration, moved ? 1 : SIXTEENTH, arrangement.ticks - start);
    const pitch = clamp(wanted.pitch, LOWEST, HIGHEST);
    if (pitch === chosen?.pitch && start === chosen.start && duration === chosen.duration)
      return false;
    if (pitch !== chosen?.pitch) player.audition(pitch);
    this.roll.chosen = { ...wanted, pitch, start, duration };
    this.roll.show(withMelody(arrangement, withNote(this.#others, this.roll.chosen)), "keep");
    return true;
  }

  remove() {
    const { arrangement, chosen } = this.roll;
    if (!arrangement || !chosen) return;
    const index = this.melody.indexOf(chosen);
    this.roll.show(withMelody(arrangement, this.melody.toSpliced(index, 1)), "keep");
    this.choose(this.melody[Math.max(0, index - 1)] ?? null);
    this.commit();
    speak("Deleted");
  }

  /**
   * The nearest pitch that is allowed.
   * @param {number} pitch May be fractional.
   * @param {number} tick
   */
  tuned(pitch, tick) {
    const nearest = Math.round(pitch);
    return this.#allows(nearest, tick) ? nearest : nearest + (pitch >= nearest ? 1 : -1);
  }

  /**
   * @param {number} pitch
   * @param {number} tick
   */
  #allows(pitch, tick) {
    const { arrangement } = this.roll;
    const free = !find("[data-in-key]", this.tools).matches(":checked");
    return free || !arrangement || scaleAt(arrangement, tick).includes(pitch % 12);
  }

  /** @param {string} action */
  #act(action) {
    const { arrangement, chosen, player } = this.roll;
    if (!arrangement) return;
    if (action === "remove") return this.remove();
    if (action === "release") return this.choose(null);
    if (action === "add") {
      const start = chosen ? chosen.start + chosen.duration : Math.floor(player.tick / BEAT) * BEAT;
      if (start >= arrangement.ticks) return speak("There is no room after this note");
      this.add(start, (chosen ?? this.melody[indexAt(this.melody, start)])?.pitch ?? 67);
      this.commit();
    } else if (!chosen || action === "previous" || action === "next") {
      const step = action === "previous" ? -1 : 1;
      const index = chosen ? this.melody.indexOf(chosen) + step : indexAt(this.melody, player.tick);
      this.choose(this.melody[clamp(index, 0, this.melody.length - 1)] ?? null);
      if (this.roll.chosen) player.audition(this.roll.chosen.pitch);
    } else if (this.change({ ...chosen, ...this.#changes(chosen)[action] })) this.commit();
    this.#describe(arrangement);
  }

  /**
   * @param {Note} note
   * @returns {Record<string, Partial<Note>>}
   */
  #changes({ pitch, start, duration }) {
    /** @type {(step: number) => number} */
    const beside = (step) => pitch + (this.#allows(pitch + step, start) ? step : 2 * step);
    return {
      up: { pitch: beside(1) },
      down: { pitch: beside(-1) },
      "octave up": { pitch: pitch + 12 },
      "octave down": { pitch: pitch - 12 },
      earlier: { start: start - SIXTEENTH },
      later: { start: start + SIXTEENTH },
      shorter: { duration: duration - SIXTEENTH },
      longer: { duration: duration + SIXTEENTH },
    };
  }

  /** @param {Arrangement} arrangement */
  #describe(arrangement) {
    if (!this.roll.chosen) return speak("There are no notes. Press A to add one.");
    const { pitch, start, duration } = this.roll.chosen;
    const bar = Math.floor(start / arrangement.bar_ticks) + 1;
    const [beat, beats] = [(start % arrangement.bar_ticks) + BEAT, duration].map((ticks) =>
      Number((ticks / BEAT).toFixed(2)),
    );
    this.roll.reveal(start);
    speak(
      `${pitchName(pitch, scaleAt(arrangement, start))}, bar ${bar}, beat ${beat}, length ${beats}`,
    );
  }
}
