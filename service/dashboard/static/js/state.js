/** What the parts of the page share. A value is replaced through `update`, never changed in place. */

/**
 * @typedef {object} Analysis A job that succeeded, as the service stores it.
 * @property {string} id
 * @property {string} kind
 * @property {object} result
 * @property {object | null} request Null only for a job that release 0.1.0 ran.
 * @property {string | null} label
 * @property {import("./sources.js").Source | null} source Null if its data have gone.
 */

export const NO_KNOWLEDGE = {
  tiers: [],
  forbid_within_tiers: [],
  required: [],
  forbidden: [],
  nonadjacent: [],
};

/** The choices that hold for one data set, as they are before any is made. */
export const NO_CHOICES = {
  /** The options of a request's `input`. */
  input: {},
  /** Each method's options, by its name. */
  options: {},
  knowledge: NO_KNOWLEDGE,
  label: "",
  /** Names to show in place of the variables' own. */
  labels: {},
  /** An effect's request, less its job. */
  question: {},
};

/** All that a person has chosen. With the source, it is what the browser's history keeps. */
export const BLANK = {
  ...NO_CHOICES,
  method: "boss",
  /** The rest of each tab's request. */
  controls: {
    bootstrap: { resamples: 200, threshold: 0.5 },
    "monte-carlo": {
      simulation: { n_variables: 8, n: 2000, edge_probability: 0.35 },
      replications: 100,
    },
  },
  /** @type {Record<string, string>} The id of the job in each of the SLOTS. */
  jobs: {},
  /** The open tab. */
  view: "discover",
};

/** A kind of job, or `earlier`: the search that the graph is compared with. */
export const SLOTS = [
  "discover",
  "earlier",
  "effects",
  "check",
  "compare",
  "bootstrap",
  "monte-carlo",
];

export const state = {
  ...BLANK,
  /** @type {import("./sources.js").Source | null} */
  source: null,
  /** @type {string[]} The variables that `source` and `input` amount to. */
  variables: [],
  /** @type {Record<string, object>} The unfinished jobs that are being followed, by id. */
  running: {},
  // The Analysis on show in each slot.
  ...Object.fromEntries(SLOTS.map((slot) => [slot, null])),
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

/** A key may be a column's name, and so `constructor` or `__proto__`. */
export const own = (object, key) =>
  object && Object.hasOwn(object, key) ? object[key] : undefined;

/** A copy with another value at a path. `undefined` removes it. */
export function withValue(object, [key, ...rest], value) {
  const next = rest.length ? withValue(own(object, key), rest, value) : value;
  const copy = { ...object, [key]: next };
  if (next === undefined) delete copy[key];
  return copy;
}

/** Change one value deep in the state. */
export const setAt = ([key, ...rest], value) =>
  update({ [key]: rest.length ? withValue(state[key], rest, value) : value });

/** A copy with only the keys that pass a test. */
export const withKeys = (object, test) =>
  Object.fromEntries(Object.entries(object ?? {}).filter(([key]) => test(key)));
