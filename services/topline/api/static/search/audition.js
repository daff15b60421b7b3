// Playing short tunes over a search's backing, each with a playhead on its own picture.

import { withMelody } from "../melody.js";
import { complain } from "../notices.js";
import { Player } from "../player.js";
import { loadSounds } from "../sounds.js";

export class Audition {
  player = new Player();
  /** @type {[HTMLElement, Note[]][]} The first is sounding. */
  #queue = [];

  /** @param {Arrangement} backing */
  constructor(backing) {
    this.backing = backing;
    this.player.arrangement = backing;
    this.player.addEventListener("end", () => this.play(this.#queue.slice(1)));
    this.player.addEventListener("move", () => {
      this.#queue[0]?.[0].style.setProperty("--played", String(this.player.tick / backing.ticks));
    });
  }

  /** @param {Note[]} notes Fetch their sounds, so that a press is heard at once. */
  prepare(notes) {
    loadSounds(this.backing.style, { ...this.backing.tracks, Melody: notes }).catch(complain);
  }

  /** @param {[HTMLElement, Note[]][]} tunes Each with the element that shows it, in turn. */
  play(tunes) {
    this.#queue[0]?.[0].classList.remove("sounding");
    this.#queue = tunes;
    if (!tunes.length) return;
    const [[shown, melody]] = tunes;
    shown.classList.add("sounding");
    this.player.arrangement = withMelody(this.backing, melody);
    this.player.play(0);
  }

  /**
   * Let an edit be heard in a tune that is playing.
   * @param {HTMLElement} shown
   * @param {Note[]} melody
   */
  revise(shown, melody) {
    if (this.#queue[0]?.[0] === shown)
      this.player.load(withMelody(this.backing, melody)).catch(complain);
  }

  stop() {
    this.play([]);
    this.player.pause();
    this.player.seek(0);
  }
}
