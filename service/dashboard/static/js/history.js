/** Each entry of the browser's history holds the whole workspace, so Back is Undo. */

import { BLANK, state, update, watch, withKeys } from "./state.js";

/** While another workspace is being fetched, the one on show must not overwrite its entry. */
let isPaused = false;

export const linkTo = (job, more = {}) => `#${new URLSearchParams({ job, ...more })}`;

/** It names the job on show, from which any other browser can rebuild the analysis. */
export function address() {
  const { view, jobs } = state;
  // The link of an effect or a check brings back its graph too.
  const question = [state.effects, state.check].find(
    (asked) => asked && (!jobs.discover || asked.request?.job === jobs.discover),
  );
  const tabs = (view === "discover" && question?.id) || jobs[view];
  const job = tabs ?? jobs.discover;
  const more = {
    ...(!tabs && { view }),
    ...(view === "discover" && jobs.earlier && { since: jobs.earlier }),
  };
  return job ? linkTo(job, more) : location.pathname;
}

function save() {
  const choices = withKeys(state, (key) => key in BLANK);
  if (!isPaused) history.replaceState({ choices, origin: state.source?.origin }, "", address());
}

/** Make changes that Back undoes. */
export function advance(changes) {
  history.pushState(null, "");
  dispatchEvent(new Event("advance"));
  arrive(changes);
}

/** Make changes to the present entry, and keep it current from then on. */
export function arrive(changes) {
  isPaused = false;
  update(changes);
  save();
}

export const pauseSaving = () => void (isPaused = true);

export const startHistory = () =>
  watch([...Object.keys(BLANK), "source", "effects", "check"], save, { now: false });
