// Selecting bars: by dragging on the roll, with the arrow keys, by part, or by number.

import { find } from "../dom.js";
import { capitalised, clamp } from "../melody.js";
import { speak } from "../notices.js";

export class BarSelection {
  /** @type {Span | null} The first and last bars, counted from 1. */
  bars = null;
  #anchor = 1;

  /**
   * @param {HTMLFormElement} form
   * @param {import("../roll.js").Roll} roll
   * @param {(ticks: Span | null) => void} onSelect
   */
  constructor(form, roll, onSelect) {
    this.form = form;
    this.roll = roll;
    this.onSelect = onSelect;
    /** @type {HTMLSelectElement} */
    this.part = find("select", form);
    this.numbers = [...form.querySelectorAll("input")];
    this.part.onchange = () => {
      const [first, last] = this.part.value.split("-").map(Number);
      this.select(first ? [first, last] : null);
      if (first) this.#jump(first);
    };
    for (const input of this.numbers) {
      input.onchange = () => {
        const own = Math.round(input.valueAsNumber) || 1;
        const [first, last] = this.bars ?? [1, this.#count];
        this.select(
          input.name === "first" ? [own, Math.max(own, last)] : [Math.min(first, own), own],
        );
      };
    }
    roll.view.addEventListener("keydown", (event) => roll.editing || this.#press(event));
    this.#followPointer();
  }

  get #length() {
    return this.roll.arrangement?.bar_ticks ?? 1;
  }

  get #count() {
    return (this.roll.arrangement?.ticks ?? 1) / this.#length;
  }

  /** @param {Arrangement} arrangement */
  show({ sections }) {
    /** @type {Record<string, number>} */
    const seen = {};
    const parts = sections.map(({ part, start, duration }) => {
      seen[part] = (seen[part] ?? 0) + 1;
      const several = sections.filter((other) => other.part === part).length > 1;
      const bars = `${start / this.#length + 1}-${(start + duration) / this.#length}`;
      return new Option(`${capitalised(part)} ${several ? seen[part] : ""}`.trim(), bars);
    });
    const other = Object.assign(new Option("These bars", "other"), {
      hidden: true,
      disabled: true,
    });
    this.part.replaceChildren(new Option("The whole song", ""), ...parts, other);
    for (const input of this.numbers) input.max = String(this.#count);
    this.select(this.bars);
  }

  /** @param {Span | null} bars In either order. */
  select(bars) {
    const [first, last] = (bars ?? [1, Infinity])
      .map((bar) => clamp(bar, 1, this.#count))
      .sort((a, b) => a - b);
    this.bars = bars && [first, last];
    this.numbers[0].valueAsNumber = first;
    this.numbers[1].valueAsNumber = last;
    this.part.value = bars ? `${first}-${last}` : "";
    if (this.part.selectedIndex < 0) this.part.value = "other";
    find("[data-label]", this.form).textContent = `Rewrite ${this.name}`;
    this.roll.selection = bars && [(first - 1) * this.#length, last * this.#length];
    this.roll.redraw();
    this.onSelect(this.roll.selection);
  }

  get name() {
    if (!this.bars) return "the whole tune";
    const [first, last] = this.bars;
    return first === last ? `bar ${first}` : `bars ${first}–${last}`;
  }

  /** @param {number} tick */
  #barAt(tick) {
    return Math.floor(tick / this.#length) + 1;
  }

  /** @param {number} bar */
  #jump(bar) {
    const tick = (clamp(bar, 1, this.#count) - 1) * this.#length;
    this.roll.player.seek(tick);
    this.roll.reveal(tick);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const step = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    if (event.key === "Escape") this.select(null);
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    const here = this.#barAt(this.roll.player.tick);
    if (!event.shiftKey) {
      this.select(null);
      this.#jump(here + step);
      return speak(`Bar ${this.#barAt(this.roll.player.tick)}`);
    }
    if (!this.bars?.includes(this.#anchor)) this.#anchor = this.bars?.[0] ?? here;
    const end = this.bars ? this.bars[0] + this.bars[1] - this.#anchor + step : here;
    this.select([this.#anchor, end]);
    this.roll.reveal((clamp(end, 1, this.#count) - 1) * this.#length);
    speak(`Selected ${this.name}`);
  }

  #followPointer() {
    const { roll } = this;
    const { canvas } = roll;
    /** @type {{ x: number, dragged: boolean } | null} */
    let press = null;
    // A finger selects along the bar numbers and the chords, and scrolls in between.
    canvas.addEventListener(
      "touchstart",
      (event) =>
        event.cancelable && !roll.locate(event.touches[0]).amongNotes && event.preventDefault(),
      { passive: false },
    );
    canvas.addEventListener("pointerdown", (event) => {
      const { tick, amongNotes } = roll.locate(event);
      if (event.button || (roll.editing && amongNotes)) return;
      press = { x: event.clientX, dragged: false };
      this.#anchor = this.#barAt(tick);
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!press) return;
      const { tick, amongNotes } = roll.locate(event);
      const scrolling = event.pointerType === "touch" && amongNotes;
      press.dragged ||= !scrolling && Math.abs(event.clientX - press.x) > 6;
      if (!press.dragged) return;
      this.select([this.#anchor, this.#barAt(tick)]);
      const { left, right } = canvas.getBoundingClientRect();
      roll.view.scrollLeft += (event.clientX - clamp(event.clientX, left + 16, right - 16)) / 2;
    });
    canvas.addEventListener("pointerup", () => {
      if (press && !press.dragged) {
        this.select(null);
        roll.player.seek((this.#anchor - 1) * this.#length);
      }
      press = null;
    });
    canvas.addEventListener("pointercancel", () => (press = null));
  }
}
