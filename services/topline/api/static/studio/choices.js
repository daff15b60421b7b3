// Forms whose plain words and optional fields become a request, and that remember both.

import { Problem } from "../api.js";
import { find } from "../dom.js";
import { recall, remember } from "../memory.js";
import { busy } from "../notices.js";

/**
 * The options that the chosen words stand for, and those typed under "More".
 * @param {HTMLFormElement} form
 */
export function optionsOf(form) {
  /** @type {Record<string, Record<string, string>>} */
  const { chosen, typed } = { chosen: {}, typed: {} };
  for (const [name, value] of new FormData(form)) {
    if (form.elements.namedItem(name) instanceof RadioNodeList) {
      Object.assign(chosen, JSON.parse(String(value)));
    } else if (String(value).trim()) typed[name] = String(value).trim();
  }
  return { chosen, typed };
}

/**
 * @param {HTMLFormElement} form
 * @param {string} name Under which its words are remembered.
 * @param {() => Promise<void>} send
 */
export function setUpForm(form, name, send) {
  const radios = [...form.querySelectorAll("input")].filter((input) => input.type === "radio");
  const before = recall(name) ?? [];
  for (const radio of radios) if (before.includes(radio.value)) radio.checked = true;
  form.addEventListener("change", () => {
    remember(
      name,
      radios.filter((radio) => radio.checked).map((radio) => radio.value),
    );
  });
  form.onsubmit = (event) => {
    event.preventDefault();
    const message = find(".message", form);
    message.textContent = "";
    form.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
    busy(event.submitter ?? form, () =>
      send().catch((error) => {
        const field = error instanceof Problem && form.elements.namedItem(error.field ?? "");
        if (!(field instanceof HTMLElement)) throw error;
        message.textContent = field.dataset.mend ?? error.message;
        field.setAttribute("aria-invalid", "true");
        field.closest("details")?.setAttribute("open", "");
        field.focus();
      }),
    );
  };
}
