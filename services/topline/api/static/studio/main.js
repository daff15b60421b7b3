// The studio's addresses. It is one page, so that a press on one view can start sound on the next.

import { find } from "../dom.js";
import { recall } from "../memory.js";
import { showRecent } from "./recent.js";
import { SongView } from "./song-view.js";
import { composeAgain, growChorus, setUpStarts } from "./starts.js";

/** @typedef {{ resource?: SongResource, play?: boolean, mode?: string, part?: string }} Arrival */

/** @type {Record<string, string>} */
const STARTS = { "/": "compose", "/edit": "edit", "/search": "start-search" };
const songView = new SongView(find("#song"), composeAgain);
/** @type {AbortController} Ends when the visitor leaves the view. */
let visit = new AbortController();

/**
 * @param {string} path
 * @param {Arrival} [arrival]
 */
async function go(path, arrival) {
  history.pushState(null, "", path);
  await route(arrival);
  scrollTo(0, 0);
  if (find("#opening").hidden)
    find("main > section:not([hidden]) h1").focus({ preventScroll: true });
}

/** @param {Arrival} [arrival] */
async function route(arrival = {}) {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const [, kind, id] = location.pathname.split("/");
  const start = STARTS[location.pathname];
  document.title = "Topline";
  for (const link of document.querySelectorAll("nav a")) {
    const here = link.getAttribute("href") === `/${kind}`;
    link.ariaCurrent = here ? String(start ? "page" : true) : null;
  }
  if (start) return reveal(start);
  if (!arrival.resource) reveal("opening");
  try {
    if (kind === "songs") await songView.open(id, arrival, signal);
    else {
      const { mountSearch } = await import("../search/view.js");
      await mountSearch(find("#search"), {
        id,
        signal,
        onFinish: (pick, _, tempo) => growChorus(id, pick, tempo),
      });
    }
    if (!signal.aborted) reveal(kind === "songs" ? "song" : "search");
  } catch (error) {
    if (signal.aborted) return;
    const { message, status } = /** @type {import("../api.js").Problem} */ (error);
    find("#missing p").textContent = status === 404 ? `${message} Is the link complete?` : message;
    reveal("missing");
  }
}

/** @param {string} name */
function reveal(name) {
  for (const view of document.querySelectorAll("main > [id]:not(template)")) {
    view.toggleAttribute("hidden", view.id !== name);
  }
  if (["compose", "edit", "missing"].includes(name)) showRecent();
  const last = recall("last-search");
  find("#last-search").hidden = !last;
  find("#last-search").setAttribute("href", `/search/${last}`);
}

addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  const path = link.getAttribute("href") ?? "";
  if (!(path in STARTS || /^\/(songs|search)\//.test(path))) return;
  event.preventDefault();
  const isSong = path.startsWith("/songs/");
  if (isSong) songView.player.wake();
  go(path, { play: isSong });
});
addEventListener("popstate", () => route());
find(".skip").onclick = (event) => {
  event.preventDefault(); // or its #main would count as a visit
  find("main").focus();
};
setUpStarts(go, songView.player);
route();
