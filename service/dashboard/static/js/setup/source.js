/** Where the data come from: a file, pasted text, or an example. */

import * as api from "../api.js";
import { byId, onSubmit } from "../dom.js";
import { resultOf, setSource } from "../jobs.js";
import { attempt, clearProblems } from "../problems.js";
import { state, update, watch } from "../state.js";

// The effective size of the weighted sample behind the table.
const PISA_SAMPLE_SIZE = 3481;
const PISA_NOTE =
  "Students in the United States: parents’ occupational status (HISEI), home possessions, immigrant background, grade, gender and mathematics score.";
const SIMULATION = { n_variables: 12, n: 2000, edge_probability: 0.25, signs: "mixed", seed: 1 };

/** The last file or text, kept so that it can be read again with other options. */
let lastFile = null;
/** Counts choices of data, so that a slow upload cannot replace a later choice. */
let choices = 0;

/** @param {() => Promise<import("../state.js").Source>} fetchSource */
async function load(fetchSource, file = null) {
  const choice = ++choices;
  lastFile = file;
  byId("reading").hidden = !file;
  byId("source-status").textContent = "Reading the data…";
  try {
    const source = await fetchSource();
    if (choice !== choices) return;
    setSource(source);
    update({ view: "discover" });
  } finally {
    if (choice === choices) byId("source-status").textContent = "";
  }
}

const uploaded = async (label, file, readOptions) => ({
  label,
  dataset: await api.upload(file, readOptions),
});

const useFile = (file, readOptions) => load(() => uploaded(file.name, file, readOptions), file);

async function pisaSource() {
  const file = await (await api.send("static/examples/pisa.csv")).blob();
  return { ...(await uploaded("PISA 2022", file)), sampleSize: PISA_SAMPLE_SIZE, about: PISA_NOTE };
}

/** The data set of a `simulate` job, with the truth behind it. */
export async function simulatedSource(job) {
  const result = await resultOf(job);
  const dataset = await api.get(`v1/datasets/${result.dataset_id}`);
  return { label: "Simulation", dataset, truth: result.truth, simulationId: job.id };
}

export const useSimulation = (job) => load(() => simulatedSource(job));

const choose = (action) => attempt(action, byId("source-problem"));

function chooseFile(file) {
  byId("reading-form").reset();
  if (file) choose(() => useFile(file));
}

/** A file can be dropped anywhere on the page. */
function acceptDrops() {
  const carriesFile = (event) => event.dataTransfer.types.includes("Files");
  addEventListener("dragover", (event) => {
    if (!carriesFile(event)) return;
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  addEventListener("dragleave", () => document.body.classList.remove("dropping"));
  addEventListener("drop", (event) => {
    if (!carriesFile(event)) return;
    event.preventDefault();
    document.body.classList.remove("dropping");
    chooseFile(event.dataTransfer.files[0]);
  });
}

function acceptPastes() {
  const dialog = byId("paste-dialog");
  const form = dialog.querySelector("form");
  byId("open-paste").onclick = () => {
    clearProblems();
    dialog.showModal();
  };
  onSubmit(form, () =>
    attempt(async () => {
      await useFile(new File([form.elements.text.value], "Pasted data"));
      dialog.close();
    }, byId("paste-problem")),
  );
}

export function startSource() {
  acceptDrops();
  acceptPastes();
  byId("file").onchange = ({ target }) => {
    chooseFile(target.files[0]);
    // Or choosing the same file again, once it is mended, would do nothing.
    target.value = "";
  };
  byId("example-pisa").onclick = () => choose(() => load(pisaSource));
  byId("example-simulation").onclick = () =>
    choose(async () => useSimulation(await api.post("v1/simulate", SIMULATION)));
  onSubmit(byId("reading-form"), () => {
    const given = [...new FormData(byId("reading-form"))].filter(([, value]) => value);
    choose(() => useFile(lastFile, given));
  });
  watch(["source"], () => {
    const step = byId("data-step");
    byId("source-label").textContent = state.source?.label ?? "";
    if (step.contains(document.activeElement)) step.querySelector("summary").focus();
    step.open = !state.source;
  });
}
