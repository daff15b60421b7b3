// A song's versions, for undo. Each is stored as a new song, and none is ever overwritten.

import { finished, get, post } from "../api.js";
import { recall, remember } from "../memory.js";
import { complain } from "../notices.js";

const SETTLE = 400; // milliseconds; a run of key presses is stored once

/**
 * @typedef {object} Version
 * @property {Song} song
 * @property {string} [id] Once it is stored.
 * @property {string | null} [parent]
 * @property {Promise<string>} [storing]
 */

/** Fires "change" when the current song is another, and "stored" when it has its id. */
export class Versions extends EventTarget {
  /** @type {Version[]} */
  #all;
  #index = 0;
  #timer = 0;

  /** @param {SongResource} resource */
  constructor(resource) {
    super();
    this.#all = [resource];
    /** The latest id, under which an edit waits in the browser until the server has it. */
    this.id = resource.id;
    const draft = recall(`draft.${this.id}`);
    if (draft) this.add({ song: draft });
  }

  get current() {
    return this.#all[this.#index];
  }

  get canUndo() {
    return this.#index > 0 || Boolean(this.current.parent);
  }

  get canRedo() {
    return this.#index < this.#all.length - 1;
  }

  /** @param {Version} version */
  add(version) {
    this.#all.splice(this.#index + 1, Infinity, version);
    this.#moveTo(this.#index + 1);
  }

  /** Past the versions of this visit, the server knows the way back. */
  async undo() {
    const { current } = this;
    if (this.#index === 0 && current.parent) {
      const parent = await get(`/v1/songs/${current.parent}`);
      if (this.current !== current || this.#index) return;
      this.#all.unshift(parent);
      this.#index = 1;
    }
    if (this.#index > 0) this.#moveTo(this.#index - 1);
  }

  redo() {
    if (this.canRedo) this.#moveTo(this.#index + 1);
  }

  /** The current version's id, storing it first if need be. */
  async stored() {
    const version = this.current;
    if (version.id) return version.id;
    const parent = this.#all.slice(0, this.#index).findLast(({ id }) => id)?.id;
    version.storing ??= finished(post("/v1/songs/edit", { song: version.song, parent }))
      .then(({ id, song: { band } }) => {
        // The learned style writes its band anew in the bars that were edited.
        const rearranged = String(band?.written_for) !== String(version.song.band?.written_for);
        if (rearranged) version.song = { ...version.song, band };
        version.id = id;
        if (version !== this.current) return id;
        if (rearranged) this.dispatchEvent(new Event("change"));
        this.#settle();
        return id;
      })
      .finally(() => delete version.storing);
    return version.storing;
  }

  /** @param {number} index */
  #moveTo(index) {
    this.#index = index;
    this.dispatchEvent(new Event("change"));
    this.#settle();
  }

  #settle() {
    const { id, song } = this.current;
    clearTimeout(this.#timer);
    remember(`draft.${this.id}`, id ? null : song);
    if (id) {
      this.id = id;
      this.dispatchEvent(new Event("stored"));
    } else this.#timer = setTimeout(() => this.stored().catch(complain), SETTLE);
  }
}
