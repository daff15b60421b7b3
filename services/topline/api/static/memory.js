// What the browser keeps between visits. With storage full or forbidden, the pages work without it.

/** @param {string} name */
export function recall(name) {
  try {
    return JSON.parse(localStorage.getItem(`topline.${name}`) ?? "null");
  } catch {
    return null;
  }
}

/**
 * @param {string} name
 * @param {unknown} value Null forgets it.
 */
export function remember(name, value) {
  try {
    if (value === null) localStorage.removeItem(`topline.${name}`);
    else localStorage.setItem(`topline.${name}`, JSON.stringify(value));
  } catch {
    // See above.
  }
}
