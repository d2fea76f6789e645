/** Sending jobs, following them, and showing the results of those that `state.jobs` names. */

import * as api from "./api.js";
import { JOB_NAMES } from "./format.js";
import { advance, arrive, linkTo } from "./history.js";
import { reporting } from "./problems.js";
import { announce } from "./shell/announcements.js";
import { sourceOf } from "./sources.js";
import { SLOTS, setAt, state, update, watch } from "./state.js";
import { html } from "./dom.js";

const MOST_KEPT = 12;
const CANCELLED = { code: "cancelled", detail: "The job was cancelled, so it has no result." };

/** @type {Map<string, Promise<import("./state.js").Analysis>>} The latest, by id. */
const analyses = new Map();

const isOnShow = (id) => Object.values(state.jobs).includes(id);

/** Show a job's progress until it ends, whatever else the person turns to. */
async function ended(job) {
  if (job.finished_at) return job;
  const report = (current) => setAt(["running", job.id], current);
  report(job);
  return api.follow(job, report).finally(() => report(undefined));
}

/** Any end but success is thrown as a Problem. */
export async function resultOf(job) {
  const { status, error, result } = await ended(job);
  if (status !== "succeeded") throw new api.Problem(error ?? CANCELLED);
  return result;
}

async function fetchAnalysis(id) {
  const [job, request] = await Promise.all([api.get(api.jobPath(id)), api.requestOf(id)]);
  const { kind, label } = job;
  const tell = (word) => {
    // A later question replaces an earlier one, which is then no news.
    if (job.finished_at || isOnShow(id) || request?.job) return;
    announce(`${JOB_NAMES[kind]} ${word}.`, html("a", { href: linkTo(id) }, "Open"));
  };
  const result = await resultOf(job).catch((error) => {
    if (error.code !== "cancelled") tell("failed");
    throw error;
  });
  tell("finished");
  return { id, kind, label, request, result, source: await sourceOf(request?.input, id) };
}

export function analysisOf(id) {
  if (!analyses.has(id)) {
    analyses.set(id, fetchAnalysis(id));
    analyses.get(id).catch(() => analyses.delete(id));
    if (analyses.size > MOST_KEPT) {
      analyses.delete([...analyses.keys()].find((old) => !state.running[old] && !isOnShow(old)));
    }
  }
  return analyses.get(id);
}

/** What is on show stays until the slot's job succeeds, and for good if it does not. */
async function load(slot, id) {
  try {
    const analysis = await analysisOf(id);
    if (state.jobs[slot] === id) update({ [slot]: analysis });
  } catch (error) {
    if (state.jobs[slot] !== id) return;
    setAt(["jobs", slot], state[slot]?.id);
    throw error;
  }
}

/** The changes that show these jobs, and at once nothing of any others. */
export const showing = (jobs) => ({
  jobs,
  ...Object.fromEntries(
    SLOTS.filter((slot) => state[slot]?.id !== jobs[slot]).map((slot) => [slot, null]),
  ),
});

export const isBusy = (slot) => slot in state.running || state.jobs[slot] !== state[slot]?.id;

/** Send a request, and show its result when it comes. */
export async function run(kind, request, alongside = {}) {
  const { source } = state;
  const sending = { kind, status: "sending", progress: {} };
  setAt(["running", kind], sending);
  try {
    const { id } = await api.post(`v1/${kind}`, request).catch((error) => {
      throw Object.assign(error, { kind, request });
    });
    if (state.running[kind] !== sending) return;
    if (source !== state.source) return void analysisOf(id);
    // A question about a job is part of that job's step in the history.
    (request.job ? arrive : advance)({ jobs: { ...state.jobs, ...alongside, [kind]: id } });
  } finally {
    if (state.running[kind] === sending) setAt(["running", kind], undefined);
  }
}

export const cancel = (id) => api.post(`${api.jobPath(id)}/cancel`);

export function startJobs() {
  const wanted = {};
  watch(["jobs"], () => {
    for (const slot of SLOTS) {
      const id = state.jobs[slot];
      if (id === wanted[slot]) continue;
      wanted[slot] = id;
      if (id) reporting(() => load(slot, id));
      else update({ [slot]: null });
    }
  });
}
