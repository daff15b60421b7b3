// The picks of past rounds, newest first, to hear again or go back to.

import { get } from "../api.js";
import { element, find } from "../dom.js";
import { busy, complain } from "../notices.js";
import { thumbnail } from "../thumbnail.js";

/**
 * @typedef {object} History
 * @property {{ round: number, on_path: boolean, candidates: Candidate[], chosen: string | null, edit: Note[] | null }[]} rounds
 */

/**
 * @param {HTMLElement} view
 * @param {string} url Of the search.
 * @param {import("./audition.js").Audition} audition
 * @param {(round: number) => Promise<void>} goBack
 */
export async function showHistory(view, url, audition, goBack) {
  /** @type {History | undefined} */
  const history = await get(`${url}/history`).catch(complain);
  if (!history || history.rounds.length < Number(view.dataset.rounds)) return; // overtaken
  view.dataset.rounds = String(history.rounds.length);
  const cards = history.rounds
    .toReversed()
    .flatMap(({ round, on_path, candidates, chosen, edit }) => {
      const melody = edit ?? candidates.find(({ id }) => id === chosen)?.melody;
      if (!melody) return [];
      const picture = element(
        "span",
        { class: "picture" },
        thumbnail(melody, audition.backing.ticks),
      );
      const play = element("button", { "aria-label": `Play the pick of round ${round}` }, picture);
      play.onclick = () =>
        play.matches(".sounding") ? audition.stop() : audition.play([[play, melody]]);
      const back = element(
        "button",
        { class: "quiet", "aria-label": `Go back to round ${round}` },
        "Go back",
      );
      back.onclick = () => busy(back, () => goBack(round));
      const name = element(
        "span",
        { class: "hint" },
        on_path ? `Round ${round}` : `${round}, set aside`,
      );
      return element(
        "li",
        { class: on_path ? "card" : "card aside" },
        play,
        element("div", { class: "row" }, name, back),
      );
    });
  find("ol", view).replaceChildren(...cards);
  find(".empty", view).hidden = cards.length > 0;
  Object.assign(find("[data-export]", view), { href: `${url}/history.csv`, hidden: !cards.length });
}
