// "My recent songs". There are no accounts, so the list lives in this browser.

import { element, find, icon } from "../dom.js";
import { BEAT, between, withSigns } from "../melody.js";
import { recall, remember } from "../memory.js";
import { thumbnail } from "../thumbnail.js";

const MOST = 24;
const GLIMPSE = 16 * BEAT;

/** @typedef {{ id: string, title: string, facts: string, part: string, notes: Note[] }} Entry */

/** @returns {Entry[]} */
const entries = () => recall("recent") ?? [];

/**
 * @param {string} id
 * @param {Song} song
 * @param {Arrangement} arrangement
 * @param {string} [replaces] The version that stood for this song until now.
 */
export function keepRecent(id, song, arrangement, replaces) {
  const { part, start } = highlight(arrangement);
  const notes = between(song.melody, start, start + GLIMPSE).map((note) => ({
    ...note,
    start: note.start - start,
  }));
  const facts = `${withSigns(song.key)} · ${song.style}`;
  const others = entries().filter((entry) => entry.id !== id && entry.id !== replaces);
  remember("recent", [{ id, title: song.title, facts, part, notes }, ...others].slice(0, MOST));
}

/**
 * The first chorus, or else the first section with notes.
 * @param {Arrangement} arrangement
 */
function highlight({ sections, tracks }) {
  const sung = sections.filter(
    ({ start, duration }) => between(tracks.Melody, start, start + duration).length > 2,
  );
  return sung.find(({ part }) => part === "chorus") ?? sung[0] ?? sections[0];
}

export function showRecent() {
  const cards = entries().map(({ id, title, facts, part, notes }) => {
    const name = title || "Untitled song";
    const label = `Remove ${name} from this list`;
    const forget = element(
      "button",
      { class: "quiet round", "aria-label": label, title: label },
      icon("cross"),
    );
    forget.onclick = () => {
      remember(
        "recent",
        entries().filter((entry) => entry.id !== id),
      );
      showRecent();
      find("#recent-title").focus();
    };
    const link = element(
      "a",
      { class: "card", href: `/songs/${id}`, "data-part": part },
      thumbnail(notes, GLIMPSE),
      element("strong", {}, name),
      element("span", { class: "hint" }, facts),
    );
    return element("li", {}, link, forget);
  });
  find("#recent ul").replaceChildren(...cards);
  find("#recent .empty").hidden = cards.length > 0;
  find("#recent").hidden = false;
}
