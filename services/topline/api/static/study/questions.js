// A step's questions as form controls, and the answers in them.

import { element } from "../dom.js";

/** @param {StudyQuestion} question */
export function control({ name, kind, text, options = [], ends }) {
  if (kind === "tick") {
    return element("label", { class: "check" }, element("input", { type: "checkbox", name }), text);
  }
  if (kind === "text") {
    const box = element("textarea", { name, rows: 4, maxlength: 5000 });
    return element("label", { class: "field question" }, `${text} (optional)`, box);
  }
  const radios = options.map(([value, label]) =>
    element("label", {}, element("input", { type: "radio", name, value, required: "" }), label),
  );
  const group = element(
    "fieldset",
    { class: "question" },
    element("legend", {}, text),
    element("div", { class: `segments options ${kind}` }, ...radios),
  );
  if (ends) {
    const named = ends.map((end) => element("span", {}, end));
    group.append(element("p", { class: "row spread hint" }, ...named));
  }
  return group;
}

/**
 * @param {HTMLFormElement} form
 * @param {StudyQuestion[]} questions
 */
export function answersIn(form, questions) {
  const data = new FormData(form);
  return Object.fromEntries(
    questions.map(({ name, kind }) => [name, kind === "tick" ? data.has(name) : data.get(name)]),
  );
}
