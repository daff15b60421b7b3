// The lead sheet: pages that the server engraves, with the bar that is playing marked.

import { get } from "../api.js";
import { element } from "../dom.js";

const NARROW = 640; // pixels
const REACH = 45; // of the mark above and below the staff, in the page's units

export class Sheet {
  /** @type {{ page: HTMLElement, box: number[] }[]} Boxes are fractions of their page. */
  #bars = [];
  #mark = element("mark");
  #marked = -1;
  #url = "";

  /**
   * @param {HTMLElement} view
   * @param {import("../player.js").Player} player
   */
  constructor(view, player) {
    this.view = view;
    this.player = player;
    player.addEventListener("move", () => this.#follow());
    view.onclick = ({ clientX, clientY, target }) => {
      const bar = this.#bars.findIndex(({ page, box: [left, top, width, height] }) => {
        if (!page.contains(/** @type {Node} */ (target))) return false;
        const whole = page.getBoundingClientRect();
        const [x, y] = [
          (clientX - whole.left) / whole.width - left,
          (clientY - whole.top) / whole.height - top,
        ];
        return x >= 0 && x < width && y >= 0 && y < height;
      });
      if (bar >= 0) player.seek(bar * (player.arrangement?.bar_ticks ?? 0));
    };
  }

  /** @param {string} id */
  async show(id) {
    const url = `/v1/songs/${id}/sheet?width=${innerWidth < NARROW ? "narrow" : "wide"}`;
    if (url === this.#url) return;
    this.#url = url;
    this.#bars = [];
    this.#marked = -1;
    for (const image of this.view.querySelectorAll("img")) URL.revokeObjectURL(image.src);
    this.view.replaceChildren(element("p", { class: "waiting" }, "Writing out the notes…"));
    try {
      const pages = await get(url);
      if (url === this.#url) this.view.replaceChildren(...pages.map(this.#page, this));
      this.#follow();
    } catch (error) {
      this.#url = "";
      this.view.replaceChildren(
        element("div", { class: "message error" }, /** @type {Error} */ (error).message),
      );
    }
  }

  /**
   * As an image, an SVG can run nothing, whatever text a song has put in it.
   * @param {{ svg: string, size: number[], bars: number[][] }} page
   */
  #page({ svg, size: [width, height], bars }) {
    const src = URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" }));
    const alt = `Melody and chords of bars ${this.#bars.length + 1} to ${this.#bars.length + bars.length}`;
    const page = element("div", {}, element("img", { src, alt, width, height, loading: "lazy" }));
    for (const [left, top, wide, high] of bars) {
      const box = [left / width, (top - REACH) / height, wide / width, (high + 2 * REACH) / height];
      this.#bars.push({ page, box });
    }
    return page;
  }

  #follow() {
    const bar = Math.floor(this.player.tick / (this.player.arrangement?.bar_ticks ?? 1));
    if (this.view.hidden || bar === this.#marked || !this.#bars[bar]) return;
    this.#marked = bar;
    const { page, box } = this.#bars[bar];
    const [left, top, width, height] = box.map((share) => `${100 * share}%`);
    Object.assign(this.#mark.style, { left, top, width, height });
    page.append(this.#mark);
    const y = page.offsetTop + this.#mark.offsetTop - this.view.scrollTop;
    if (y < 0 || y + this.#mark.offsetHeight > this.view.clientHeight)
      this.view.scrollTop += y - 50;
  }
}
