/** From the choices to a request, and back. */

import { Problem } from "../api.js";
import { byId } from "../dom.js";
import { isBusy, run } from "../jobs.js";
import { attempt } from "../problems.js";
import { optionsOf } from "../sources.js";
import { BLANK, NO_KNOWLEDGE, state, update, withKeys } from "../state.js";
import { reveal } from "../terms.js";
import { inputOf } from "./input.js";
import { makesTests, methodNamed, peersOf, spelledOut } from "./method.js";
import { restricted } from "./rules.js";

/** Separating sets and correlations grow with the square of this. */
export const MOST_VARIABLES_WITH_EXTRAS = 500;
/** Past this, the check of the fit takes longer than the search, and waits to be asked for. */
const MOST_VARIABLES_WITH_FIT = 100;
/** What the page makes anew for each request. A webhook is for its own job's sender alone. */
const REBUILT = ["input", "method", "knowledge", "label", "include", "webhook", "job", "graph"];

/** The input and any knowledge: what every analysis of the data starts from. */
export function dataRequest() {
  if (!state.source) throw new Problem({ detail: "Choose data first." });
  if (state.variables.length < 2) throw new Problem({ detail: "Choose at least two variables." });
  const known = Object.entries(restricted(state.knowledge, state.variables)).filter(
    ([, items]) => items.length,
  );
  return {
    input: inputOf(state.source, state.input),
    ...(known.length && { knowledge: Object.fromEntries(known) }),
    ...(state.label && { label: state.label }),
  };
}

/** The chosen method on the data, with the extras that explain its graph. */
export function searchRequest(checks = ["fit"]) {
  const { length } = state.variables;
  const tests = makesTests(state.method) ? ["separating_sets", "colliders"] : [];
  const include = [
    ...(length <= MOST_VARIABLES_WITH_EXTRAS ? ["correlation", ...tests] : []),
    ...(length <= MOST_VARIABLES_WITH_FIT && state.source?.holds !== "statements" ? checks : []),
  ];
  return { ...dataRequest(), method: methodNamed(state.method), include };
}

/** Send the request that `build` makes, unless a field is invalid or such a job is running. */
export function launch(kind, build, alongside) {
  const fields =
    kind === "monte-carlo" ? [] : byId("setup").querySelectorAll("[data-bind]:invalid");
  const invalid = [...fields].find((field) => !field.closest("[hidden]"));
  if (invalid) {
    reveal(invalid);
    invalid.reportValidity();
  } else if (!isBusy(kind)) {
    update({ view: kind });
    byId("results").scrollIntoView();
    attempt(() => run(kind, build(), alongside));
  }
}

export const findGraph = () => launch("discover", searchRequest, { earlier: state.discover?.id });

/** The methods of a comparison become the setup's, if it can hold them: one of each. */
function methodChoices(methods, before) {
  const names = methods.map(({ name }) => name);
  const chosen = methods.map(({ name, ...options }) => [name, options]);
  return {
    method: names.includes(before.method) ? before.method : names[0],
    options: { ...before.options, ...Object.fromEntries(chosen) },
  };
}

/** The choices that would send this request again, given those `before` it is opened. */
export function choicesIn(kind, request, before) {
  const rest = withKeys(request, (key) => !REBUILT.includes(key) && request[key] !== null);
  const choices = {};
  if (request.input) {
    const method = request.method ?? (kind === "effects" ? "boss" : "pc");
    const methods = (kind === "compare" ? (request.methods ?? ["pc", "ges"]) : [method]).map(
      spelledOut,
    );
    Object.assign(choices, methodChoices(methods, before), {
      input: optionsOf(request.input),
      knowledge: { ...NO_KNOWLEDGE, ...request.knowledge },
      // A trial run must not become the newest job of a label that others watch.
      label: "",
      question: {},
    });
    if (kind === "compare") rest.methods = methods;
    if (String(rest.methods?.map(({ name }) => name)) === String(peersOf(choices.method)))
      delete rest.methods;
  }
  if (kind === "effects") return { ...choices, question: rest };
  if (kind === "monte-carlo") {
    rest.methods ??= ["pc", "ges"];
    rest.simulation = { ...BLANK.controls[kind].simulation, ...rest.simulation };
  }
  return {
    ...choices,
    controls: { ...before.controls, [kind]: { ...BLANK.controls[kind], ...rest } },
  };
}
