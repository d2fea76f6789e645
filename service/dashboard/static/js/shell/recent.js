/** The list of recent jobs. */

import * as api from "../api.js";
import { button, byId, fill, hint, html } from "../dom.js";
import { JOB_NAMES, counted } from "../format.js";
import { advance, linkTo } from "../history.js";
import { cancel } from "../jobs.js";
import { reporting } from "../problems.js";
import { digestOf } from "../setup/knowledge.js";
import { methodText } from "../setup/method.js";
import { state } from "../state.js";
import { attemptInSheet, closeSheet, openSheet } from "./dialogs.js";

const PAGE_SIZE = 20;
const REFRESH_MILLISECONDS = 1000;
/** A larger request holds its data, and is not worth fetching for a line of text. */
const MOST_REQUEST_BYTES = 200_000;

async function smallRequest(id) {
  const response = await api.send(`${api.jobPath(id)}/request`);
  if (response.headers.get("Content-Length") <= MOST_REQUEST_BYTES) return response.json();
  await response.body.cancel();
}

/** What tells a job from its neighbours. @param {Map} datasets Those fetched for this list. */
async function about(job, datasets) {
  const request = (await api.unlessGone(smallRequest(job.id))) ?? {};
  const { input = {}, method, methods, treatment, outcome, knowledge, simulation } = request;
  if (input.id && !datasets.has(input.id))
    datasets.set(input.id, api.unlessGone(api.get(api.datasetPath(input.id))));
  const size = input.variables?.length ?? (simulation ?? request).n_variables;
  return [
    treatment && `${treatment} on ${outcome}`,
    (methods ?? [method]).filter(Boolean).map(methodText).join(", "),
    (await datasets.get(input.id))?.name,
    size && counted(size, "variable"),
    input.exclude?.length && `${counted(input.exclude.length, "column")} left out`,
    ...["weights", "context", "time"]
      .filter((option) => input[option])
      .map((option) => `with ${option}`),
    knowledge && digestOf(knowledge),
    request.resamples && counted(request.resamples, "resample"),
  ]
    .filter(Boolean)
    .join(" · ");
}

/** Show a job's status, and keep it true while the list is open. */
function keepStatus(slot, job) {
  const isComparable =
    job.kind === "discover" &&
    job.status === "succeeded" &&
    state.discover &&
    state.discover.id !== job.id;
  const compare = () => {
    closeSheet();
    advance({ jobs: { ...state.jobs, earlier: job.id }, view: "discover" });
  };
  const stop = () => attemptInSheet(() => cancel(job.id));
  if (slot.dataset.status !== job.status) {
    slot.dataset.status = job.status;
    fill(
      slot,
      isComparable && button("Show the difference", compare, { class: "quiet" }),
      !job.finished_at && button("Cancel", stop),
      html("span", { class: `status ${job.status}` }, job.status),
    );
  }
  if (job.finished_at) return;
  setTimeout(async () => {
    if (!slot.isConnected || !byId("sheet").open) return;
    const current = await api
      .get(api.jobPath(job.id))
      .catch(({ status }) =>
        status === 404 ? { status: "deleted", finished_at: true } : { status: "unknown" },
      );
    keepStatus(slot, { ...job, ...current });
  }, REFRESH_MILLISECONDS);
}

function row(job, datasets) {
  const sent = new Date(job.created_at).toLocaleString(undefined, {
    dateStyle: "medium",
    timeStyle: "medium",
  });
  const [words, status] = [html("p", { class: "hint" }), html("div", { class: "row" })];
  reporting(async () => fill(words, await about(job, datasets)), words);
  keepStatus(status, job);
  return html(
    "li",
    {},
    html("a", { href: linkTo(job.id) }, JOB_NAMES[job.kind] ?? job.kind),
    job.label && html("strong", {}, job.label),
    html("time", { class: "hint", datetime: job.created_at }, sent),
    status,
    words,
  );
}

function openRecentJobs() {
  const datasets = new Map();
  const results = html("div", { class: "stack" });
  function list(filter) {
    const [items, end] = [html("ul", { class: "jobs" }), html("div")];
    const load = (position = {}) =>
      attemptInSheet(async () => {
        fill(end);
        const page = await api.get("v1/jobs", { limit: PAGE_SIZE, ...filter, ...position });
        items.append(...page.items.map((job) => row(job, datasets)));
        if (page.next_cursor)
          fill(
            end,
            button("Show older jobs", () => load({ cursor: page.next_cursor })),
          );
        else if (!items.childElementCount)
          fill(end, hint(filter ? "No job has that label." : "No job has been sent yet."));
      });
    fill(results, items, end);
    load();
  }
  const onchange = ({ target }) => list(target.value ? { label: target.value } : null);
  openSheet(
    "Recent jobs",
    html("input", {
      type: "search",
      placeholder: "Only this label",
      "aria-label": "Only this label",
      onchange,
    }),
    results,
  );
  list(null);
}

export function startRecentJobs() {
  byId("open-jobs").onclick = openRecentJobs;
}
