/** The only module that talks to the service. */

import { askForKey, storedKey } from "./shell/key.js";

const RECONNECT_MILLISECONDS = 1000;

/** An RFC 9457 problem, from a response or from a job that failed. */
export class Problem extends Error {
  constructor({ detail, title, status, code = "", variables = [], errors = [] }) {
    super(detail);
    Object.assign(this, { title, status, code, variables, errors });
  }
}

/** Relative to the page, so that the service can sit under a path behind a proxy. */
export const urlOf = (path) => new URL(path, document.baseURI).href;

export const jobPath = (id) => `v1/jobs/${encodeURIComponent(id)}`;

export const datasetPath = (id) => `v1/datasets/${encodeURIComponent(id)}`;

async function problemOf(response) {
  const isOurs = response.headers.get("Content-Type")?.includes("problem+json");
  return new Problem(
    isOurs
      ? await response.json()
      : { status: response.status, detail: `The service answered with status ${response.status}.` },
  );
}

/** @returns {Promise<Response>} A successful response; anything else is thrown as a Problem. */
export async function send(path, init = {}) {
  const key = storedKey();
  const headers = { ...init.headers, ...(key && { Authorization: `Bearer ${key}` }) };
  const response = await fetch(urlOf(path), { ...init, headers }).catch(() => {
    throw new Problem({ code: "unreachable", detail: "The service cannot be reached." });
  });
  if (response.ok) return response;
  if (response.status === 401 && (await askForKey({ refused: key !== null })))
    return send(path, init);
  throw await problemOf(response);
}

/** A query can be an object, or a list of pairs that repeats a name. */
export const withQuery = (path, query) => (query ? `${path}?${new URLSearchParams(query)}` : path);

export const get = async (path, query) => (await send(withQuery(path, query))).json();

export const sendJson = (path, body) =>
  send(path, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });

export const post = async (path, body) => (await sendJson(path, body)).json();

/** @param {Blob} file */
export async function postFile(path, file) {
  const headers = { "Content-Type": "application/octet-stream" };
  return (await send(path, { method: "POST", headers, body: file })).json();
}

export const upload = (file, options) => postFile(withQuery("v1/datasets", options), file);

/** Null in place of what has expired, was deleted or was never kept. */
export const unlessGone = (call) =>
  call.catch((error) => {
    if (error.status === 404 || error.code === "request_not_kept") return null;
    throw error;
  });

export const requestOf = (id) => unlessGone(get(`${jobPath(id)}/request`));

/** The data of each server-sent event. EventSource would do this, but it cannot send a key. */
async function* eventsOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let pending = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const lines = piece.value.split("\n");
    lines[0] = pending + lines[0];
    pending = lines.pop();
    for (const line of lines) if (line.startsWith("data:")) yield JSON.parse(line.slice(5));
  }
}

/** Report each state of a job, and return its last. Jobs outlive a restart, so this does too. */
export async function follow(job, report) {
  for (;;) {
    try {
      for await (const data of eventsOf(await send(`${jobPath(job.id)}/events`))) {
        if (data.code) throw new Problem(data);
        if (data.finished_at) return data;
        report(data);
      }
    } catch (error) {
      // A stream that breaks off throws a TypeError, and a proxy answers 502 during a restart.
      const isPassing =
        error instanceof TypeError ||
        error.name === "AbortError" ||
        error.code === "unreachable" ||
        error.status >= 502;
      if (!isPassing) throw error;
    }
    report({ ...job, status: "unreachable", progress: {} });
    await new Promise((resume) => setTimeout(resume, RECONNECT_MILLISECONDS));
  }
}
