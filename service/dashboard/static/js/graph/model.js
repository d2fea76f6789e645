/** Questions about a graph as the API gives it. */

import { isArrow } from "./marks.js";

/**
 * @typedef {{source: string, target: string, type: string, lag?: number}} Edge
 * @typedef {{nodes: string[], edges: Edge[]}} Graph
 */

/** The same for both orders of a pair, unless one end lies in the past. */
export const pairKey = ({ source, target, lag }) =>
  JSON.stringify(lag ? [source, target, lag] : [source, target].sort());

export const byPair = (edges) => new Map(edges.map((edge) => [pairKey(edge), edge]));

/** With a lag, `a` is the end in the past. */
export const joins = ({ source, target, lag: own }, a, b, lag = 0) =>
  (own ?? 0) === lag && ((source === a && target === b) || (!lag && source === b && target === a));

export const edgeBetween = (edges, a, b, lag) => edges.find((edge) => joins(edge, a, b, lag));

/** The test that removed an edge, if the result lists it. */
export const separationOf = ({ separating_sets: sets }, a, b) =>
  sets?.find(({ x, y }) => joins({ source: x, target: y }, a, b));

export const edgesAt = (edges, name) =>
  edges.filter(({ source, target }) => source === name || target === name);

export const parentsOf = (edges, name) =>
  edges.filter((edge) => edge.target === name && isArrow(edge)).map(({ source }) => source);

/** A variable, and those within some steps of it. */
export function neighbourhood(edges, name, steps) {
  const reached = new Set([name]);
  for (let step = 0; step < steps; step++) {
    const touching = edges.filter(
      ({ source, target }) => reached.has(source) || reached.has(target),
    );
    for (const { source, target } of touching) reached.add(source).add(target);
  }
  return reached;
}

/** A variable counts as its own ancestor. */
function ancestorsOf(edges, name) {
  const found = new Set([name]);
  for (const member of found) parentsOf(edges, member).forEach((parent) => found.add(parent));
  return found;
}

/** A set that d-separates two variables that a DAG does not join. */
export function separatorIn(dag, a, b) {
  const [aboveA, aboveB] = [a, b].map((name) => ancestorsOf(dag.edges, name));
  if (![...aboveA].some((name) => aboveB.has(name))) return [];
  // Parents separate a variable from all but its descendants.
  const sets = [
    !aboveB.has(a) && parentsOf(dag.edges, a),
    !aboveA.has(b) && parentsOf(dag.edges, b),
  ];
  return sets.filter(Boolean).sort((x, y) => x.length - y.length)[0];
}
