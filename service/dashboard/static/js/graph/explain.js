/** Why an edge is there, why it points as it does, or why it is missing: in plain words. */

import * as api from "../api.js";
import { fill, html, listed, named, prose } from "../dom.js";
import { METHOD_NAMES, fixed, pValue } from "../format.js";
import { reporting } from "../problems.js";
import { barsArrow, hasRule } from "../setup/rules.js";
import { edgeBetween, parentsOf, separatorIn } from "./model.js";

const arrow = (...names) => names.map((name, index) => [index > 0 && " → ", named(name)]);

export const edgeName = ({ source, target, type }) => [named(source), type === "directed" ? " → " : " – ", named(target)];

const given = (names) => (names.length ? ["given ", listed(names)] : "with nothing held fixed");

const part = (title, ...content) => [html("h4", {}, title), content];

function presence(edge, { method }, knowledge) {
  const { source, target, p_value: p } = edge;
  if (hasRule(knowledge, { kind: "required", source, target })) return prose`You required this edge.`;
  if (method.name !== "pc") {
    return prose`${METHOD_NAMES[method.name]} keeps an edge when it improves the fit by more than its penalty. The other edges do not explain how ${named(source)} and ${named(target)} vary together.`;
  }
  if (p >= method.alpha) return prose`A test would have removed it (${pValue(p)}), but knowledge keeps it.`;
  const closest = p != null && ` The closest test gave ${pValue(p)}, under the level of ${method.alpha}.`;
  return prose`PC found no set of other variables that makes ${named(source)} and ${named(target)} independent.${closest}`;
}

function strength({ strength: r }) {
  return r != null && prose`Their partial correlation, given the direct causes of both, is ${html("strong", {}, fixed(r))}.`;
}

/** The parents of `child` that are not joined to `other`. */
const parentsApartFrom = (edges, child, other) => parentsOf(edges, child).filter((name) => name !== other && !edgeBetween(edges, name, other));

/** One explanation for each `reason` of a directed edge. */
const DIRECTIONS = {
  collider({ source, target }, edges) {
    const partners = parentsApartFrom(edges, target, source);
    if (partners.length !== 1) {
      return prose`It is part of a collider. ${named(source)} is not joined to other causes of ${named(target)} (${listed(partners)}), and is better separated from at least one of them when ${named(target)} is not held fixed. That happens when both arrows point into ${named(target)}.`;
    }
    return prose`It is part of a collider, ${arrow(source, target)} ← ${named(partners[0])}. The two ends are not joined, and holding ${named(target)} fixed makes them look related. No other directions give that pattern.`;
  },
  propagated({ source, target }, edges) {
    const [before] = parentsApartFrom(edges, source, target);
    if (before) {
      return prose`It follows from ${arrow(before, source)}. The opposite arrow would make a collider at ${named(source)}, which the search did not find.`;
    }
    const middle = parentsOf(edges, target).find((name) => parentsOf(edges, name).includes(source));
    return middle
      ? prose`It follows from ${arrow(source, middle, target)}. The opposite arrow would close a cycle.`
      : prose`It follows from the arrows around it. The opposite arrow would force a cycle, or a collider that the search did not find.`;
  },
  knowledge: ({ source, target }) => prose`Your knowledge rules out ${arrow(target, source)}. The direction comes from you, not from the data.`,
  consistency: ({ target }) => prose`The tests did not show a collider at ${named(target)}, but without one these edges could not all be directed free of cycles. Trust this direction less than the others.`,
};

function direction(edge, { graph }) {
  if (edge.type === "directed") return part("Why it points this way", DIRECTIONS[edge.reason](edge, graph.edges));
  return part("Why it has no arrow",
    prose`The data do not settle whether ${arrow(edge.source, edge.target)} or ${arrow(edge.target, edge.source)}. The direction is unknown; this does not mean a hidden cause. Knowledge, such as which came first, can settle it.`);
}

/** Every member of a class has the same separations, so any one of them can supply a set. */
function impliedSeparation(graph, a, b) {
  const paragraph = html("p");
  if (graph.kind === "pdag") return null;
  reporting(async () => {
    const { dags } = await api.post("v1/graphs/members", { graph, limit: 1 });
    fill(paragraph, "The graph implies that they are independent ", given(separatorIn(dags[0], a, b)), ". That set is read off the graph, and was not tested.");
  });
  return paragraph;
}

function absence(a, b, { graph, method, separating_sets: sets }, knowledge) {
  const found = sets?.find(({ x, y }) => (x === a && y === b) || (x === b && y === a));
  if (found) {
    const test = found.p_value != null && ` (${pValue(found.p_value)})`;
    return [
      prose`PC could not tell ${named(a)} and ${named(b)} from independent ${given(found.given)}${test}, so it removed their edge. A weak link can go unseen in a small sample.`,
      prose`Separating set: ${html("strong", {}, found.given.length ? listed(found.given) : "empty")}.`,
    ];
  }
  if (barsArrow(knowledge, a, b) && barsArrow(knowledge, b, a)) return prose`Your knowledge rules out an edge between them.`;
  return [
    method.name === "pc"
      ? prose`This result lists no separating set for the pair.`
      : prose`${METHOD_NAMES[method.name]} found that an edge here would not improve the fit by enough to pay its penalty. It tests no separating sets; PC does.`,
    impliedSeparation(graph, a, b),
  ];
}

/**
 * @param {object} found A Discovery, or a Stability.
 * @param {object} [knowledge] What the search was told, if that is known.
 */
export function explainPair(a, b, found, knowledge = {}) {
  const edge = edgeBetween(found.graph.edges, a, b);
  const conflicts = (found.conflicts ?? []).filter(({ variables }) => variables.includes(a) && variables.includes(b));
  return [
    edge
      ? [part("Why it is there", presence(edge, found, knowledge), strength(edge)), direction(edge, found)]
      : part("Why there is no edge", absence(a, b, found, knowledge)),
    conflicts.length > 0 && part("Conflicts", conflicts.slice(0, 5).map(({ message }) => html("p", {}, message))),
  ];
}
