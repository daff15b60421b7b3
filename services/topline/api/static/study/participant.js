// Taking part in a study. The server holds all the state, and says what to show next.

import { get, Problem, post, request } from "../api.js";
import { element, find } from "../dom.js";
import { recall, remember } from "../memory.js";
import { busy, complain, notify } from "../notices.js";
import { players } from "./listening.js";
import { answersIn, control } from "./questions.js";

const API = "/v1/participation";
const place = find("#screen");
const headers = { "X-Participant-Token": "" };
let showing = new AbortController();

async function join() {
  const { study } = place.dataset;
  const link = Object.fromEntries(new URLSearchParams(location.search));
  // A pilot starts afresh in each tab. The history's state outlasts a reload without any storage.
  const key = "pilot" in link ? "" : `study.${study}`;
  const bytes = [...crypto.getRandomValues(new Uint8Array(16))];
  const fresh = bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("");
  /** @param {string} token */
  function keep(token) {
    history.replaceState({ token }, "");
    if (key) remember(key, token);
    headers["X-Participant-Token"] = token;
    return token;
  }
  const own = keep(history.state?.token ?? recall(key) ?? fresh);
  const { token, screen } = await post(API, { study, token: own, link });
  keep(token);
  show(screen);
}

/** @param {StudyScreen} screen */
function show(screen) {
  showing.abort();
  showing = new AbortController();
  const { signal } = showing;
  find("#progress").setAttribute("value", String(screen.progress));
  find("#pilot").hidden = !screen.pilot;
  const heading = element("h1", { tabindex: -1 }, screen.heading);
  const paragraphs = screen.text.split(/\n\s*\n/).filter(Boolean);
  const words = paragraphs.map((text) => element("p", { class: "words" }, text));
  place.dataset.kind = screen.kind;
  place.dataset.step = screen.outcome ?? String(screen.step);
  place.classList.add("narrow");
  place.replaceChildren(heading, ...words);
  heading.focus();
  scrollTo(0, 0);
  const rest = screen.outcome ? showEnd : screen.task ? showSearch : showQuestions;
  rest(screen, signal).catch((error) => {
    if (!signal.aborted) catchUp(screen, error).catch(complain);
  });
}

/**
 * @param {StudyScreen} screen
 * @param {"answer" | "search"} action
 * @param {object} body
 */
function send(screen, action, body) {
  const asked = post(`${API}/steps/${screen.step}/${action}`, body, headers);
  return asked.then(show, (error) => catchUp(screen, error));
}

/**
 * @param {StudyScreen} screen
 * @param {unknown} error Thrown again, unless it is only that another tab has gone ahead.
 */
async function catchUp(screen, error) {
  const latest = error instanceof Problem && error.status === 409 && (await get(API, headers));
  if (!latest || (latest.step === screen.step && !latest.outcome)) throw error;
  show(latest);
  notify("You had gone on in another tab. This is where you are now.");
}

/**
 * @param {StudyScreen} screen
 * @param {AbortSignal} signal
 */
async function showQuestions(screen, signal) {
  const { questions = [], sounds = [], first = 0, listen = 0 } = screen;
  const next = element("button", { class: "primary large" }, "Next");
  const actions = element("div", { class: "row spread" }, next);
  const fields = element("fieldset", { class: "stack" }, ...questions.map(control), actions);
  const form = element("form", { class: "card stack" }, fields);
  form.onsubmit = (event) => {
    event.preventDefault();
    busy(next, () => send(screen, "answer", answersIn(form, questions)));
  };
  place.append(form);
  if (!sounds.length) return;

  fields.disabled = true;
  const loading = element("p", { class: "waiting" }, "Loading the sound…");
  form.prepend(loading);
  const files = await Promise.all(sounds.map((url) => request(url, { headers, signal })));
  const earliest = performance.now() + 1000 * listen * sounds.length;
  const silent = element("button", { type: "button", class: "quiet" }, "I heard nothing");
  silent.onclick = () =>
    busy(silent, async () => {
      await new Promise((resume) => setTimeout(resume, earliest - performance.now()));
      await send(screen, "answer", { silent: true });
    });
  actions.append(silent);
  const order = sounds.length > 1 ? `Play ${"AB"[first]} first. ` : "";
  const hint = element(
    "p",
    { class: "hint", role: "status" },
    `${order}Listen to the end to answer.`,
  );
  const buttons = players(
    files.map(({ body }) => body),
    {
      first,
      seconds: listen,
      signal,
      onHeard() {
        fields.disabled = false;
        hint.textContent = "You can answer now, or listen again.";
      },
      onTrouble() {
        hint.textContent = "This sound cannot be played here. Reload the page, or say so below.";
        form.append(silent);
      },
    },
  );
  loading.replaceWith(buttons, hint);
}

/**
 * @param {StudyScreen} screen
 * @param {AbortSignal} signal
 */
async function showSearch(screen, signal) {
  const task = /** @type {StudyTask} */ (screen.task);
  if (task.search) {
    const { showTask } = await import("./task.js");
    const finish = () => send(screen, "answer", {});
    return showTask(place, { ...task, search: task.search }, finish, signal);
  }
  const minutes = Number((task.seconds_left / 60).toFixed(1));
  const terms = `Make at least ${task.least_rounds} choices. The search ends after ${minutes} minutes.`;
  const start = element("button", { class: "primary large" }, "Start");
  start.onclick = () => busy(start, () => send(screen, "search", {}));
  place.append(element("p", { class: "words" }, terms), element("p", {}, start));
}

/** @param {StudyScreen} screen */
async function showEnd({ outcome, code, redirect, pseudonym }) {
  if (code) {
    const shown = element("output", { class: "code" }, code);
    place.append(element("p", { class: "card" }, "Your code is ", shown));
  }
  if (redirect) {
    const back = { class: "button primary large", href: redirect };
    place.append(element("p", {}, element("a", back, "Return to your recruiter")));
  }
  if (outcome !== "finished") return;
  const erase = element("button", {}, "Delete my answers");
  erase.onclick = () =>
    busy(erase, async () => {
      if (!confirm("Delete all your answers for good?")) return;
      show(await post(`${API}/withdrawal`, {}, headers));
    });
  const kept = `Your answers are safely stored, under the pseudonym ${pseudonym}.`;
  place.append(
    element("div", { class: "row spread" }, element("p", { class: "hint" }, kept), erase),
  );
}

join().catch((error) => {
  const cause = element("p", { class: "message error", role: "alert" }, error.message);
  place.replaceChildren(element("h1", {}, "Sorry"), cause);
});
