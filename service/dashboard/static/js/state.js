/** What the parts of the page share. A value is replaced through `update`, never changed in place. */

/**
 * @typedef {object} Source The data in the setup.
 * @property {string} label
 * @property {object} dataset As `GET /v1/datasets/{id}` gives it.
 * @property {number} [sampleSize] For an example that is a matrix.
 * @property {string} [about] What an example's variables are.
 * @property {object} [truth] The DAG behind a simulation.
 * @property {string} [simulationId] The job that made a simulation.
 *
 * @typedef {object} Analysis A job that succeeded, and what this browser knows of it.
 * @property {string} id
 * @property {string} kind
 * @property {object} result
 * @property {object} [request] Unknown for a job that was sent from elsewhere.
 * @property {string} [label] The data's name.
 * @property {string} [basisId] The search that it follows: a rerun's earlier one, or an effect's.
 * @property {object} [earlier] The graph before a rerun.
 */

export const NO_KNOWLEDGE = {
  tiers: [],
  forbid_within_tiers: [],
  required: [],
  forbidden: [],
  nonadjacent: [],
};

export const state = {
  /** @type {Source | null} */
  source: null,
  /** @type {string[]} The variables chosen for the next run. */
  variables: [],
  knowledge: NO_KNOWLEDGE,
  /** The open tab. */
  view: "discover",
  /** @type {Record<string, object>} The unfinished jobs that are being followed, by kind. */
  running: {},
  // The Analysis on show for each kind of job.
  discover: null,
  compare: null,
  bootstrap: null,
  effects: null,
  "monte-carlo": null,
};

const watchers = [];

/** Call `react` whenever one of these keys changes, and by default once now. */
export function watch(keys, react, { now = true } = {}) {
  watchers.push({ keys, react });
  if (now) react();
}

/** @param {Partial<typeof state>} changes */
export function update(changes) {
  const changed = Object.keys(changes).filter((key) => changes[key] !== state[key]);
  Object.assign(state, changes);
  for (const { keys, react } of watchers) {
    if (keys.some((key) => changed.includes(key))) react();
  }
}
