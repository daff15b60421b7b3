// One study on the admin page: its state, its links and its live report.

import { download } from "../api.js";
import { ask, pause, SECRET } from "../corpora/requests.js";
import { buttonFor, find } from "../dom.js";
import { busy, notify } from "../notices.js";

const DESIGNS = new Map([
  ["turing", "Turing test"],
  ["paired", "Paired comparison"],
  ["tool", "Tool study"],
]);
const view = find("#study");
/** @type {HTMLInputElement} */
const pilots = find("#pilots");
const [open, close, remove] = ["open", "close", "delete"].map((name) => buttonFor(name, view));

/** @returns {Record<string, string>} */
export function credentials() {
  const secret = sessionStorage.getItem(SECRET);
  return secret ? { Authorization: `Bearer ${secret}` } : {};
}

/** @param {StudySummary} study */
export function stateOf({ design, rehearsal, state, error, people, wanted, clips, clips_done }) {
  const counts = `${people.usable} of ${wanted} usable, ${people.excluded} excluded, ${people.live} unfinished`;
  const said = {
    preparing: `Making the clips: ${clips_done} of ${clips}`,
    failed: `Failed: ${error}`,
    ready: "Ready to pilot, and to open",
    open: `Open · ${counts}`,
    closed: `Closed · ${counts}`,
  };
  return `${DESIGNS.get(design)}${rehearsal ? " (rehearsal)" : ""} · ${said[state]}`;
}

/**
 * Show the study and keep it current, for as long as the page lasts.
 * @param {StudySummary} study
 * @param {boolean} openWhenReady
 */
export async function followStudy(study, openWhenReady) {
  const url = `/v1/studies/${study.id}`;
  wire(url);
  view.hidden = false;
  let [latest, reported] = [study, ""];
  for (;;) {
    if (openWhenReady && latest.state === "ready") latest = await ask("POST", `${url}/open`);
    show(latest);
    const preparing = latest.state === "preparing";
    // Those under way add answers without changing any count.
    const changed = JSON.stringify(latest) !== reported || latest.people.live || pilots.checked;
    if (!preparing && changed && !document.hidden && (await showReport(url)))
      reported = JSON.stringify(latest);
    await pause(preparing ? 500 : 5000);
    latest = await ask("GET", url);
  }
}

/** @param {string} url */
function wire(url) {
  /**
   * @param {string} action
   * @param {object} [body]
   */
  const act = async (action, body) => show(await ask("POST", `${url}/${action}`, body));
  open.onclick = () => busy(open, () => act("open"));
  close.onclick = () => busy(close, () => act("close"));
  remove.onclick = () =>
    busy(remove, async () => {
      if (!confirm("Delete this study, its clips and its pilots’ answers?")) return;
      await ask("DELETE", url);
      location.assign(location.pathname);
    });
  for (const button of view.querySelectorAll("button")) {
    const { file } = button.dataset;
    if (file)
      button.onclick = () =>
        busy(button, () => download(`${url}/${file}?pilot=${pilots.checked}`, credentials()));
  }
  pilots.onchange = () => showReport(url);
  /** @type {HTMLFormElement} */
  const forget = find("#forget");
  forget.onsubmit = (event) => {
    event.preventDefault();
    busy(find("button", forget), async () => {
      await act("forget", {
        participant: /** @type {HTMLInputElement} */ (find("input", forget)).value,
      });
      forget.reset();
      notify("All their data has been deleted.");
    });
  };
}

/** @param {StudySummary} study */
function show(study) {
  const { state } = study;
  const begun = state === "open" || state === "closed";
  find("h1", view).textContent = study.title;
  const status = find("[data-state]", view);
  if (status.textContent !== stateOf(study)) status.textContent = stateOf(study);
  const done =
    state === "preparing" ? study.clips_done / study.clips : study.people.usable / study.wanted;
  find("progress", view).setAttribute("value", String(done));
  open.hidden = state !== "ready" && state !== "closed";
  close.hidden = state !== "open";
  remove.hidden = state === "open" || Object.values(study.people).some(Boolean);
  find(`[data-file="${study.design === "tool" ? "clips" : "searches"}.csv"]`, view).hidden = true;
  for (const name of /** @type {const} */ (["link", "pilot_link"])) {
    const row = find(`[data-link="${name}"]`, view);
    row.hidden = name === "link" ? state !== "open" : !(begun || state === "ready");
    find("input", row).setAttribute("value", location.origin + study[name]);
    // A recruiter's link has blanks that only the recruiter can fill.
    Object.assign(find("a", row), { href: study[name], hidden: study[name].includes("{") });
  }
}

/**
 * The server has escaped the report. XMLHttpRequest is the one parser that the page's policy allows.
 * @param {string} url
 * @returns {Promise<boolean>} Whether it came.
 */
function showReport(url) {
  const [asking, pilot] = [new XMLHttpRequest(), pilots.checked];
  asking.open("GET", `${url}/report.html?bare=true&pilot=${pilot}`);
  asking.responseType = "document";
  for (const [name, value] of Object.entries(credentials())) asking.setRequestHeader(name, value);
  asking.send();
  return new Promise((resolve) => {
    asking.onloadend = () => {
      const [place, article] = [find("#report"), asking.responseXML?.querySelector("article")];
      // An unchanged report is left alone, with whatever the reader has opened or scrolled.
      if (article && pilot === pilots.checked && article.textContent !== place.textContent) {
        place.replaceChildren(article);
        place.hidden = false;
      }
      resolve(Boolean(article));
    };
  });
}
