// Painting the part of a piano roll that is in view, so that cost does not grow with the song.

import { BEAT, between, capitalised, pitchName, scaleAt, sounding, withSigns } from "./melody.js";

export const RULER = 30; // pixels above the notes
export const CHORDS = 40; // and below them

/**
 * @typedef {object} Scene
 * @property {Arrangement} arrangement
 * @property {number} left The pixel of the whole roll at the canvas's left edge.
 * @property {number} width
 * @property {number} height
 * @property {number} zoom Pixels a tick.
 * @property {number} top The highest pitch shown.
 * @property {number} row Pixels a semitone.
 * @property {boolean} editing
 * @property {Span | null} selection
 * @property {Note | null} chosen
 * @property {Note | null} lit The note that is sounding.
 * @property {Record<string, string>} theme
 */

/**
 * @param {CanvasRenderingContext2D} pen
 * @param {Scene} scene
 */
export function paint(pen, scene) {
  const { arrangement, left, width, height, zoom, top, row, theme } = scene;
  const [from, to] = [left / zoom, (left + width) / zoom];
  const floor = height - CHORDS;
  /** @type {(tick: number) => number} */
  const x = (tick) => Math.round(tick * zoom - left);
  /** @type {(pitch: number) => number} */
  const y = (pitch) => RULER + (top - pitch) * row;
  /** @type {<T extends import("./melody.js").Timed>(events: T[]) => T[]} */
  const inView = (events) => [...sounding(events, from), ...between(events, from, to)];
  const sections = inView(arrangement.sections);
  const chords = inView(arrangement.chords);
  const pitches = Array.from({ length: Math.round((floor - RULER) / row) }, (_, i) => top - i);
  /** @type {(tick: number) => string} */
  const colourAt = (tick) => {
    const section = sections.findLast(({ start }) => start <= tick) ?? sections[0];
    return theme[section?.part] ?? theme.unsung;
  };
  /** @type {(colour: string, alpha: number, box: number[], radius?: number) => void} */
  const fill = (colour, alpha, [left, top, wide, high], radius = 0) => {
    pen.fillStyle = colour;
    pen.globalAlpha = alpha;
    if (!radius) return pen.fillRect(left, top, wide, high);
    pen.beginPath();
    pen.roundRect(left, top, wide, high, radius);
    pen.fill();
  };
  /** @type {(text: string, colour: string, font: string, at: number[], room?: number) => void} */
  const write = (text, colour, font, [left, middle], room = Infinity) => {
    pen.font = `${font} ${theme.font}`;
    if (pen.measureText(text).width > room) return;
    pen.fillStyle = colour;
    pen.globalAlpha = 1;
    pen.fillText(text, left, middle);
  };

  pen.textBaseline = "middle";
  fill(theme.card, 1, [0, 0, width, height]);
  for (const { start, duration, scale } of sections) {
    const [first, wide] = [x(start), x(start + duration) - x(start)];
    for (const pitch of pitches.filter((pitch) => !scale.includes(pitch % 12))) {
      fill(theme.well, 0.5, [first, y(pitch), wide, row]);
    }
    fill(colourAt(start), 0.16, [first, 0, wide, RULER - 2]);
  }
  for (const { start, duration, tones } of scene.editing ? chords : []) {
    for (const pitch of pitches.filter((pitch) => tones.includes(pitch % 12))) {
      fill(colourAt(start), 0.14, [x(start), y(pitch) + 0.5, duration * zoom, row - 1]);
    }
  }

  const bar = arrangement.bar_ticks;
  for (
    let tick = Math.floor(from / bar) * bar;
    tick < Math.min(to, arrangement.ticks);
    tick += bar
  ) {
    for (let beat = BEAT; scene.editing && beat < bar; beat += BEAT) {
      fill(theme.line, 0.7, [x(tick + beat), RULER, 1, floor - RULER]);
    }
    const opening = sections.find(({ start }) => start === tick);
    if (tick) fill(theme.edge, opening ? 0.9 : 0.35, [x(tick), 0, 1, floor]);
    const number = String(tick / bar + 1);
    write(number, theme.muted, "11px", [x(tick) + 7, RULER / 2]);
    if (!opening) continue;
    const name = capitalised(opening.part);
    const indent = 13 + 6 * number.length;
    write(name, theme.ink, "600 12px", [x(tick) + indent, RULER / 2], bar * zoom - indent + 6);
  }

  for (const { start, duration, symbol } of chords) {
    const [first, end] = [x(start), x(start + duration)];
    fill(
      colourAt(start),
      0.16,
      [first + 2, floor + 5, Math.max(1, end - first - 3), CHORDS - 10],
      7,
    );
    const place = Math.max(first, 0) + (end - first > 50 ? 10 : 5);
    write(withSigns(symbol), theme.ink, "600 13px", [place, floor + CHORDS / 2 + 1], end - place);
  }

  for (const note of inView(arrangement.tracks.Melody)) {
    const box = [x(note.start) + 1, y(note.pitch), Math.max(3, note.duration * zoom - 1.5), row];
    const chosen = note === scene.chosen;
    if (chosen || note === scene.lit) {
      fill(colourAt(note.start), 0.35, [box[0] - 4, box[1] - 4, box[2] + 8, row + 8], 9);
    }
    fill(chosen ? theme.ink : colourAt(note.start), 1, box, 5);
    if (!scene.editing || row < 11) continue;
    const name = pitchName(note.pitch, scaleAt(arrangement, note.start)).slice(0, -1);
    write(name, theme.card, "600 10px", [box[0] + 4, box[1] + row / 2 + 0.5], box[2] - 6);
    if (box[2] > 30) fill(theme.card, 0.7, [box[0] + box[2] - 6, box[1] + 3, 2, row - 6]);
  }

  if (scene.editing && !arrangement.tracks.Melody.length) {
    pen.textAlign = "center";
    write("Press anywhere to add your first note", theme.muted, "600 16px", [
      width / 2,
      y(top - 3),
    ]);
    pen.textAlign = "left";
  }

  if (scene.selection) {
    const [first, end] = scene.selection.map(x);
    fill(theme.well, 0.55, [0, 0, Math.max(0, first), height]);
    fill(theme.well, 0.55, [end, 0, Math.max(0, width - end), height]);
    fill(theme.ink, 1, [first, RULER - 4, end - first, 3]);
    for (const edge of [first, end - 1]) fill(theme.ink, 0.7, [edge, RULER - 4, 1, height]);
  }
}
