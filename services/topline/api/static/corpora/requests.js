// Requests to the admin API. The secret lasts as long as the tab.

import { request } from "../api.js";

export const SECRET = "topline-admin-secret";

/**
 * @param {string} method
 * @param {string} url
 * @param {object} [content] JSON, or a form with files.
 */
export async function ask(method, url, content) {
  const headers = new Headers();
  const secret = sessionStorage.getItem(SECRET);
  if (secret) headers.set("Authorization", `Bearer ${secret}`);
  const isJson = content && !(content instanceof FormData);
  if (isJson) headers.set("Content-Type", "application/json");
  const sent = content instanceof FormData ? content : JSON.stringify(content);
  const { body } = await request(url, { method, headers, body: sent });
  return body.size ? JSON.parse(await body.text()) : null;
}

/** @param {...string} steps A corpus's name, and then the way to something in it. */
export function within(...steps) {
  return `/v1/corpora/${steps.map(encodeURIComponent).join("/")}`;
}

/** @param {number} milliseconds */
export function pause(milliseconds) {
  return new Promise((resume) => setTimeout(resume, milliseconds));
}
