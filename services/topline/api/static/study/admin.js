// The studies' admin page: signing in, the list of studies, and making a new one.

import { Problem, request } from "../api.js";
import { ask, SECRET } from "../corpora/requests.js";
import { buttonFor, element, find } from "../dom.js";
import { busy, complain } from "../notices.js";
import { credentials, followStudy, stateOf } from "./admin-study.js";

const API = "/v1/studies";
const [signIn, editor, outlook] = [find("#sign-in"), find("#editor"), find("#outlook")];
/** @type {HTMLTextAreaElement} */
const file = find("textarea", editor);
/** @type {HTMLInputElement} */
const picker = find("[type=file]", editor);

/**
 * @param {string} url
 * @param {string} [toml] Sent, if given.
 */
async function text(url, toml) {
  const headers = { ...credentials(), "Content-Type": "application/toml" };
  const method = toml === undefined ? "GET" : "POST";
  return (await request(url, { method, headers, body: toml })).body.text();
}

/** @param {string} toml */
function edit(toml) {
  file.value = toml;
  clearFindings();
}

function clearFindings() {
  outlook.replaceChildren();
  find(".error", editor).textContent = "";
}

/**
 * Send the file, and show what is wrong with it beside it.
 * @param {string} url
 * @param {(reply: StudyOutlook & StudySummary) => void} use
 */
async function submit(url, use) {
  clearFindings();
  try {
    use(JSON.parse(await text(url, file.value)));
  } catch (error) {
    if (!(error instanceof Problem && error.field)) throw error;
    find(".error", editor).textContent = `${error.field}: ${error.message}`;
  }
}

/** @param {StudyOutlook} found */
function showOutlook({ lines, warnings }) {
  const facts = lines.flatMap(([name, fact]) => [element("dt", {}, name), element("dd", {}, fact)]);
  const cautions = warnings.map((warning) => element("p", { class: "message" }, warning));
  outlook.replaceChildren(element("dl", { class: "facts" }, ...facts), ...cautions);
}

/** @param {StudySummary} study */
function listed(study) {
  const link = element("a", { href: `?study=${study.id}` }, study.title);
  return element(
    "li",
    { class: "card" },
    element("h2", {}, link),
    element("p", { class: "muted" }, stateOf(study)),
  );
}

async function start() {
  /** @type {StudySummary[]} */
  const studies = await ask("GET", API);
  signIn.hidden = true;
  const query = new URLSearchParams(location.search);
  const chosen = studies.find(({ id }) => id === query.get("study"));
  if (chosen) return followStudy(chosen, query.has("open"));
  find("#studies").replaceChildren(...studies.map(listed));
  find("#first").hidden = studies.length > 0;
  edit(await text(`${API}/examples/paired`));
  find("#overview").hidden = false;
}

function tryToStart() {
  start().catch((error) => {
    const refused = error instanceof Problem && error.status === 401;
    signIn.hidden = !refused;
    if (!refused) complain(error);
    else if (sessionStorage.getItem(SECRET)) complain("That is not the admin secret.");
  });
}

const [check, create, example] = ["check", "create", "example"].map((name) =>
  buttonFor(name, find("#overview")),
);
check.onclick = () => busy(check, () => submit(`${API}/check`, showOutlook));
create.onclick = () => busy(create, () => submit(API, ({ id }) => location.assign(`?study=${id}`)));
example.onclick = () =>
  busy(example, async () => {
    const { id } = JSON.parse(await text(API, await text(`${API}/examples/models`)));
    location.assign(`?study=${id}&open`);
  });
for (const button of editor.querySelectorAll("button")) {
  const name = button.dataset.example;
  if (name)
    button.onclick = () => busy(button, async () => edit(await text(`${API}/examples/${name}`)));
}
buttonFor("upload", editor).onclick = () => picker.click();
picker.onchange = () => picker.files?.[0]?.text().then(edit, complain);
file.oninput = clearFindings;
signIn.onsubmit = (event) => {
  event.preventDefault();
  sessionStorage.setItem(
    SECRET,
    /** @type {HTMLInputElement} */ (find("input", signIn)).value.trim(),
  );
  tryToStart();
};
tryToStart();
