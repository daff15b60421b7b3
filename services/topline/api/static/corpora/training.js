// Training a model on the corpus, and watching the run.

import { element, find } from "../dom.js";
import { busy, complain } from "../notices.js";
import { ask, pause } from "./requests.js";

const view = find("#training");
/** @type {HTMLInputElement} */
const name = find("input", view);
let corpus = "";
let looks = 0;

find("form", view).onsubmit = (event) => {
  event.preventDefault();
  busy(find("button", view), async () => {
    await ask("POST", "/v1/models", { name: name.value.trim(), corpora: [corpus] });
    watch().catch(complain);
  });
};

/**
 * @param {string} chosen
 * @param {boolean} hasSongs
 */
export function offerTraining(chosen, hasSongs) {
  view.hidden = !hasSongs;
  if (chosen === corpus) return;
  corpus = name.value = chosen;
  watch().catch(complain);
}

async function watch() {
  const look = ++looks;
  for (;;) {
    /** @type {TrainingRun[]} */
    const all = await ask("GET", "/v1/trainings");
    const runs = all.filter((run) => run.options.corpora[0] === corpus).slice(0, 3);
    const lines = await Promise.all(runs.map(describe));
    if (look !== looks) return;
    const place = find("[role=status]", view);
    const text = lines.map((line) => line.textContent).join("");
    if (text !== place.textContent) place.replaceChildren(...lines);
    if (runs.every((run) => run.model || run.error)) return;
    await pause(2000);
  }
}

/** @param {TrainingRun} run */
async function describe({ status, options, model, error }) {
  if (error) return element("p", { class: "message error" }, `${options.name} failed: ${error}`);
  if (!model) {
    const doing = status === "queued" ? "waits for a training worker" : "is being trained";
    return element("p", { class: "message waiting" }, `${options.name} ${doing}…`);
  }
  const { metrics } = await ask("GET", `/v1/models/${encodeURIComponent(model)}`);
  // A GAN has no likelihood.
  const [before, after, unit] =
    "nats" in metrics
      ? [metrics.nats_before, metrics.nats, "nats a note"]
      : [metrics.distance_before, metrics.distance, "in distance"];
  return element(
    "p",
    { class: "message" },
    `${model} is ready. Its loss on songs held out from the corpus went from `,
    `${before.toFixed(2)} to ${after.toFixed(2)} ${unit}. Use it with `,
    element("code", {}, `topline compose --model ${options.name}`),
    ".",
  );
}
