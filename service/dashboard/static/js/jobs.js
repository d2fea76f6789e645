/** Sending jobs, following them, and putting their results on show. */

import * as api from "./api.js";
import { saveNote } from "./notes.js";
import { NO_KNOWLEDGE, state, update } from "./state.js";

const KINDS_WITH_DATA = ["simulate", "discover", "compare", "bootstrap", "effects"];

/** @type {Map<string, AbortController>} One job of each kind is followed at a time. */
const followers = new Map();

function showRunning(kind, job) {
  const others = Object.entries(state.running).filter(([other]) => other !== kind);
  update({ running: Object.fromEntries(job ? [...others, [kind, job]] : others) });
}

/** Stop following a job. It runs on, and stays among the recent jobs. */
function unfollow(kind) {
  followers.get(kind)?.abort();
  showRunning(kind, null);
}

/** @returns {AbortSignal} Raised when a later job, or other data, makes this one stale. */
function claim(kind) {
  unfollow(kind);
  followers.set(kind, new AbortController());
  return followers.get(kind).signal;
}

/** An effect holds for one graph, one treatment and one outcome. */
export function dropEffect() {
  unfollow("effects");
  update({ effects: null });
}

/** @returns {Promise<object>} The job's result. Any other end is thrown as a Problem. */
export async function resultOf(job) {
  const signal = claim(job.kind);
  if (!job.finished_at) {
    const report = (current) => signal.aborted || showRunning(job.kind, current);
    report(job);
    job = await api.follow(job.id, report, signal).finally(() => report(null));
    signal.throwIfAborted();
  }
  if (job.status === "failed") throw new api.Problem(job.error);
  if (job.status === "cancelled")
    throw new api.Problem({
      code: "cancelled",
      detail: "The job was cancelled, so it has no result.",
    });
  return job.result;
}

/** The graph of an earlier search, unless that job has gone. */
async function earlierGraph(id) {
  if (id === state.discover?.id) return state.discover.result.graph;
  const job = await api.get(api.jobPath(id)).catch(() => null);
  return job?.result?.graph;
}

/** @param {import("./notes.js").Note | null} note */
export async function show(job, note) {
  const { id, kind } = job;
  const isRerun = kind === "discover" && note?.basisId;
  const [result, earlier] = await Promise.all([
    resultOf(job),
    isRerun ? earlierGraph(note.basisId) : null,
  ]);
  if (kind === "discover") dropEffect();
  update({ [kind]: { ...note, id, kind, result, earlier } });
}

/** Send a request, and show its result when it comes. */
export async function run(kind, request, basisId) {
  const { source } = state;
  const signal = claim(kind);
  showRunning(kind, { kind, status: "sending", progress: {} });
  const job = await api
    .post(`v1/${kind}`, request)
    .finally(() => signal.aborted || showRunning(kind, null));
  const data = request.input && {
    label: source?.label,
    about: source?.about,
    simulationId: source?.simulationId,
  };
  const note = { request, basisId, ...data };
  saveNote(job.id, note);
  signal.throwIfAborted();
  await show(job, note);
}

export const cancel = (id) => api.post(`${api.jobPath(id)}/cancel`);

/**
 * Start afresh on other data: nothing found or known about the last may stay on show.
 * @param {import("./state.js").Source | null} source
 */
export function setSource(source) {
  KINDS_WITH_DATA.forEach(unfollow);
  update({
    source,
    knowledge: NO_KNOWLEDGE,
    discover: null,
    compare: null,
    bootstrap: null,
    effects: null,
  });
}
