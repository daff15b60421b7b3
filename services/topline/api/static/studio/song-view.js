// One song: listening, editing, and asking for new versions of it.

import { arrange, finished, get, post } from "../api.js";
import { buttonFor, find, isPressing, isTyping } from "../dom.js";
import { capitalised, withMelody, withSigns, written } from "../melody.js";
import { NoteEditor } from "../note-editor.js";
import { busy, complain, notify } from "../notices.js";
import { Player } from "../player.js";
import { Roll } from "../roll.js";
import { BarSelection } from "./bar-selection.js";
import { keepRecent } from "./recent.js";
import { setUpSharing } from "./sharing.js";
import { Sheet } from "./sheet.js";
import { Transport } from "./transport.js";
import { Versions } from "./versions.js";

const EDITING_ZOOM = 2.4; // pixels a tick

export class SongView {
  player = new Player();
  /** @type {Versions} */
  #versions = /** @type {never} */ (null); // until a song is open, the view is hidden
  /** @type {Note[] | null} The song's melody, if it came from the editor and so is on the roll. */
  #drawn = null;
  /** @type {Promise<void>} */
  #arranging = Promise.resolve();
  /** @type {AbortSignal} */
  #visit = AbortSignal.abort();

  /**
   * @param {HTMLElement} view
   * @param {(changes: Record<string, null>) => Promise<void>} composeAgain
   */
  constructor(view, composeAgain) {
    this.view = view;
    this.roll = new Roll(find(".roll", view), this.player);
    this.sheet = new Sheet(find(".sheet", view), this.player);
    this.transport = new Transport(view, this.roll);
    this.bars = new BarSelection(find("[data-rewrite]", view), this.roll, (span) =>
      this.transport.select(span),
    );
    this.editor = new NoteEditor(this.roll, find(".note-tools", view), (notes) => {
      this.#drawn = written(notes);
      if (this.roll.arrangement) this.player.load(this.roll.arrangement).catch(complain);
      this.#edit({ melody: this.#drawn });
    });
    setUpSharing(view, () => this.#versions.stored());

    /** @type {Record<string, () => Promise<unknown>>} */
    const requests = {
      another: () => composeAgain({ seed: null }),
      harmonize: () => this.#ask("harmonize", {}, undefined, "New chords are under your notes."),
      continue: () =>
        this.#ask(
          "continue",
          {},
          this.#entry(this.editor.melody.at(-1)?.start),
          "The song goes on from your notes.",
        ),
    };
    for (const [action, request] of Object.entries(requests)) {
      const button = buttonFor(action, view);
      button.onclick = () => busy(button, request);
    }
    this.bars.form.onsubmit = (event) => {
      event.preventDefault();
      const { bars, name } = this.bars;
      const [from] = this.roll.selection ?? [];
      const rewrite = () =>
        this.#ask("rewrite", { bars: bars?.join("-") }, from, `Rewrote ${name}.`);
      busy(find("button", this.bars.form), rewrite);
    };
    buttonFor("undo", view).onclick = () => this.#versions.undo().catch(complain);
    buttonFor("redo", view).onclick = () => this.#versions.redo();
    buttonFor("zoom-in", view).onclick = () => (this.roll.zoom *= 1.4);
    buttonFor("zoom-out", view).onclick = () => (this.roll.zoom /= 1.4);
    buttonFor("lengthen", view).onclick = () => this.#lengthen().catch(complain);
    find(".modes", view).onchange = () => this.#showMode();
    for (const name of ["title", "style", "tempo"]) {
      const field = this.#field(name);
      field.onchange = () => {
        if (field.reportValidity())
          this.#edit({ [name]: name === "tempo" ? Number(field.value) : field.value });
      };
    }
    addEventListener("keydown", (event) => view.hidden || this.#press(event));
  }

  /**
   * @param {string} id
   * @param {import("./main.js").Arrival} arrival
   * @param {AbortSignal} visit
   */
  async open(id, { resource, play, mode, part }, visit) {
    const versions = new Versions(resource ?? (await finished(get(`/v1/songs/${id}`))));
    visit.throwIfAborted();
    [this.#versions, this.#visit, this.#drawn] = [versions, visit, null];
    visit.addEventListener("abort", () => this.player.pause());
    this.bars.bars = null;
    await this.#arrange("fit");
    visit.throwIfAborted();
    let listed = id;
    let { arrangement } = this.roll;
    const list = () => {
      if (!visit.aborted) ({ arrangement } = this.roll);
      if (arrangement) keepRecent(versions.id, versions.current.song, arrangement, listed);
      listed = versions.id;
    };
    versions.addEventListener("change", () => visit.aborted || this.#showVersion());
    versions.addEventListener("stored", () => {
      list();
      if (visit.aborted) return;
      history.replaceState(null, "", `/songs/${versions.id}`);
      this.#describe();
    });
    list();
    const { song } = versions.current;
    const chosen = mode ?? (song.melody.length ? "listen" : "edit");
    /** @type {HTMLInputElement} */ (find(`.modes [value=${chosen}]`, this.view)).checked = true;
    this.#showMode();
    this.#describe();
    const remarks = /** @type {string[]} */ (song.origin.remarks ?? []);
    find("[data-remarks]", this.view).textContent = [remarks]
      .flat()
      .map((text) => `${capitalised(String(text))}.`)
      .join(" ");
    const section = this.roll.arrangement?.sections.find((section) => section.part === part);
    const entry = this.#entry(section?.start);
    this.player.seek(entry);
    this.roll.scrollTo(entry);
    if (play) this.player.play();
  }

  /** @param {string} name */
  #field(name) {
    return /** @type {HTMLInputElement} */ (find(`[name=${name}]:is(input, select)`, this.view));
  }

  /** A bar before the singing: nobody should wait through an intro to hear what they asked for. */
  #entry(first = this.#versions.current.song.melody[0]?.start ?? 0) {
    const bar = this.roll.arrangement?.bar_ticks ?? 1;
    return Math.max(0, Math.round(first / bar) - 1) * bar;
  }

  /** @param {Partial<Song>} changes */
  #edit(changes) {
    const { song } = this.#versions.current;
    const origin = changes.melody ? { ...song.origin, edited: true } : song.origin;
    this.#versions.add({ song: { ...song, ...changes, origin } });
  }

  /** Four more bars in the last section. The server says first whether they fit. */
  async #lengthen() {
    const { current } = this.#versions;
    const { song } = current;
    const sections = song.sections.map((section, index, { length }) =>
      index === length - 1 ? { ...section, bars: section.bars + 4 } : section,
    );
    const { ticks, bar_ticks } = await arrange({ ...song, sections });
    if (current !== this.#versions.current) return;
    this.#edit({ sections });
    await this.#arranging;
    this.roll.reveal(ticks - 4 * bar_ticks);
  }

  /**
   * @param {string} task
   * @param {object} options
   * @param {number | undefined} from The tick from which to play the result.
   * @param {string} done
   */
  async #ask(task, options, from, done) {
    const [versions, visit] = [this.#versions, this.#visit];
    this.player.wake();
    // New notes keep to the voice and the mood that were asked for.
    const { range, density } = versions.current.song.origin.request ?? {};
    if (task !== "harmonize") Object.assign(options, { range, density });
    versions.add(
      await finished(post(`/v1/songs/${task}`, { song: await versions.stored(), ...options })),
    );
    await this.#arranging;
    if (visit.aborted) return;
    notify(`${done} Undo takes it back.`);
    this.player.play(from ?? this.#entry());
    find(".desk", this.view).scrollIntoView({ block: "nearest" });
  }

  #showVersion() {
    const { melody } = this.#versions.current.song;
    const { arrangement } = this.roll;
    // Undo shows its notes at once, even with the server away. The band follows.
    if (melody !== this.#drawn && arrangement) {
      this.#drawn = null;
      this.editor.choose(null);
      this.#show(withMelody(arrangement, melody), "grow");
    }
    this.#describe();
    // One request at a time: of a run of edits, only the last needs its band.
    const { current } = this.#versions;
    this.#arranging = this.#arranging
      .then(() => (current === this.#versions.current ? this.#arrange("grow") : undefined))
      .catch(complain);
  }

  /** @param {"fit" | "grow"} range */
  async #arrange(range) {
    const { song } = this.#versions.current;
    const arrangement = await arrange(song);
    if (song !== this.#versions.current.song) return;
    // The editor may be in the middle of its next change, and must keep its notes.
    const editing = range === "grow" && (this.#drawn || this.roll.chosen);
    if (!editing) this.editor.choose(null);
    this.#show(
      editing ? withMelody(arrangement, this.editor.melody) : arrangement,
      editing ? "keep" : "fit",
    );
  }

  /**
   * @param {Arrangement} arrangement
   * @param {"fit" | "grow" | "keep"} range
   */
  #show(arrangement, range) {
    this.player.load(arrangement).catch(complain);
    this.roll.show(arrangement, range);
    this.transport.show(arrangement);
    this.bars.show(arrangement);
  }

  #describe() {
    const { current, canUndo, canRedo } = this.#versions;
    const { title, style, tempo, key, meter, sections, origin, melody } = current.song;
    const bars = sections.reduce((sum, section) => sum + section.bars, 0);
    const seed =
      !origin.edited && origin.request?.task === "compose" && `seed ${origin.request.seed}`;
    const facts = [withSigns(key), meter !== "4/4" && meter, `${bars} bars`, seed];
    document.title = `${title || "Untitled song"} · Topline`;
    find("h1", this.view).textContent = title || "Untitled song";
    find("[data-facts]", this.view).textContent = facts.filter(Boolean).join(" · ");
    find("[data-saved]", this.view).textContent = current.id ? "Saved" : "Saving…";
    for (const [name, value] of Object.entries({ title, style, tempo })) {
      if (this.#field(name) !== document.activeElement) this.#field(name).value = String(value);
    }
    /** @type {HTMLOptionElement} */
    const learned = find("[data-meters]", this.view);
    learned.disabled = !learned.dataset.meters?.split(" ").includes(meter);
    const possible = {
      undo: canUndo,
      redo: canRedo,
      harmonize: melody.length,
      continue: melody.length,
    };
    for (const [action, can] of Object.entries(possible))
      buttonFor(action, this.view).disabled = !can;
    if (current.id && !this.sheet.view.hidden) this.sheet.show(current.id);
  }

  #showMode() {
    const { value } = /** @type {HTMLInputElement} */ (find(".modes :checked", this.view));
    const { roll, sheet } = this;
    this.view.dataset.mode = value;
    sheet.view.hidden = value !== "sheet";
    roll.view.hidden = value === "sheet";
    roll.editing = value === "edit";
    roll.view.setAttribute("aria-describedby", roll.editing ? "notes-help" : "bars-help");
    roll.zoom = roll.editing ? EDITING_ZOOM : innerWidth < 600 ? 1.1 : 1.6;
    for (const action of ["zoom-in", "zoom-out"])
      buttonFor(action, this.view).disabled = roll.view.hidden;
    this.editor.choose(null);
    this.#describe();
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (isTyping(event)) return;
    const key = event.key.toLowerCase();
    const command = event.ctrlKey || event.metaKey;
    if (key === " " && !isPressing(event)) this.player.toggle();
    else if (command && key === "z") buttonFor(event.shiftKey ? "redo" : "undo", this.view).click();
    else if (command && key === "y") this.#versions.redo();
    else return;
    event.preventDefault();
  }
}
