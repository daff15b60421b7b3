// Requests that outlast a restart of the server and wait their turn after a 429.

import { element } from "./dom.js";
import { capitalised } from "./melody.js";
import { showDelay } from "./notices.js";

const LONGEST_PAUSE = 60; // seconds; a longer Retry-After is shown as an error
const AWAY = "Topline can’t be reached. Your work is safe; trying again…";
const CROWDED = "Topline is busy, so you’re in the queue. This will go on by itself…";

/** @type {Map<object, string>} Why each delayed request is waiting. */
const delays = new Map();

/** A refusal, in the server's words. */
export class Problem extends Error {
  /**
   * @param {string} detail
   * @param {number} status
   * @param {string} [field]
   */
  constructor(detail, status, field) {
    const cause = field ? detail.replace(`${field}: `, "") : detail;
    super(capitalised(cause) + (/[.?…]$/.test(cause) ? "" : "."));
    this.status = status;
    this.field = field;
  }
}

/**
 * A good response, read to its end. Throws a Problem where trying again would not help.
 * @param {string} url
 * @param {RequestInit} [init]
 * @returns {Promise<{ headers: Headers, body: Blob }>}
 */
export async function request(url, init = {}) {
  const self = {};
  try {
    for (let tries = 0; ; tries++) {
      const { response, body } = await attempt(url, init);
      if (response?.ok) return { headers: response.headers, body };
      const asked = Number(response?.headers.get("Retry-After"));
      if (response && (![429, 502, 503, 504].includes(response.status) || asked > LONGEST_PAUSE)) {
        throw await problemIn(body, response.status);
      }
      delays.set(self, response?.status === 429 ? CROWDED : AWAY);
      showDelay(delays.get(self));
      const seconds = asked || Math.min(0.5 * 2 ** tries, 3);
      await new Promise((resume) => setTimeout(resume, seconds * (1000 + 200 * Math.random())));
    }
  } finally {
    if (delays.delete(self)) showDelay([...delays.values()][0]);
  }
}

/**
 * @param {string} url
 * @param {RequestInit} init
 */
async function attempt(url, init) {
  try {
    const response = await fetch(url, init);
    return { response, body: await response.blob() };
  } catch {
    init.signal?.throwIfAborted();
    return { response: null, body: new Blob() };
  }
}

/**
 * @param {Blob} body
 * @param {number} status
 */
async function problemIn(body, status) {
  const { detail, field } = body.type.includes("json")
    ? JSON.parse(await body.text())
    : { detail: `the server refused this with status ${status}`, field: undefined };
  return new Problem(detail, status, field);
}

/**
 * @param {string} url
 * @param {Record<string, string>} [headers]
 */
export async function get(url, headers = {}) {
  const { body } = await request(url, { headers: { Prefer: "wait=20", ...headers } });
  return JSON.parse(await body.text());
}

/**
 * Send JSON, or a file as it is. Every try carries one Idempotency-Key.
 * @param {string} url
 * @param {unknown} content
 * @param {Record<string, string>} [headers]
 */
export async function post(url, content, headers = {}) {
  const isFile = content instanceof Blob;
  const { body } = await request(url, {
    method: "POST",
    body: isFile ? content : JSON.stringify(content),
    headers: {
      "Content-Type": isFile ? "application/octet-stream" : "application/json",
      // randomUUID is missing on a host without TLS.
      "Idempotency-Key": crypto.getRandomValues(new Uint32Array(4)).join("-"),
      Prefer: "wait=20",
      ...headers,
    },
  });
  return JSON.parse(await body.text());
}

/**
 * Wait for a song that has been asked for.
 * @param {Promise<SongResource>} asked
 */
export async function finished(asked) {
  let resource = await asked;
  while (resource.status !== "done") {
    if (resource.error) throw new Problem(resource.error.replace(/^\w+: /, ""), 409);
    resource = await get(`/v1/songs/${resource.id}`);
  }
  return resource;
}

/**
 * @param {Song} song
 * @returns {Promise<Arrangement>}
 */
export function arrange(song) {
  return post("/v1/arrangements", { song });
}

/**
 * Save a file under the name that the server gives it.
 * @param {string} url
 * @param {Record<string, string>} [headers]
 */
export async function download(url, headers = {}) {
  const file = await request(url, { headers });
  const name = file.headers.get("Content-Disposition")?.split("filename*=UTF-8''")[1] ?? "topline";
  const href = URL.createObjectURL(file.body);
  element("a", { href, download: decodeURIComponent(name) }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
