/** The list of recent jobs. */

import { linkTo } from "../address.js";
import * as api from "../api.js";
import { button, byId, fill, hint, html } from "../dom.js";
import { JOB_NAMES, METHOD_NAMES } from "../format.js";
import { cancel } from "../jobs.js";
import { noteOf } from "../notes.js";
import { attemptInSheet, closeSheet, openSheet } from "./dialogs.js";

const PAGE_SIZE = 20;

function row(job) {
  const note = noteOf(job.id);
  const { method, treatment, outcome } = note?.request ?? {};
  const about = [METHOD_NAMES[method?.name], treatment && `${treatment} on ${outcome}`, note?.label]
    .filter(Boolean)
    .join(", ");
  const sent = new Date(job.created_at).toLocaleString(undefined, {
    dateStyle: "medium",
    timeStyle: "short",
  });
  const stop = () => attemptInSheet(async () => item.replaceWith(row(await cancel(job.id))));
  const item = html(
    "li",
    {},
    html("a", { href: linkTo(job.id), onclick: closeSheet }, JOB_NAMES[job.kind]),
    html("span", { class: "digest" }, about),
    html("time", { class: "hint", datetime: job.created_at }, sent),
    html("span", { class: `status ${job.status}` }, job.status),
    !job.finished_at && button("Cancel", stop),
  );
  return item;
}

function openRecentJobs() {
  const list = html("ul", { class: "jobs" });
  const end = html("div");
  const load = (position = {}) =>
    attemptInSheet(async () => {
      fill(end);
      const page = await api.get(
        `v1/jobs?${new URLSearchParams({ limit: PAGE_SIZE, ...position })}`,
      );
      list.append(...page.items.map(row));
      if (page.next_cursor)
        fill(
          end,
          button("Show older jobs", () => load({ cursor: page.next_cursor })),
        );
      else if (!list.childElementCount) fill(end, hint("No job has been sent yet."));
    });
  openSheet("Recent jobs", list, end);
  load();
}

export function startRecentJobs() {
  byId("open-jobs").onclick = openRecentJobs;
}
