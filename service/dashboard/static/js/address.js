/** The address names the job on show, so a reload or a link brings it back. */

import * as api from "./api.js";
import { setSource, show } from "./jobs.js";
import { noteOf } from "./notes.js";
import { attempt } from "./problems.js";
import { restoreRequest } from "./setup/request.js";
import { simulatedSource, useSimulation } from "./setup/source.js";
import { state, update, watch } from "./state.js";

export const linkTo = (id) => `#${new URLSearchParams({ job: id })}`;

/** The data that a noted request used, or null if it has since gone. */
async function sourceOf({ request, label, about, simulationId }) {
  if (state.source?.dataset.id === request.input.id) return state.source;
  try {
    if (simulationId) return await simulatedSource(await api.get(api.jobPath(simulationId)));
    return {
      label,
      about,
      dataset: await api.get(`v1/datasets/${encodeURIComponent(request.input.id)}`),
    };
  } catch (error) {
    if (error.status === 404) return null;
    throw error;
  }
}

/** Put the setup back as it was when the job was sent. */
async function restoreSetup(job, note) {
  if (job.kind !== "monte-carlo") {
    const source = note && (await sourceOf(note));
    if (!source || source !== state.source) setSource(source);
  }
  if (note) restoreRequest(job.kind, note.request);
}

async function openJob(id, view) {
  const job = await api.get(api.jobPath(id));
  const note = noteOf(id);
  if (job.kind === "simulate") return useSimulation(job);
  if (job.kind === "effects" && note) await openJob(note.basisId);
  else await restoreSetup(job, note);
  update({ view: view ?? (job.kind === "effects" ? "discover" : job.kind) });
  await show(job, note);
}

function readAddress() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  const view = parameters.get("view") === "correlations" ? "correlations" : undefined;
  if (parameters.has("job")) attempt(() => openJob(parameters.get("job"), view));
}

function writeAddress() {
  // An effect's link brings back its graph too.
  const kind = state.view === "discover" && !state.running.discover ? "effects" : state.view;
  const candidates = [kind, "discover"].flatMap((each) => [state.running[each], state[each]]);
  const job = candidates.find((candidate) => candidate?.id);
  const view = state.view === "correlations" ? "&view=correlations" : "";
  history.replaceState(null, "", job ? linkTo(job.id) + view : location.pathname);
}

export function startAddress() {
  const keys = ["view", "running", "discover", "compare", "bootstrap", "effects", "monte-carlo"];
  // Until the job in the address has loaded, there is nothing to write in its place.
  watch(keys, writeAddress, { now: false });
  addEventListener("hashchange", readAddress);
  readAddress();
}
