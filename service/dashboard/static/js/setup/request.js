/** From the setup to a request, and back. */

import { Problem } from "../api.js";
import { byId } from "../dom.js";
import { run } from "../jobs.js";
import { attempt, reveal } from "../problems.js";
import { NO_KNOWLEDGE, state, update } from "../state.js";
import { readInput, restoreInput } from "./columns.js";
import { chooseMethod, readMethod, restoreOptions } from "./method.js";
import { restricted } from "./rules.js";

/** Separating sets and correlations grow with the square of this. */
export const MOST_VARIABLES_WITH_EXTRAS = 500;

/** The input and any knowledge: what every analysis of the data starts from. */
export function dataRequest() {
  if (!state.source) throw new Problem({ detail: "Choose data first." });
  if (state.variables.length < 2) throw new Problem({ detail: "Choose at least two variables." });
  const known = Object.entries(restricted(state.knowledge, state.variables)).filter(
    ([, items]) => items.length,
  );
  return { input: readInput(), ...(known.length && { knowledge: Object.fromEntries(known) }) };
}

/** The chosen method on the data, with the extras that explain its graph. */
export function searchRequest() {
  const method = readMethod();
  const extras = method.name === "pc" ? ["correlation", "separating_sets"] : ["correlation"];
  return {
    ...dataRequest(),
    method,
    include: state.variables.length <= MOST_VARIABLES_WITH_EXTRAS ? extras : [],
  };
}

/** The values of a tab's form, nested as the names of its fields say. */
export function readForm(form) {
  const values = {};
  for (const { name, type, value } of form.querySelectorAll("[name]")) {
    const [key, group] = name.split(".").reverse();
    (group ? (values[group] ??= {}) : values)[key] = type === "number" ? Number(value) : value;
  }
  return values;
}

/** Send the request that `build` makes, unless a field is invalid or such a job is running. */
export function launch(kind, build, basisId) {
  const scope =
    kind === "monte-carlo" ? "#method-form" : "#method-form, #variables-form:not([hidden] *)";
  const invalid = document.querySelector(`:is(${scope}) :is(input, select):invalid`);
  if (invalid) {
    reveal(invalid);
    invalid.reportValidity();
  } else if (!state.running[kind]) {
    update({ view: kind });
    byId("results").scrollIntoView();
    attempt(() => run(kind, build(), basisId));
  }
}

export const findGraph = () => launch("discover", searchRequest, state.discover?.id);

export function restoreRequest(kind, request) {
  for (const field of byId(kind).querySelectorAll(".controls [name]")) {
    field.value = field.name.split(".").reduce((value, key) => value[key], request);
  }
  (request.methods ?? [request.method]).forEach(restoreOptions);
  if (request.method) chooseMethod(request.method.name);
  if (request.input && state.source) {
    restoreInput(request.input);
    update({ knowledge: { ...NO_KNOWLEDGE, ...request.knowledge } });
  }
}
