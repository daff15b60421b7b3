// Play buttons for sounds that are heard one after the other, with no way to skip.

import { element, find, icon, setIcon } from "../dom.js";

/**
 * @typedef {object} Listening
 * @property {number} first The sound that must be played first.
 * @property {number} seconds Of each, after which it counts as heard.
 * @property {() => void} onHeard Called once all have been.
 * @property {() => void} onTrouble Called if one cannot be played.
 * @property {AbortSignal} signal
 */

/**
 * @param {Blob[]} sounds From left to right.
 * @param {Listening} options
 */
export function players(sounds, { first, seconds, onHeard, onTrouble, signal }) {
  const waiting = new Set([first, ...sounds.keys()]);
  /** @type {(verb: string, side: number) => string} */
  const named = (verb, side) => (sounds.length > 1 ? `${verb} ${"AB"[side]}` : verb);
  const parts = sounds.map((sound, side) => {
    // An audio element, unlike Web Audio, plays on a phone that is set to silent.
    const audio = new Audio(URL.createObjectURL(sound));
    const label = element("span", {}, named("Play", side));
    const button = element("button", { type: "button", class: "large" }, icon("play"), label);
    const bar = element("progress", { value: 0, "aria-hidden": "true" });
    return { audio, button, bar };
  });

  function offerNext() {
    const [next] = waiting;
    for (const [side, { button }] of parts.entries()) {
      button.disabled = waiting.has(side) && side !== next;
      button.classList.toggle("primary", side === next);
    }
    if (!waiting.size) onHeard();
  }

  for (const [side, { audio, button, bar }] of parts.entries()) {
    button.onclick = () => {
      const wasPaused = audio.paused;
      for (const other of parts) other.audio.pause();
      if (wasPaused) audio.play().catch((error) => error.name === "AbortError" || onTrouble());
    };
    audio.onplay = audio.onpause = () => {
      setIcon(button, audio.paused ? "play" : "pause");
      find("span", button).textContent = named(audio.paused ? "Play" : "Pause", side);
    };
    audio.ontimeupdate = audio.onended = () => {
      bar.value = audio.currentTime / audio.duration || 0;
      if ((audio.ended || audio.currentTime > seconds) && waiting.delete(side)) offerNext();
    };
    audio.onerror = onTrouble;
    signal.addEventListener("abort", () => {
      audio.pause();
      URL.revokeObjectURL(audio.src);
    });
  }
  offerNext();
  const columns = parts.map(({ button, bar }) => element("div", {}, button, bar));
  return element("div", { class: "players" }, ...columns);
}
