// One song as a piano roll, with a form that corrects its labels.

import { arrange } from "../api.js";
import { buttonFor, element, find, setIcon } from "../dom.js";
import { busy, complain, notify } from "../notices.js";
import { Player } from "../player.js";
import { Roll } from "../roll.js";
import { ask } from "./requests.js";

const view = find("#song");
/** @type {HTMLFormElement} */
const form = find("form", view);
const player = new Player();
const roll = new Roll(find(".roll", view), player);
/** @type {{ url: string, member: Member, shown: Record<string, string> } | null} */
let open = null;
/** @type {Record<string, string>} Chords typed and not yet saved, by bar. */
let typed = {};

/**
 * @param {string} name
 * @returns {HTMLInputElement}
 */
const field = (name) => find(`[name="${name}"]`, form);

/**
 * What was inferred, least sure first, as in "key (72%)".
 * @param {unknown} inferred A JSON file's author may have put anything here.
 */
export function doubts(inferred) {
  return Object.entries(Object(inferred))
    .filter(([, chance]) => typeof chance === "number")
    .sort((a, b) => a[1] - b[1])
    .map(([what, chance]) => `${what} (${Math.round(100 * chance)}%)`);
}

/** @param {() => Promise<void>} changed Called when a song was corrected or removed. */
export function mountSong(changed) {
  const [play, save, reset, remove] = ["play", "save", "reset", "remove-song"].map((action) =>
    buttonFor(action, view),
  );
  play.onclick = () => {
    player.wake();
    player.toggle();
  };
  player.addEventListener("change", () => {
    setIcon(play, player.playing ? "pause" : "play");
    play.ariaLabel = player.playing ? "Pause" : "Play";
  });
  roll.canvas.onclick = (event) => {
    const bar = Math.floor(roll.locate(event).tick / (roll.arrangement?.bar_ticks ?? 1));
    showBar(bar + 1);
    player.seek(bar * (roll.arrangement?.bar_ticks ?? 0));
  };
  field("bar").oninput = () => showBar(field("bar").valueAsNumber);
  field("chords").oninput = () => (typed[field("bar").value] = field("chords").value);

  /** @param {Labels} labels */
  async function correct(labels) {
    if (!open) return;
    await show(open.url, await ask("PUT", `${open.url}/labels`, labels));
    notify("Saved.");
    await changed();
  }
  form.onsubmit = (event) => {
    event.preventDefault();
    busy(save, () => correct(corrections()));
  };
  reset.onclick = () => busy(reset, () => correct({}));
  remove.onclick = () =>
    busy(remove, async () => {
      if (!open || !confirm(`Remove ${open.member.name} from the corpus?`)) return;
      await ask("DELETE", open.url);
      closeSong();
      await changed();
    });
}

/** @param {string} url */
export async function openSong(url) {
  player.pause();
  field("bar").value = "1";
  await show(url, await ask("GET", url));
  player.seek(0);
  find("h2", view).focus({ preventScroll: true });
  view.scrollIntoView();
}

export function closeSong() {
  player.pause();
  open = null;
  view.hidden = true;
}

/**
 * @param {string} url
 * @param {Member} member
 */
async function show(url, member) {
  const { song, labels } = member;
  const arrangement = await arrange({ ...song, style: "plain" });
  const tracks = member.readable_again ? (song.origin.tracks ?? []) : [];
  const options = tracks.map((name, at) =>
    element("option", { value: at + 1 }, `${at + 1} ${name}`),
  );
  field("melody_tracks").replaceChildren(...options);
  const shown = {
    title: song.title,
    key: song.key,
    tempo: String(song.tempo),
    meter: song.meter,
    shift: String(labels.shift ?? 0),
    melody_tracks: String((tracks.length && song.origin.melody_tracks?.[0]) || ""),
    form: song.sections.map(({ part, bars }) => `${part}:${bars}`).join(" "),
  };
  for (const [name, value] of Object.entries(shown)) field(name).value = value;
  for (const label of form.querySelectorAll("label")) {
    label.hidden = "notated" in label.dataset && !member.readable_again;
  }
  const found = doubts(song.origin.inferred).join(", ");
  const remarks = [song.origin.remarks ?? []].flat().join("; ");
  find("h2", view).textContent = member.name;
  find("#found").textContent =
    (found ? `Inferred, and how surely: ${found}.` : "Nothing was inferred.") +
    (remarks && ` On the way in: ${remarks}.`);
  buttonFor("reset", view).hidden = !Object.keys(labels).length;
  [open, typed, view.hidden] = [{ url, member, shown }, {}, false];
  player.load(arrangement).catch(complain);
  roll.show(arrangement);
  field("bar").max = String(arrangement.ticks / arrangement.bar_ticks);
  showBar(Math.min(field("bar").valueAsNumber || 1, Number(field("bar").max)));
  roll.selection = null; // it would dim the rest of the song
}

/** @param {number} bar From 1. */
function showBar(bar) {
  if (!open || !roll.arrangement || !(bar >= 1)) return;
  const length = roll.arrangement.bar_ticks;
  const [start, end] = [(bar - 1) * length, bar * length];
  const spans = open.member.song.chords;
  const edges = spans.flatMap((span) => [span.start, span.start + span.duration]);
  const inside = edges.filter((tick) => tick > start && tick < end).map((tick) => tick - start);
  let step = length; // the longest on which every change falls
  while (length % step || inside.some((tick) => tick % step)) step--;
  const symbols = Array.from({ length: length / step }, (_, place) => {
    const tick = start + place * step;
    return spans.find((s) => s.start <= tick && tick < s.start + s.duration)?.symbol ?? "N.C.";
  });
  field("bar").value = String(bar);
  field("chords").value = typed[bar] ?? symbols.join(" ");
  roll.selection = [start, end];
  roll.reveal(start);
  roll.redraw();
}

/** The earlier corrections, and each field that now differs from what was shown. */
function corrections() {
  /** @type {Labels} */
  const labels = { ...open?.member.labels };
  labels.chords = { ...labels.chords, ...typed };
  for (const [name, was] of Object.entries(open?.shown ?? {})) {
    const value = field(name).value.trim();
    if (value === was) continue;
    if (name === "melody_tracks") labels[name] = [value];
    else labels[name] = ["tempo", "shift"].includes(name) ? value.replace(",", ".") : value;
  }
  return labels;
}
