/** What an input's options amount to. Nothing here touches the page. */

import { withKeys } from "../state.js";

export const TYPES = ["continuous", "ordinal", "categorical"];
const SINGLE_ROLES = ["weights", "clusters", "strata", "counts", "imputation", "context"];

/** @returns {Map<string, string>} The columns that the options use up, each with its role. */
export function rolesOf(input) {
  const roles = [
    ...SINGLE_ROLES.map((role) => [input[role], role]),
    [input.time?.column, "time"],
    [input.time?.series, "series"],
    ...(input.replicate_weights?.columns ?? []).map((name) => [name, "replicate"]),
    ...Object.values(input.plausible_values ?? {})
      .flat()
      .map((name) => [name, "plausible value"]),
  ];
  return new Map(roles.filter(([name]) => name));
}

const isTakenUnasked = ({ type, problem }) => !problem && !["identifier", "date"].includes(type);

/** The columns that are ticked, whether or not they have a role. */
export function tickedIn({ columns }, { variables, exclude = [] }) {
  const names = variables ?? columns.filter(isTakenUnasked).map(({ name }) => name);
  const excluded = new Set(exclude);
  return new Set(names.filter((name) => !excluded.has(name)));
}

/** Leaving columns out keeps the service's own care of the rest, such as for indicator columns. */
export function withTicked(source, input, ticked) {
  const rest = withKeys(input, (key) => key !== "variables" && key !== "exclude");
  const usual = tickedIn(source, {});
  if (source.holds !== "rows" || [...ticked].some((name) => !usual.has(name))) {
    const names = source.columns.map(({ name }) => name);
    return { ...rest, variables: names.filter((name) => ticked.has(name)) };
  }
  const exclude = [...usual].filter((name) => !ticked.has(name));
  return exclude.length ? { ...rest, exclude } : rest;
}

export function variablesOf(source, input) {
  const roles = rolesOf(input);
  const columns = new Set(source.columns.map(({ name }) => name));
  const ticked = [...tickedIn(source, input)].filter(
    (name) => columns.has(name) && !roles.has(name),
  );
  return [...ticked, ...Object.keys(input.plausible_values ?? {})];
}

/** The `input` of a request. */
export function inputOf(source, options) {
  const [variables, roles] = [variablesOf(source, options), rolesOf(options)];
  const input = { ...source.base, ...options };
  if (options.variables) input.variables = variables;
  if (options.exclude) input.exclude = options.exclude.filter((name) => !roles.has(name));
  if (options.types) input.types = withKeys(options.types, (name) => variables.includes(name));
  if (!options.context) delete input.interventions;
  if (options.n) delete input.n_eff;
  if (input.matrix) {
    const places = variables.map((name) => source.base.variables.indexOf(name));
    input.matrix = places.map((row) => places.map((column) => source.base.matrix[row][column]));
  }
  return input;
}

/** The options that still apply once the same file is read in another way. */
export function carriedOver(input, { columns, holds }) {
  const names = new Set(columns.map(({ name }) => name));
  const has = (name) => names.has(name);
  const applies = (key) =>
    holds === "matrix"
      ? ["n", "n_eff", "variables"].includes(key)
      : !["n", "n_eff"].includes(key) && [...rolesOf({ [key]: input[key] }).keys()].every(has);
  const kept = withKeys(input, applies);
  for (const key of ["types", "missing_values"])
    if (kept[key]) kept[key] = withKeys(kept[key], has);
  if (kept.exclude) kept.exclude = kept.exclude.filter(has);
  if (!kept.variables?.some(has)) delete kept.variables;
  return kept;
}
