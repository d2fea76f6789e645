/** Rebuilding an analysis: from a job's stored request, or from an entry of the history. */

import * as api from "./api.js";
import { byId } from "./dom.js";
import { advance, arrive, pauseSaving } from "./history.js";
import { resultOf, showing } from "./jobs.js";
import { attempt } from "./problems.js";
import { choicesIn } from "./setup/request.js";
import { offerUndo } from "./shell/announcements.js";
import { closeSheet } from "./shell/dialogs.js";
import { isSameSource, sourceAt, sourceOf } from "./sources.js";
import { BLANK, NO_CHOICES, state, withKeys } from "./state.js";

const QUESTIONS = ["effects", "check"];
const GRAPH_SLOTS = ["discover", "earlier", ...QUESTIONS];

/** Counts openings, so that a slow one cannot replace a later one. */
let openings = 0;

/** The changes that start afresh on other data. A study needs none, so it stays. */
export const onOtherData = (source) => ({
  source,
  ...NO_CHOICES,
  controls: withKeys(state.controls, (tab) => tab !== "compare"),
  ...showing(withKeys(state.jobs, (slot) => slot === "monte-carlo")),
});

/** The changes that bring back a job with all that it was sent with. */
async function workspaceOf(id) {
  const [job, request] = await Promise.all([api.get(api.jobPath(id)), api.requestOf(id)]);
  const { kind } = job;
  if (kind === "simulate") {
    const { dataset_id: dataset } = await resultOf(job);
    return { ...onOtherData(await sourceAt({ dataset })), view: "data" };
  }
  let basis = request?.job && (await api.unlessGone(workspaceOf(request.job)));
  if (!basis) {
    const source = kind === "monte-carlo" ? state.source : await sourceOf(request?.input, id);
    const stays = kind === "monte-carlo" || isSameSource(source, state.source);
    basis = stays ? { jobs: state.jobs } : onOtherData(source);
  }
  const view = QUESTIONS.includes(kind) ? "discover" : kind;
  const isKept = (slot) =>
    view !== "discover" ||
    !GRAPH_SLOTS.includes(slot) ||
    (slot === "discover" && basis.jobs.discover === request?.job);
  return {
    ...basis,
    ...(request && choicesIn(kind, request, { ...state, ...basis })),
    jobs: { ...withKeys(basis.jobs, isKept), [kind]: id },
    view,
  };
}

async function linked(hash) {
  const { job, view, since } = Object.fromEntries(new URLSearchParams(hash.slice(1)));
  if (!job) return {};
  const changes = await workspaceOf(job);
  const isTab = byId(view)?.getAttribute("role") === "tabpanel";
  return { ...changes, ...showing({ ...changes.jobs, earlier: since }), ...(isTab && { view }) };
}

const remembered = async ({ choices, origin }) => ({
  ...BLANK,
  ...choices,
  source: isSameSource({ origin }, state.source) ? state.source : await sourceAt(origin),
  ...showing(choices.jobs),
});

function open(fetchChanges, apply) {
  const opening = ++openings;
  return attempt(async () => {
    const changes = await fetchChanges();
    if (opening !== openings) return;
    apply(changes);
    if (changes.jobs?.[changes.view] || changes.jobs?.effects) byId("results").scrollIntoView();
  });
}

/** If that fails, the entry stays as it is, so that a reload can try again. */
function openEntry() {
  pauseSaving();
  open(() => (history.state ? remembered(history.state) : linked(location.hash)), arrive);
}

/** A link within the page is followed here: the browser would replace an entry of the same address. */
function followLink(event) {
  const link = event.target.closest("a[href^='#job=']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  closeSheet();
  open(
    () => linked(link.hash),
    (changes) => {
      const hadData = state.source;
      advance(changes);
      if (hadData) offerUndo("The setup is now that of the job you opened.");
    },
  );
}

export function startOpening() {
  addEventListener("popstate", openEntry);
  addEventListener("click", followLink);
  if (history.state || location.hash) openEntry();
}
