// The corpus admin page: signing in, choosing a corpus and listing its songs.

import { Problem } from "../api.js";
import { buttonFor, element, find } from "../dom.js";
import { busy, complain } from "../notices.js";
import { follow, mountAdding } from "./adding.js";
import { ask, SECRET, within } from "./requests.js";
import { closeSong, doubts, mountSong, openSong } from "./song.js";
import { offerTraining } from "./training.js";

const PAGE = 100;
/** @type {HTMLInputElement} */
const chooser = find("#corpus");
const signIn = find("#sign-in");
const songs = find("#songs");
const [more, remove] = [buttonFor("more", songs), buttonFor("remove-corpus", songs)];
let corpus = "";
let listed = PAGE;

async function choose() {
  corpus = chooser.value = chooser.value.trim().replace(/[\s/]+/g, "-") || "my-songs";
  listed = PAGE;
  history.replaceState(null, "", `?${new URLSearchParams({ corpus })}`);
  closeSong();
  await listSongs();
  const [latest] = await ask("GET", within(corpus, "ingestions"));
  await follow(latest);
  if (latest?.status === "running") await listSongs();
}

async function listSongs() {
  const asked = corpus;
  /** @type {[{ name: string, songs: number }[], SongSummary[]]} */
  const [corpora, some] = await Promise.all([
    ask("GET", "/v1/corpora"),
    ask("GET", `${within(asked, "songs")}?limit=${listed}`),
  ]);
  if (asked !== corpus) return;
  const count = corpora.find(({ name }) => name === corpus)?.songs ?? 0;
  find("datalist").replaceChildren(
    ...corpora.map(({ name }) => element("option", { value: name })),
  );
  find("h2", songs).textContent = `${count} ${count === 1 ? "song" : "songs"} in ${corpus}`;
  find("tbody", songs).replaceChildren(...some.map(songRow));
  [songs.hidden, more.hidden] = [!count, count <= listed];
  [signIn.hidden, find("#corpora").hidden] = [true, false];
  offerTraining(corpus, count > 0);
}

/** @param {SongSummary} song */
function songRow({ name, key, meter, bars, inferred }) {
  const button = element("button", { class: "quiet" }, name);
  button.onclick = () => busy(button, () => openSong(within(corpus, "songs", name)));
  const cells = [button, key, meter, String(bars), doubts(inferred)[0] ?? ""];
  return element("tr", {}, ...cells.map((cell) => element("td", {}, cell)));
}

function start() {
  choose().catch((error) => {
    const refused = error instanceof Problem && error.status === 401;
    signIn.hidden = !refused;
    if (!refused) complain(error);
    else if (sessionStorage.getItem(SECRET)) complain("That is not the admin secret.");
  });
}

mountAdding(async (form) => {
  if (chooser.value !== corpus) await choose(); // a drop does not end the typing of a name
  await follow(await ask("POST", within(corpus, "ingestions"), form));
  await listSongs();
});
mountSong(listSongs);
signIn.onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.setItem(
    SECRET,
    /** @type {HTMLInputElement} */ (find("input", signIn)).value.trim(),
  );
  start();
};
more.onclick = () => {
  listed += PAGE;
  busy(more, listSongs);
};
remove.onclick = () =>
  busy(remove, async () => {
    if (!confirm(`Remove ${corpus} and all its songs? Models trained on it stay.`)) return;
    await ask("DELETE", within(corpus));
    await choose();
  });
chooser.onchange = start;
chooser.value = new URLSearchParams(location.search).get("corpus") ?? "";
start();
