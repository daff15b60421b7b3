// Telling the visitor what is going on.

import { element, find, icon } from "./dom.js";

let timer = 0;

/** @param {string} text Shown for a few seconds. */
export function notify(text) {
  clearTimeout(timer);
  find("#notice").replaceChildren(element("p", { class: "toast" }, text));
  timer = setTimeout(dismiss, 4000);
}

/** @param {unknown} error Shown until it is closed or the next action starts. */
export function complain(error) {
  clearTimeout(timer);
  const close = element("button", { class: "quiet round", "aria-label": "Close" }, icon("cross"));
  close.onclick = dismiss;
  const text = error instanceof Error ? error.message : String(error);
  find("#notice").replaceChildren(element("p", { class: "toast error" }, text, close));
}

function dismiss() {
  find("#notice").replaceChildren();
}

/** @param {string} text For screen readers alone. */
export function speak(text) {
  find("#spoken").textContent = text;
}

/** @param {string | undefined} text Why requests are waiting, if they are. */
export function showDelay(text) {
  const place = find("#connection");
  if (!text) place.replaceChildren();
  else if (place.textContent !== text) {
    place.replaceChildren(element("p", { class: "toast waiting" }, text));
  }
}

/**
 * Do a button's work once at a time, with a spinner, and show what goes wrong.
 * The button is not disabled, since it would lose the keyboard's focus.
 * @param {HTMLElement} button
 * @param {() => Promise<unknown>} work
 */
export async function busy(button, work) {
  if (button.getAttribute("aria-busy")) return;
  button.setAttribute("aria-busy", "true");
  dismiss();
  try {
    await work();
  } catch (error) {
    complain(error);
  } finally {
    button.removeAttribute("aria-busy");
  }
}
