// What a stop of the slider will do, from the server's measure of the next round's variety.

import { find } from "../dom.js";

const KINSHIPS = ["near twins", "close relatives", "cousins", "mostly new ideas", "all new ideas"];

/**
 * @param {HTMLElement} view
 * @param {number} stop
 * @param {number} variety 1 is that of tunes drawn at random.
 */
export function showPreview(view, stop, variety) {
  const kinship = KINSHIPS[Math.min(Math.floor(variety * KINSHIPS.length), KINSHIPS.length - 1)];
  const text = `Next come ${kinship}, about ${Math.round(100 * variety)}% as varied as random tunes.`;
  find("[data-preview]", view).textContent = text;
  find("input", view).ariaValueText = `${stop + 1} of 6. ${text}`;
  view.style.setProperty("--variety", String(Math.min(variety, 1.08)));
}
