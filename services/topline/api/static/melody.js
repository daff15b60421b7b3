// Looking things up in time, and the few edits that must be heard before the server answers.

export const BEAT = 24;
export const SIXTEENTH = 6;
export const LOWEST = 21;
export const HIGHEST = 108;
const SHARP_NAMES = "C C♯ D D♯ E F F♯ G G♯ A A♯ B".split(" ");
const FLAT_NAMES = "C D♭ D E♭ E F G♭ G A♭ A B♭ B".split(" ");

/** @typedef {{ start: number, duration: number }} Timed */

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
export function clamp(value, least, most) {
  return Math.max(least, Math.min(value, most));
}

/**
 * The index of the first event that starts at `tick` or later.
 * @param {Timed[]} events
 * @param {number} tick
 */
export function indexAt(events, tick) {
  let [low, high] = [0, events.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (events[middle].start < tick) low = middle + 1;
    else high = middle;
  }
  return low;
}

/**
 * The events that start from one tick up to another.
 * @template {Timed} T
 * @param {T[]} events
 * @param {number} from
 * @param {number} to
 */
export function between(events, from, to) {
  return events.slice(indexAt(events, from), indexAt(events, to));
}

/**
 * The events that began before `tick` and last beyond it.
 * @template {Timed} T
 * @param {T[]} events
 * @param {number} tick
 */
export function sounding(events, tick) {
  const index = indexAt(events, tick);
  const recent = events.slice(Math.max(0, index - 12), index);
  return recent.filter(({ start, duration }) => start + duration > tick);
}

/**
 * The pitch classes of the key at a tick.
 * @param {Arrangement} arrangement
 * @param {number} tick
 */
export function scaleAt({ sections }, tick) {
  return sections[Math.max(0, indexAt(sections, tick + 1) - 1)].scale;
}

/**
 * @param {number} pitch
 * @param {number[]} scale Its first step is the major key with the same signature.
 */
export function pitchName(pitch, scale) {
  const names = [5, 10, 3, 8, 1].includes(scale[0]) ? FLAT_NAMES : SHARP_NAMES;
  return `${names[pitch % 12]}${Math.floor(pitch / 12) - 1}`;
}

/** @param {string} text A chord or a key, with its signs as they are printed. */
export function withSigns(text) {
  return text.replaceAll("#", "♯").replace(/(?<=[A-G\d])b/g, "♭");
}

/**
 * The melody with `note` in it. A singer has one note at a time, so others make room.
 * @param {Note[]} melody
 * @param {Note} note
 */
export function withNote(melody, note) {
  const end = note.start + note.duration;
  const others = melody.flatMap((other) => {
    const otherEnd = other.start + other.duration;
    if (otherEnd <= note.start || other.start >= end) return [other];
    if (other.start < note.start) return [{ ...other, duration: note.start - other.start }];
    return otherEnd > end ? [{ ...other, start: end, duration: otherEnd - end }] : [];
  });
  others.splice(indexAt(others, note.start), 0, note);
  return others;
}

/**
 * @param {Arrangement} arrangement
 * @param {Note[]} melody
 * @returns {Arrangement}
 */
export function withMelody(arrangement, melody) {
  return { ...arrangement, tracks: { ...arrangement.tracks, Melody: melody } };
}

/**
 * The notes as a song document holds them.
 * @param {Note[]} melody
 */
export function written(melody) {
  return melody.map(({ pitch, start, duration }) => ({ pitch, start, duration }));
}

/** @param {string} text */
export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
