// Choosing or dropping files, and the report on them.

import { buttonFor, element, find } from "../dom.js";
import { busy } from "../notices.js";
import { ask, pause, within } from "./requests.js";

const ORDER = ["refused", "duplicate", "corrected", "taken"]; // what needs attention comes first
const drop = find("#drop");
const report = find("#report");
let followed = "";

/** @typedef {[string, File]} Chosen A file with its path. */

/** @param {(form: FormData) => Promise<void>} send */
export function mountAdding(send) {
  /** @param {Promise<Chosen[]> | Chosen[]} chosen */
  const add = (chosen) => busy(buttonFor("files", drop), async () => send(formOf(await chosen)));
  for (const kind of ["files", "folder"]) {
    /** @type {HTMLInputElement} */
    const input = find(`#${kind}`);
    buttonFor(kind, drop).onclick = () => input.click();
    input.onchange = () => {
      add([...(input.files ?? [])].map((file) => [file.webkitRelativePath || file.name, file]));
      input.value = "";
    };
  }
  // Anywhere on the page, since a near miss would make the browser open the file.
  document.ondragover = (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return; // text, on its way to a field
    event.preventDefault();
    drop.classList.add("over");
  };
  document.ondragleave = () => drop.classList.remove("over");
  document.ondrop = (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    drop.classList.remove("over");
    const entries = [...event.dataTransfer.items].map((item) => item.webkitGetAsEntry());
    add(filesIn(entries.filter((entry) => entry !== null)));
  };
}

/**
 * @param {FileSystemEntry[]} entries
 * @returns {Promise<Chosen[]>}
 */
async function filesIn(entries) {
  /** @type {Chosen[]} */
  const found = [];
  for (const entry of entries) {
    if (entry.isFile) {
      const file = await new Promise((...ends) =>
        /** @type {FileSystemFileEntry} */ (entry).file(...ends),
      );
      found.push([entry.fullPath.slice(1), file]);
      continue;
    }
    const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
    for (;;) {
      const some = await new Promise((...ends) => reader.readEntries(...ends)); // 100 at most
      if (!some.length) break;
      found.push(...(await filesIn(some)));
    }
  }
  return found;
}

/** @param {Chosen[]} chosen */
function formOf(chosen) {
  const bytes = chosen.reduce((sum, [, file]) => sum + file.size, 0);
  if (!chosen.length) throw new Error("There are no files in that.");
  if (bytes > Number(drop.dataset.mostBytes) || chosen.length > Number(drop.dataset.mostFiles)) {
    throw new Error("That is too much at one time. Add it in parts.");
  }
  const form = new FormData();
  for (const [path, file] of chosen) form.append("files", file, path);
  return form;
}

/**
 * Show an ingestion's progress and then its report, unless another is asked for meanwhile.
 * @param {Ingestion | undefined} ingestion
 */
export async function follow(ingestion) {
  followed = ingestion?.id ?? "";
  report.hidden = !ingestion;
  if (!ingestion) return;
  const url = within(ingestion.corpus, "ingestions", ingestion.id);
  let now = ingestion;
  while (now.status !== "done" && followed === now.id) {
    show({ ...now, files: [] });
    await pause(400);
    now = await ask("GET", `${url}?limit=0`);
  }
  now = await ask("GET", url);
  if (followed === now.id) show(now);
}

/** @param {Ingestion} ingestion */
function show({ status, progress, files }) {
  const counts = Object.entries(progress).filter(([, count]) => count);
  const total = counts.reduce((sum, [, count]) => sum + count, 0);
  find("p", report).textContent = counts
    .map(([outcome, count]) => `${count} ${outcome}`)
    .join(", ");
  Object.assign(find("progress", report), {
    max: total || 1,
    value: total - progress.waiting,
    hidden: status === "done",
  });
  find(".scroller", report).hidden = !files.length;
  const rows = files
    .toSorted((a, b) => ORDER.indexOf(a.outcome) - ORDER.indexOf(b.outcome))
    .map(({ file, outcome, detail }) =>
      element(
        "tr",
        {},
        element("td", {}, file),
        element("td", { "data-outcome": outcome }, outcome),
        element("td", {}, detail),
      ),
    );
  find("tbody", report).replaceChildren(...rows);
}
