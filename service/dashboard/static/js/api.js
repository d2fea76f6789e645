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
  const response = await fetch(urlOf(path), { ...init, headers }).catch((error) => {
    if (init.signal?.aborted) throw error;
    throw new Problem({ code: "unreachable", detail: "The service cannot be reached." });
  });
  if (response.ok) return response;
  if (response.status === 401 && (await askForKey({ refused: key !== null })))
    return send(path, init);
  throw await problemOf(response);
}

export const get = async (path) => (await send(path)).json();

export async function post(path, body) {
  const headers = { "Content-Type": "application/json" };
  return (await send(path, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

/** @param {Blob} file */
export async function upload(file, readOptions = {}) {
  const headers = { "Content-Type": "application/octet-stream" };
  const path = `v1/datasets?${new URLSearchParams(readOptions)}`;
  return (await send(path, { method: "POST", headers, body: file })).json();
}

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
export async function follow(id, report, signal) {
  for (;;) {
    try {
      for await (const data of eventsOf(await send(`${jobPath(id)}/events`, { signal }))) {
        if (data.code) throw new Problem(data);
        if (data.finished_at) return data;
        report(data);
      }
    } catch (error) {
      // A stream that breaks off throws a TypeError, and a proxy answers 502 during a restart.
      const isPassing =
        error instanceof TypeError || error.code === "unreachable" || error.status >= 502;
      if (!isPassing) throw error;
    }
    await new Promise((resume) => setTimeout(resume, RECONNECT_MILLISECONDS));
  }
}
