/** The data behind a request: a stored data set, or an input that the request itself holds. */

import * as api from "./api.js";
import { withKeys } from "./state.js";

/**
 * @typedef {object} Source
 * @property {{dataset: string} | {job: string}} origin Where it can be fetched again.
 * @property {object} base The part of an `input` that is data, and no option.
 * @property {string} name
 * @property {"rows" | "matrix" | "statements"} holds
 * @property {{name: string, type: string}[]} columns
 * @property {object} [dataset] As `GET /v1/datasets/{id}` gives it.
 * @property {object} [truth] The DAG behind a simulation.
 */

const MATRIX = { holds: "matrix", data: ["variables", "matrix"], names: (it) => it.variables };
const INPUTS = {
  dataset: { data: ["id"] },
  table: { holds: "rows", data: ["columns", "rows"], names: (it) => it.columns },
  correlation: MATRIX,
  covariance: MATRIX,
  independences: {
    holds: "statements",
    data: ["variables", "statements", "max_given"],
    names: (it) => it.variables,
  },
  dag: {
    holds: "statements",
    data: ["graph", "hidden"],
    names: ({ graph, hidden = [] }) => graph.nodes.filter((name) => !hidden.includes(name)),
  },
};

const isData = (input, key) => key === "type" || INPUTS[input.type].data.includes(key);

/** A request may spell out a default as null. */
export const optionsOf = (input) =>
  withKeys(input, (key) => !isData(input, key) && input[key] !== null);

/** @returns {Promise<Source>} */
export async function datasetSource(dataset) {
  const { id, name, columns, parsed_as: parsed } = dataset;
  // A simulation's data set has the id of its job.
  const simulation = parsed ? null : await api.unlessGone(api.get(api.jobPath(id)));
  return {
    origin: { dataset: id },
    base: { type: "dataset", id },
    name: name ?? (parsed ? "uploaded data" : "Simulation"),
    holds: parsed?.content === "matrix" ? "matrix" : "rows",
    columns,
    dataset,
    truth: simulation?.result?.truth,
  };
}

/** @returns {Promise<Source | null>} Null if there is no input, or its data set has gone. */
export async function sourceOf(input, job) {
  if (!input) return null;
  if (input.type === "dataset") return sourceAt({ dataset: input.id });
  const { holds, names } = INPUTS[input.type];
  return {
    origin: { job },
    base: withKeys(input, (key) => isData(input, key)),
    name: `the request’s ${holds}`,
    holds,
    columns: names(input).map((name) => ({ name, type: "automatic" })),
  };
}

/** @returns {Promise<Source | null>} */
export async function sourceAt({ dataset: id, job } = {}) {
  if (job) return sourceOf((await api.requestOf(job))?.input, job);
  const dataset = id && (await api.unlessGone(api.get(api.datasetPath(id))));
  return dataset ? datasetSource(dataset) : null;
}

export const isSameSource = (a, b) =>
  Boolean(a && b) && JSON.stringify(a.origin) === JSON.stringify(b.origin);
