// Play, seek, loop and mute, and the picture of the whole song under the seek bar.

import { buttonFor, element, find, setIcon, shape } from "../dom.js";
import { BEAT, between, capitalised } from "../melody.js";
import { rangeOf } from "../thumbnail.js";

export class Transport {
  /** @type {Span | null} */
  #selection = null;

  /**
   * @param {HTMLElement} view
   * @param {import("../roll.js").Roll} roll
   */
  constructor(view, roll) {
    const { player } = roll;
    const play = buttonFor("play", view);
    this.player = player;
    this.view = view;
    /** @type {HTMLInputElement} */
    this.slider = find(".overview input", view);
    this.clock = find("[data-clock]", view);
    this.loop = buttonFor("loop", view);
    /** @type {NodeListOf<HTMLInputElement>} */
    this.tracks = view.querySelectorAll("[data-track]");

    /** @param {number} tick */
    const jump = (tick) => {
      player.seek(tick);
      roll.reveal(tick);
    };
    play.onclick = () => player.toggle();
    buttonFor("rewind", view).onclick = () => jump(this.#looping ? (this.#selection?.[0] ?? 0) : 0);
    this.slider.oninput = () => jump(this.slider.valueAsNumber * BEAT);
    this.loop.ariaPressed = "false";
    this.loop.onclick = () => {
      this.loop.ariaPressed = String(!this.#looping);
      this.select(this.#selection);
    };
    for (const box of this.tracks) {
      box.onchange = () => player.mute(box.dataset.track ?? "", !box.checked);
    }
    player.addEventListener("change", () => {
      play.ariaLabel = player.playing ? "Pause" : "Play";
      setIcon(play, player.playing ? "pause" : "play");
    });
    player.addEventListener("move", () => this.#tell());
  }

  get #looping() {
    return this.loop.ariaPressed === "true";
  }

  /** @param {Span | null} selection */
  select(selection) {
    this.#selection = selection;
    this.player.loop = this.#looping
      ? (selection ?? [0, this.player.arrangement?.ticks ?? 0])
      : null;
  }

  /** @param {Arrangement} arrangement */
  show({ sections, tracks, ticks }) {
    const [low, high] = rangeOf([tracks.Melody]);
    const blocks = sections.map(({ part, start, duration }) => {
      const d = between(tracks.Melody, start, start + duration)
        .map((note) => `M${note.start} ${high - note.pitch}h${note.duration}`)
        .join("");
      const box = { viewBox: `${start} 0 ${duration} ${high - low}`, preserveAspectRatio: "none" };
      const name = element("span", {}, capitalised(part));
      const block = element(
        "div",
        { "data-part": part },
        name,
        shape("svg", box, shape("path", { d })),
      );
      block.style.flexGrow = String(duration);
      return block;
    });
    find(".overview > div", this.view).replaceChildren(...blocks);
    this.slider.max = String(Math.ceil(ticks / BEAT) - 1);
    for (const box of this.tracks) box.disabled = !tracks[box.dataset.track ?? ""];
    find("[data-counter]", this.view).hidden = !tracks.Counter;
    this.#tell();
  }

  #tell() {
    const { arrangement, tick } = this.player;
    if (!arrangement) return;
    const [now, all] = [tick, arrangement.ticks].map((ticks) => {
      const seconds = Math.floor(((ticks / BEAT) * 60) / arrangement.tempo);
      return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    });
    const [beat, clock] = [String(Math.floor(tick / BEAT)), `${now} / ${all}`];
    // Writing what is there already would still cost a layout on each frame.
    if (this.slider.value !== beat) this.slider.value = beat;
    if (this.clock.textContent === clock) return;
    this.clock.textContent = clock;
    this.slider.ariaValueText = `${now} of ${all}`;
  }
}
