/** Where the data come from: a file, pasted text, or an example. */

import * as api from "../api.js";
import { byId, onSubmit } from "../dom.js";
import { advance } from "../history.js";
import { resultOf } from "../jobs.js";
import { onOtherData } from "../opening.js";
import { attempt, clearProblems } from "../problems.js";
import { offerUndo } from "../shell/announcements.js";
import { datasetSource, sourceAt } from "../sources.js";
import { NO_CHOICES, state, update, watch, withKeys } from "../state.js";
import { carriedOver } from "./input.js";

export const PISA = {
  name: "PISA 2022",
  // The effective size of the weighted sample behind the table.
  input: { n: 3481 },
  about:
    "Students in the United States: parents’ occupational status (HISEI), home possessions, immigrant background, grade, gender and mathematics score.",
};
const SIMULATION = { n_variables: 12, n: 2000, edge_probability: 0.25, signs: "mixed", seed: 1 };

const form = byId("reading-form");
/** @type {Map<string, {file: File, reading: object}>} By data set: the service keeps no file. */
const uploads = new Map();
/** The upload that the form reads again: that of the data on show, or a later one that failed. */
let offered;
/** Counts choices of data, so that a slow upload cannot replace a later choice. */
let choices = 0;

function offer(upload) {
  offered = upload;
  byId("reading").hidden = !upload;
  byId("reading-name").textContent = upload?.file.name ?? "";
  for (const field of form.querySelectorAll("[name]"))
    field.value = upload?.reading[field.name] ?? "";
}

/** @param {(source: object) => object} choicesFor The choices that the new data start with. */
async function load(fetchSource, choicesFor = () => ({})) {
  const choice = ++choices;
  byId("source-status").textContent = "Reading the data…";
  try {
    const source = await fetchSource();
    if (choice !== choices) return;
    const replaced = state.source;
    // With no data on show, the choices were made for these, or for a copy that has expired.
    const kept = !replaced && keptChoices(source);
    advance({ ...onOtherData(source), ...kept, ...choicesFor(source), view: "data" });
    if (replaced) offerUndo(`The data are now ${source.name}.`);
  } finally {
    if (choice === choices) byId("source-status").textContent = "";
  }
}

const keptChoices = (source) => ({
  ...withKeys(state, (key) => key in NO_CHOICES),
  input: carriedOver(state.input, source),
});

async function uploaded(file, reading = {}) {
  offer({ file, reading });
  const dataset = await api
    .upload(file, { ...reading, name: file.name.slice(-200) })
    .catch((error) => {
      // Another way of reading it may succeed.
      byId("reading").open = true;
      update({ view: "data" });
      throw error;
    });
  uploads.set(dataset.id, { file, reading });
  return datasetSource(dataset);
}

const useFile = (file) => load(() => uploaded(file));

function readAgain() {
  const { file } = offered;
  const reading = Object.fromEntries([...new FormData(form)].filter(([, value]) => value));
  const isOnShow = uploads.get(state.source?.origin.dataset)?.file === file;
  return load(() => uploaded(file, reading), isOnShow ? keptChoices : undefined);
}

async function pisaSource() {
  const blob = await (await api.send("static/examples/pisa.csv")).blob();
  return uploaded(new File([blob], PISA.name));
}

async function simulatedSource() {
  const { dataset_id: dataset } = await resultOf(await api.post("v1/simulate", SIMULATION));
  return sourceAt({ dataset });
}

const choose = (action) => attempt(action, byId("source-problem"));

const chooseFile = (file) => file && choose(() => useFile(file));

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
  byId("example-pisa").onclick = () =>
    choose(() => load(pisaSource, () => ({ input: PISA.input })));
  byId("example-simulation").onclick = () => choose(() => load(simulatedSource));
  onSubmit(form, () => attempt(readAgain));
  watch(["source"], () => {
    const step = byId("data-step");
    offer(uploads.get(state.source?.origin.dataset));
    byId("source-label").textContent = state.source?.name ?? "";
    if (step.contains(document.activeElement)) step.querySelector("summary").focus();
    step.open = !state.source;
  });
}
