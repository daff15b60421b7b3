// Finding and making elements. Text is only ever added as text.

/**
 * The element that a template is known to hold.
 * @template {Element} [T=HTMLElement]
 * @param {string} selector
 * @param {ParentNode} [within]
 * @returns {T}
 */
export function find(selector, within = document) {
  const found = within.querySelector(selector);
  if (!found) throw new Error(`The page has no ${selector}`);
  return /** @type {T} */ (found);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} [attributes]
 * @param {...(Node | string)} children
 */
export function element(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * An SVG element.
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...Node} children
 */
export function shape(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} name One of those in templates/icons.html. */
export function icon(name) {
  const use = shape("use", { href: `#i-${name}` });
  return shape("svg", { class: "icon", "aria-hidden": "true" }, use);
}

/**
 * @template {Element} T
 * @param {T} made
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
function fill(made, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/**
 * Whether a key press is text on its way into a field, and so no shortcut.
 * @param {KeyboardEvent} event
 */
export function isTyping({ target }) {
  const fields = "select, textarea, input:not([type=radio], [type=checkbox], [type=range])";
  return target instanceof Element && target.matches(fields);
}

/** @type {Element | null} The control that has the focus only because it was clicked. */
let clicked = null;
addEventListener("pointerup", () => (clicked = document.activeElement));
addEventListener("focusout", () => (clicked = null));

/**
 * Whether Space or Enter is meant to press a control that was reached by keyboard.
 * @param {KeyboardEvent} event
 */
export function isPressing({ target }) {
  const controls = "a, button, summary, [type=checkbox]";
  return target instanceof Element && target !== clicked && target.matches(controls);
}

/**
 * The button of a view whose `data-do` is `action`.
 * @param {string} action
 * @param {ParentNode} within
 * @returns {HTMLButtonElement}
 */
export function buttonFor(action, within) {
  return find(`[data-do="${action}"]`, within);
}

/**
 * @param {Element} holder
 * @param {string} name The icon to put in place of the one that it holds.
 */
export function setIcon(holder, name) {
  find("use", holder).setAttribute("href", `#i-${name}`);
}
