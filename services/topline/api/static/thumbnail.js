// A melody as a small picture.

import { shape } from "./dom.js";

/**
 * The range of pitches that holds some melodies, so that their pictures can be compared.
 * @param {Note[][]} melodies
 * @returns {Span}
 */
export function rangeOf(melodies) {
  const pitches = melodies.flat().map((note) => note.pitch);
  const [low, high] = pitches.length ? [Math.min(...pitches), Math.max(...pitches)] : [60, 60];
  const margin = Math.max(1, (14 - high + low) / 2);
  return [low - margin, high + margin];
}

/**
 * @param {Note[]} melody
 * @param {number} ticks
 * @param {Span} [range]
 */
export function thumbnail(melody, ticks, [low, high] = rangeOf([melody])) {
  const rows = high - low + 1;
  const notes = melody.map(({ pitch, start, duration }) =>
    shape("rect", {
      x: `${(100 * start) / ticks}%`,
      y: `${(100 * (high - pitch - 0.15)) / rows}%`,
      width: `${(100 * Math.max(duration - ticks / 160, duration / 2)) / ticks}%`,
      height: `${130 / rows}%`,
      rx: 3,
    }),
  );
  return shape("svg", { class: "thumbnail", "aria-hidden": "true" }, ...notes);
}
