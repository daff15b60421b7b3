// The ways to begin: composing, drawing, uploading and searching.

import { finished, post } from "../api.js";
import { find } from "../dom.js";
import { recall, remember } from "../memory.js";
import { busy } from "../notices.js";
import { preloadSounds } from "../sounds.js";
import { optionsOf, setUpForm } from "./choices.js";

/** @type {HTMLFormElement} */
const composing = find("#compose form");
/** @type {(path: string, arrival?: import("./main.js").Arrival) => Promise<void>} */
let go;
/** @type {import("../player.js").Player} */
let player;

/**
 * @param {Promise<SongResource>} asked
 * @param {import("./main.js").Arrival} arrival
 */
async function open(asked, arrival) {
  player.wake();
  const resource = await finished(asked);
  await go(`/songs/${resource.id}`, { resource, ...arrival });
}

/** @param {Record<string, null>} [changes] Typed options to leave out. */
export function composeAgain(changes = {}) {
  const { chosen, typed } = optionsOf(composing);
  const mood = find("[name=Mood]:checked", composing).parentElement?.textContent;
  const title = numbered(`${mood} ${chosen.style}`);
  return open(post("/v1/songs", { title, ...chosen, ...typed, ...changes }), { play: true });
}

/** @param {string} name Made into a title that this browser has not given before. */
function numbered(name) {
  const number = (recall("titles") ?? 0) + 1;
  remember("titles", number);
  return `${name} no. ${number}`;
}

/**
 * @param {string} search
 * @param {import("../search/view.js").Pick} pick
 * @param {number} tempo At which it was heard.
 */
export function growChorus(search, pick, tempo) {
  const options = { ...pick, tempo, title: numbered("Found tune") };
  return open(post(`/v1/searches/${search}/song`, options), { play: true, part: "chorus" });
}

/**
 * @param {typeof go} navigate
 * @param {typeof player} songPlayer
 */
export function setUpStarts(navigate, songPlayer) {
  [go, player] = [navigate, songPlayer];
  setUpForm(composing, "composing", composeAgain);
  // A failure is left for the first play to report.
  const preload = () => preloadSounds(optionsOf(composing).chosen.style).catch(() => {});
  composing.addEventListener("change", preload);
  if (location.pathname === "/") preload();

  /** @type {HTMLFormElement} */
  const searching = find("#start-search form");
  setUpForm(searching, "searching", async () => {
    const { chosen, typed } = optionsOf(searching);
    if (typed.key) delete chosen.chords; // the mood's are in the mood's key
    const { id } = await post("/v1/searches", { ...chosen, ...typed });
    remember("last-search", id);
    await go(`/search/${id}`);
  });

  /** @type {HTMLFormElement} */
  const drawing = find("#edit form");
  drawing.onsubmit = (event) => {
    event.preventDefault();
    const sections = [{ part: "verse", label: "A", bars: 4 }];
    const song = { title: "My tune", tempo: 96, sections, ...optionsOf(drawing).typed };
    busy(find("button", drawing), () => open(post("/v1/songs/edit", { song }), { mode: "edit" }));
  };
  setUpUpload(find("#edit .drop"));
}

/** @param {HTMLElement} card */
function setUpUpload(card) {
  /** @type {HTMLInputElement} */
  const input = find("input", card);
  const [button, message] = [find("button", card), find(".message", card)];
  const most = Number(input.dataset.most);

  /** @param {File} file */
  async function upload(file) {
    if (file.size > most) throw new Error(`It is larger than the limit of ${most >> 20} MB.`);
    const content = new Blob([await file.arrayBuffer()]); // a folder fails here, not on the wire
    await open(post(`/v1/songs/upload?name=${encodeURIComponent(file.name)}`, content), {});
  }

  /** @param {File | undefined} file */
  function take(file) {
    if (!file) return;
    message.textContent = "";
    busy(button, () =>
      upload(file).catch((error) => {
        message.textContent = `${file.name} can’t be used. ${error.message}`;
      }),
    );
  }

  button.onclick = () => input.click();
  input.onchange = () => {
    take(input.files?.[0]);
    input.value = ""; // so that the same file, once mended, can be chosen again
  };
  card.ondragover = (event) => {
    event.preventDefault();
    card.classList.add("over");
  };
  card.ondragleave = () => card.classList.remove("over");
  card.ondrop = (event) => {
    event.preventDefault();
    card.classList.remove("over");
    take(event.dataTransfer?.files[0]);
  };
}
