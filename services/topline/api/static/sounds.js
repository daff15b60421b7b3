// Recordings of the band's instruments, fetched an octave at a time and kept.

import { get, request } from "./api.js";

// Decoding here needs no gesture, so the sounds can be ready before the first press.
const decoder = new OfflineAudioContext(1, 1, 44100);
/** @type {Map<string, Record<string, Bank[]>>} For each style, each track's files. */
const catalogues = new Map();
/** @type {Map<string, AudioBuffer>} */
const recordings = new Map();
/** @type {Map<string, Promise<unknown>>} */
const fetching = new Map();

/**
 * @param {string} url
 * @param {() => Promise<unknown>} load
 */
function once(url, load) {
  if (!fetching.has(url)) {
    const loading = load();
    loading.catch(() => fetching.delete(url));
    fetching.set(url, loading);
  }
  return fetching.get(url);
}

/** @param {string} style */
async function catalogue(style) {
  const url = `/v1/sounds/${style}`;
  await once(url, async () => catalogues.set(style, await get(url)));
  return catalogues.get(style) ?? {};
}

/** @param {Bank} bank */
function loadBank({ url }) {
  return once(url, async () => {
    const { body } = await request(url);
    recordings.set(url, await decoder.decodeAudioData(await body.arrayBuffer()));
  });
}

/**
 * The recorded pitch nearest to one that is wanted.
 * @param {Bank[]} banks
 * @param {number} pitch
 */
function nearest(banks, pitch) {
  return banks
    .flatMap((bank) => bank.pitches.map((own, slot) => ({ bank, slot, shift: pitch - own })))
    .reduce((best, next) => (Math.abs(next.shift) < Math.abs(best.shift) ? next : best));
}

/** @param {string} style Fetch what most songs in this style need. */
export async function preloadSounds(style) {
  const banks = Object.values(await catalogue(style)).flat();
  await Promise.all(banks.filter((bank) => bank.usual).map(loadBank));
}

/**
 * @param {string} style
 * @param {Record<string, { pitch: number }[]>} tracks
 */
export async function loadSounds(style, tracks) {
  const banks = await catalogue(style);
  const needed = Object.entries(tracks).flatMap(([track, notes]) =>
    [...new Set(notes.map((note) => note.pitch))].map((pitch) => nearest(banks[track], pitch).bank),
  );
  await Promise.all(needed.map(loadBank));
}

/**
 * Where a note's sound lies, if it has been loaded. Times are seconds of the recording.
 * @param {string} style
 * @param {string} track
 * @param {number} pitch
 */
export function sampleOf(style, track, pitch) {
  const banks = catalogues.get(style)?.[track];
  if (!banks) return null;
  const { bank, slot, shift } = nearest(banks, pitch);
  const buffer = recordings.get(bank.url);
  if (!buffer) return null;
  return { buffer, offset: slot * bank.seconds, seconds: bank.seconds, rate: 2 ** (shift / 12) };
}
