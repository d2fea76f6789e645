/** Questions about a graph as the API gives it. */

import { isArrow, isLine } from "./marks.js";

/**
 * @typedef {{source: string, target: string, type: "directed" | "undirected"}} Edge
 * @typedef {{nodes: string[], edges: Edge[]}} Graph
 */

/** The same for both orders of a pair. */
export const pairKey = ({ source, target }) => JSON.stringify([source, target].sort());

export const byPair = (edges) => new Map(edges.map((edge) => [pairKey(edge), edge]));

export const joins = ({ source, target }, a, b) =>
  (source === a && target === b) || (source === b && target === a);

export const edgeBetween = (edges, a, b) => edges.find((edge) => joins(edge, a, b));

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

/** The variables that lie inside some chain of arrows from one variable to another. */
export function mediatorsOf(edges, from, to) {
  const below = ancestorsOf(
    edges.map(({ source, target, type }) => ({ source: target, target: source, type })),
    from,
  );
  return [...ancestorsOf(edges, to)].filter(
    (name) => below.has(name) && name !== from && name !== to,
  );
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

const markOf = (edge) => (isLine(edge) ? null : `${edge.type} ${edge.source}`);

/** @returns {(Edge & {change: "added" | "turned" | "removed"})[]} */
export function changesBetween(earlier, later) {
  const [before, after] = [byPair(earlier.edges), byPair(later.edges)];
  const nodes = new Set(later.nodes);
  const changes = [];
  for (const [key, edge] of after) {
    if (!before.has(key)) changes.push({ ...edge, change: "added" });
    else if (markOf(before.get(key)) !== markOf(edge)) changes.push({ ...edge, change: "turned" });
  }
  for (const [key, edge] of before) {
    if (!after.has(key) && nodes.has(edge.source) && nodes.has(edge.target))
      changes.push({ ...edge, change: "removed" });
  }
  return changes;
}
