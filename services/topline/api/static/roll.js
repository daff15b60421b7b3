// A scrolling piano roll with sections, chords and a playhead that follows a Player.

import { element } from "./dom.js";
import { clamp, sounding } from "./melody.js";
import { CHORDS, paint, RULER } from "./roll-painting.js";

const COLOURS = "card well line edge ink muted verse pre-chorus chorus bridge unsung".split(" ");
const LEAST_ROWS = 19;
const HANDS_OFF = 2500; // milliseconds for which the playhead lets a visitor look elsewhere

export class Roll {
  /** @type {Arrangement | null} */
  arrangement = null;
  /** @type {Span | null} */
  selection = null;
  /** @type {Note | null} */
  chosen = null;
  editing = false;
  /** @type {Note | null} */
  #lit = null;
  /** @type {Record<string, string>} */
  #theme = {};
  #pitches = [60, 60];
  #wanted = 1.25; // pixels a tick, unless the song would then leave room to spare
  #width = 0;
  #height = 0;
  #left = 0;
  #touched = -Infinity;
  #frame = 0;
  /** @type {number | null} */
  #awaited = null;
  #track = element("div");
  #playhead = element("div", { class: "playhead" });
  canvas = element("canvas");

  /**
   * @param {HTMLElement} view An empty element of the class "roll".
   * @param {import("./player.js").Player} player
   */
  constructor(view, player) {
    this.view = view;
    this.player = player;
    this.#track.append(this.canvas, this.#playhead);
    view.append(this.#track);
    view.addEventListener("scroll", () => {
      this.#left = view.scrollLeft;
      this.redraw();
    });
    for (const type of ["wheel", "pointerdown", "touchmove"]) {
      view.addEventListener(type, () => (this.#touched = performance.now()), { passive: true });
    }
    view.addEventListener("pointermove", (event) => {
      if (event.buttons) this.#touched = event.timeStamp;
    });
    new ResizeObserver(() => this.#layOut()).observe(view);
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#layOut());
    player.addEventListener("move", () => this.#follow());
  }

  /** Pixels a tick. */
  get zoom() {
    return Math.max(this.#wanted, this.#width / (this.arrangement?.ticks ?? 1));
  }

  set zoom(zoom) {
    const [tick, before] = [this.player.tick, this.zoom];
    const place = clamp(tick * before - this.#left, 0, this.#width);
    const anchor = (this.#left + place) / before;
    this.#wanted = clamp(zoom, 0.3, 6);
    this.#layOut();
    this.view.scrollLeft = anchor * this.zoom - place;
  }

  /** Pixels a semitone. */
  get row() {
    return (this.#height - RULER - CHORDS) / (this.#pitches[1] - this.#pitches[0] + 1);
  }

  /**
   * @param {Arrangement} arrangement
   * @param {"fit" | "grow" | "keep"} [range] What becomes of the range of pitches in view.
   */
  show(arrangement, range = "fit") {
    const resized = arrangement.ticks !== this.arrangement?.ticks;
    this.arrangement = arrangement;
    const pitches = [...new Set(arrangement.tracks.Melody.map((note) => note.pitch))];
    if (range === "grow") pitches.push(this.#pitches[0] + 2, this.#pitches[1] - 2);
    if (range !== "keep") {
      const [low, high] = pitches.length ? [Math.min(...pitches), Math.max(...pitches)] : [60, 76];
      const margin = Math.max(2, Math.ceil((LEAST_ROWS - 1 - high + low) / 2));
      this.#pitches = [low - margin, high + margin];
    }
    if (resized) this.#layOut();
    else this.redraw();
  }

  /** @param {{ clientX: number, clientY: number }} point */
  locate({ clientX, clientY }) {
    const box = this.canvas.getBoundingClientRect();
    const [x, y] = [clientX - box.left, clientY - box.top];
    const last = (this.arrangement?.ticks ?? 1) - 1;
    return {
      tick: clamp((x + this.view.scrollLeft) / this.zoom, 0, last),
      // Fractional: a whole number is the middle of its row.
      pitch: clamp(
        this.#pitches[1] + 0.5 - (y - RULER) / this.row,
        this.#pitches[0],
        this.#pitches[1],
      ),
      amongNotes: y >= RULER && y < this.#height - CHORDS,
    };
  }

  /** @param {number} tick Scroll there, if it is out of view or nearly. */
  reveal(tick) {
    const x = tick * this.zoom - this.#left;
    if (x < 0 || x > this.#width * 0.9) this.scrollTo(tick);
  }

  /** @param {number} tick If the roll is hidden, it goes there once it is shown. */
  scrollTo(tick) {
    this.#awaited = this.#width ? null : tick;
    this.view.scrollLeft = tick * this.zoom - this.#width * 0.06;
  }

  redraw() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      this.#paint();
    });
  }

  #layOut() {
    this.#width = this.view.clientWidth;
    this.#height = this.view.clientHeight;
    if (!this.#width) return;
    const style = getComputedStyle(this.view);
    for (const name of COLOURS) this.#theme[name] = style.getPropertyValue(`--${name}`);
    this.#theme.font = style.fontFamily;
    this.canvas.width = Math.round(this.#width * devicePixelRatio);
    this.canvas.height = Math.round(this.#height * devicePixelRatio);
    this.canvas.style.width = `${this.#width}px`;
    this.#track.style.width = `${(this.arrangement?.ticks ?? 0) * this.zoom}px`;
    if (this.#awaited !== null) this.scrollTo(this.#awaited);
    this.#left = this.view.scrollLeft;
    this.#follow();
    this.#paint();
  }

  #follow() {
    const { tick, playing } = this.player;
    this.#playhead.style.transform = `translateX(${tick * this.zoom}px)`;
    if (playing && performance.now() - this.#touched > HANDS_OFF) this.reveal(tick);
    const lit = (playing && sounding(this.arrangement?.tracks.Melody ?? [], tick)[0]) || null;
    if (lit !== this.#lit) this.redraw();
    this.#lit = lit;
  }

  #paint() {
    const pen = this.canvas.getContext("2d", { alpha: false });
    const { arrangement, zoom, row, editing, selection, chosen } = this;
    if (!pen || !arrangement || !this.#width) return;
    pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    paint(pen, {
      ...{ arrangement, zoom, row, editing, selection, chosen },
      ...{ left: this.#left, width: this.#width, height: this.#height, top: this.#pitches[1] },
      ...{ lit: this.#lit, theme: this.#theme },
    });
  }
}
