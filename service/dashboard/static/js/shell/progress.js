/** A bar for each job that is being followed, with its cancel button. */

import { button, byId, html } from "../dom.js";
import { JOB_NAMES, whole } from "../format.js";
import { cancel } from "../jobs.js";
import { attempt } from "../problems.js";
import { state, watch } from "../state.js";

function stageOf({ status, progress: { stage, done, total } }) {
  if (status === "sending") return "checking the request";
  if (status === "unreachable") return "no answer from the service; trying again";
  if (status === "queued") return "waiting for a worker";
  return total > 1 ? `${stage}, ${whole(done)} of ${whole(total)}` : stage;
}

function newRow(key, { kind, id }) {
  const name = JOB_NAMES[kind];
  return html(
    "div",
    { "data-job": key },
    html("strong", { role: "status" }, name),
    html("progress", { "aria-label": name }),
    html("span", { class: "hint" }),
    button("Cancel", () => attempt(() => cancel(id))),
  );
}

export function startProgress() {
  const list = byId("progress");
  // Rows are kept and changed: a button that is replaced while it is pressed loses its click.
  watch(["running"], () => {
    const stale = new Map([...list.children].map((row) => [row.dataset.job, row]));
    for (const [key, job] of Object.entries(state.running)) {
      const row = stale.get(key) ?? list.appendChild(newRow(key, job));
      const [, bar, stage, stop] = row.children;
      stale.delete(key);
      stop.disabled = !job.id;
      stage.textContent = stageOf(job);
      if (job.progress.total > 1) bar.value = job.progress.done / job.progress.total;
      else bar.removeAttribute("value");
    }
    stale.forEach((row) => row.remove());
  });
}
