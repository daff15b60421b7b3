// The melody search of Zhou et al. 2021, section 3: four candidates, a pick, an edit and a slider.

import { get, Problem, post } from "../api.js";
import { buttonFor, find, isPressing, isTyping, setIcon } from "../dom.js";
import { withMelody, written } from "../melody.js";
import { recall, remember } from "../memory.js";
import { NoteEditor } from "../note-editor.js";
import { busy, notify, speak } from "../notices.js";
import { Roll } from "../roll.js";
import { rangeOf, thumbnail } from "../thumbnail.js";
import { Audition } from "./audition.js";
import { showHistory } from "./history.js";
import { showPreview } from "./preview.js";

/**
 * @typedef {{ round: number, candidate: string, edit?: Note[] }} Pick
 *
 * @typedef {object} Options
 * @property {string} id Of a search that has been started.
 * @property {boolean} [slider] If false, it is hidden and each choice sends "auto".
 * @property {(round: Round) => void} [onRound] Called as each round is shown.
 * @property {(pick: Pick, round: Round, tempo: number) => unknown} [onFinish] Else no such button.
 * @property {string} [finishLabel]
 * @property {AbortSignal} [signal] Stops the view's sound and keys.
 */

/**
 * Show a search in `place`. The page must include templates/search_view.html.
 * @param {HTMLElement} place
 * @param {Options} options
 */
export async function mountSearch(place, options) {
  const url = `/v1/searches/${options.id}`;
  const [round, backing] = await Promise.all([settled(get(url)), get(`${url}/backing`)]);
  options.signal?.throwIfAborted();
  /** @type {HTMLTemplateElement} */
  const template = find("#search-view");
  place.replaceChildren(template.content.cloneNode(true));
  new SearchView(find(".search", place), options, backing, round);
}

/** @param {Promise<Round>} asked */
async function settled(asked) {
  let round = await asked;
  while (round.status === "queued") round = await get(`/v1/searches/${round.id}`);
  return round;
}

class SearchView {
  /**
   * What the server does not know yet, kept in the browser so that a reload loses nothing.
   * @type {{ round: number, picked: number, stop: number, editing: boolean, edits: Note[][][] }}
   * `edits` holds each candidate's edits, oldest first.
   */
  #draft;

  /**
   * @param {HTMLElement} view
   * @param {Options} options
   * @param {Arrangement} backing
   * @param {Round} round
   */
  constructor(view, options, backing, round) {
    this.view = view;
    this.options = options;
    this.round = round;
    this.url = `/v1/searches/${options.id}`;
    this.cards = [...view.querySelectorAll("label")].filter((label) => label.matches(".candidate"));
    this.radios = this.cards.map((card) => /** @type {HTMLInputElement} */ (card.control));
    /** @type {HTMLInputElement} */
    this.slider = find(".exploration input", view);
    this.audition = new Audition(backing);
    this.roll = new Roll(find(".roll", view), this.audition.player);
    this.roll.editing = true;
    this.editor = new NoteEditor(this.roll, find(".note-tools", view), (notes) => {
      this.#draft.edits[this.#draft.picked].push(written(notes));
      this.audition.revise(this.cards[this.#draft.picked], notes);
      this.#show();
    });
    const fresh = {
      round: 0,
      picked: -1,
      stop: this.slider.valueAsNumber,
      editing: false,
      edits: [],
    };
    this.#draft = recall(`search.${options.id}`) ?? fresh;
    this.#wire();
    this.#showRound(round);
  }

  #wire() {
    const { view, options, audition } = this;
    const [all, next, finish] = ["all", "next", "finish"].map((action) => buttonFor(action, view));
    for (const [index, radio] of this.radios.entries()) radio.onclick = () => this.#pick(index);
    all.onclick = () => (audition.player.playing ? audition.stop() : this.#playAll());
    audition.player.addEventListener("change", () => {
      setIcon(all, audition.player.playing ? "stop" : "play");
      find("span", all).textContent = audition.player.playing ? "Stop" : "Play all four";
    });
    next.onclick = () =>
      this.#withPick(next, (pick) => {
        const exploration = options.slider === false ? "auto" : this.#draft.stop;
        return this.#advance("choices", { ...pick, exploration });
      });
    finish.onclick = () =>
      this.#withPick(finish, async (pick) =>
        options.onFinish?.(pick, this.round, audition.backing.tempo),
      );
    finish.hidden = !options.onFinish;
    if (options.finishLabel) find("span", finish).textContent = options.finishLabel;
    buttonFor("edit", view).onclick = () => {
      if (!this.#hasPick()) return;
      this.#draft.editing = !this.#draft.editing;
      this.#show();
      if (this.#draft.editing) this.roll.view.focus();
    };
    buttonFor("undo", view).onclick = () => {
      this.#draft.edits[this.#draft.picked]?.pop();
      this.#showPicked();
    };
    find(".exploration", view).hidden = options.slider === false;
    this.slider.valueAsNumber = this.#draft.stop;
    this.slider.oninput = () => {
      this.#draft.stop = this.slider.valueAsNumber;
      this.#show();
    };
    addEventListener("keydown", (event) => view.checkVisibility() && this.#press(event), {
      signal: options.signal,
    });
    options.signal?.addEventListener("abort", () => audition.stop());
  }

  /** @param {number} index */
  #melody(index) {
    return this.#draft.edits[index]?.at(-1) ?? this.round.candidates[index]?.melody ?? [];
  }

  /** @param {number} index */
  #pick(index) {
    const again = this.cards[index].matches(".sounding") && index === this.#draft.picked;
    this.#draft.picked = index;
    if (again) this.audition.stop();
    else this.audition.play([[this.cards[index], this.#melody(index)]]);
    this.#showPicked();
  }

  #playAll() {
    this.audition.play(this.cards.map((card, index) => [card, this.#melody(index)]));
  }

  #hasPick() {
    if (this.#draft.picked < 0) notify("First press the tune that you like best.");
    return this.#draft.picked >= 0;
  }

  /**
   * @param {HTMLElement} button
   * @param {(pick: Pick) => Promise<unknown>} use
   */
  #withPick(button, use) {
    const { picked, edits } = this.#draft;
    if (!this.#hasPick()) return;
    if (!this.#melody(picked).length)
      return notify("This tune has no notes left. Add one, or undo.");
    const { round, candidates } = this.round;
    this.audition.stop();
    busy(button, () =>
      use({ round, candidate: candidates[picked].id, edit: edits[picked].at(-1) }),
    );
  }

  /**
   * @param {"choices" | "back"} action
   * @param {object} body
   */
  async #advance(action, body) {
    const round = await settled(post(`${this.url}/${action}`, body)).catch(async (error) => {
      const latest =
        error instanceof Problem && error.status === 409 && (await settled(get(this.url)));
      if (!latest || latest.round === this.round.round) throw error;
      notify("This search had moved on in another tab. Here is where it is now.");
      return latest;
    });
    this.#showRound(round);
    this.radios[0].focus();
    speak(`Round ${round.round}. Four new tunes.`);
  }

  /** @param {Round} round */
  #showRound(round) {
    this.round = round;
    this.audition.stop();
    if (this.#draft.round !== round.round) {
      const edits = this.cards.map(() => []);
      this.#draft = { ...this.#draft, round: round.round, picked: -1, editing: false, edits };
    }
    const repeats = round.repeats ? ` (round ${round.repeats} again)` : "";
    find("[data-round-name]", this.view).textContent = `Round ${round.round}${repeats}`;
    find(".message", this.view).textContent =
      round.error &&
      `No tunes could be made: ${round.error}. Go back a round, or start a new search.`;
    for (const part of [".candidates", ".steering"])
      find(part, this.view).hidden = Boolean(round.error);
    this.#showPicked();
    this.audition.prepare(round.candidates.flatMap(({ melody }) => melody));
    showHistory(find(".rounds", this.view), this.url, this.audition, (number) =>
      this.#advance("back", { round: number }),
    );
    this.options.onRound?.(round);
  }

  #showPicked() {
    this.roll.show(withMelody(this.audition.backing, this.#melody(this.#draft.picked)));
    this.editor.choose(null);
    this.#show();
  }

  #show() {
    const { picked, editing, edits, stop } = this.#draft;
    const range = rangeOf(this.cards.map((_, index) => this.#melody(index)));
    for (const [index, card] of this.cards.entries()) {
      const favourite = this.round.candidates[index]?.favourite ? "Your last pick" : "";
      find(".tag", card).textContent = edits[index].length ? "Edited" : favourite;
      find(".picture", card).replaceChildren(
        thumbnail(this.#melody(index), this.audition.backing.ticks, range),
      );
      this.radios[index].checked = index === picked;
    }
    find(".editor", this.view).hidden = !editing;
    buttonFor("edit", this.view).ariaExpanded = String(editing);
    buttonFor("undo", this.view).disabled = !edits[picked]?.length;
    showPreview(find(".exploration", this.view), stop, this.round.variety?.[stop] ?? 1);
    remember(`search.${this.options.id}`, this.#draft);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const { key } = event;
    const { picked } = this.#draft;
    if (isTyping(event) || event.altKey || event.repeat || this.round.error) return;
    // By its place, since some keyboards give digits only with Shift.
    const radio = this.radios[Number(/^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1]) - 1];
    if (event.ctrlKey || event.metaKey) {
      if (key !== "z") return;
      buttonFor("undo", this.view).click();
    } else if (radio) {
      radio.focus();
      radio.click();
    } else if (isPressing(event)) return;
    else if (key === "Enter") buttonFor("next", this.view).click();
    else if (key !== " ") return;
    else if (this.audition.player.playing) this.audition.stop();
    else {
      const focused = this.radios.indexOf(/** @type {HTMLInputElement} */ (event.target));
      if (picked >= 0 || focused >= 0) this.#pick(picked >= 0 ? picked : focused);
      else this.#playAll();
    }
    event.preventDefault();
  }
}
