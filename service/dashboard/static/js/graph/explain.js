/** Why an edge is there, why it points as it does, or why it is missing: in plain words. */

import * as api from "../api.js";
import { fill, hint, html, listed, named, prose, worded } from "../dom.js";
import { METHOD_NAMES, counted, fixed, pValue } from "../format.js";
import { reporting } from "../problems.js";
import { barOn, hasRule, tierOf } from "../setup/rules.js";
import { endsOf, isArrow } from "./marks.js";
import { edgeBetween, joins, parentsOf, separatorIn } from "./model.js";

const MOST_CONFLICTS = 5;

const arrow = (...names) => names.map((name, index) => [index > 0 && " → ", named(name)]);

export const edgeName = ({ source, target, type }) => [
  named(source),
  ` ${endsOf({ type }).sign} `,
  named(target),
];

const given = (names) => (names.length ? ["given ", listed(names)] : "with nothing held fixed");

const part = (title, ...content) => [html("h4", {}, title), content];

const separatingSet = (names) =>
  prose`Separating set: ${names.length ? listed(names) : html("strong", {}, "empty")}.`;

/** Those on this edge: a triple's conflict concerns its two edges, and not its ends. */
const conflictsOn = ({ conflicts = [] }, a, b) =>
  conflicts.filter(({ variables: [first, middle, last] }) =>
    [first, last].some((end) => joins({ source: end, target: middle }, a, b)),
  );

const hasConflict = (found, a, b, wanted) =>
  conflictsOn(found, a, b).some(({ code }) => code === wanted);

function presence({ source, target, p_value: p }, found, knowledge) {
  const { method } = found;
  const isRequired =
    hasRule(knowledge, { kind: "required", source, target }) ||
    hasConflict(found, source, target, "required_edge_unsupported");
  const closest =
    p != null &&
    ` The closest test gave ${pValue(p)}, ${p < method.alpha ? "under" : "over"} the level of ${method.alpha}.`;
  if (isRequired || p >= method.alpha) return prose`Your knowledge requires it.${closest}`;
  if (method.name === "pc")
    return prose`No set of other variables that PC tried makes ${named(source)} and ${named(target)} look independent.${closest}`;
  return prose`${METHOD_NAMES[method.name]} keeps an edge when it improves the fit by more than its penalty. The other edges do not explain how ${named(source)} and ${named(target)} vary together.`;
}

function strength({ strength: r }) {
  return (
    r != null &&
    prose`Their partial correlation, given the direct causes of both, is ${html("strong", {}, fixed(r))}.`
  );
}

/** The parents of `child` that are not joined to `other`. */
const parentsApartFrom = (edges, child, other) =>
  parentsOf(edges, child).filter((name) => name !== other && !edgeBetween(edges, name, other));

/** One phrase for each kind of knowledge that can rule out an arrow. */
const BARS = {
  tiers: (source, target, knowledge) => [
    named(source),
    ` is in tier ${tierOf(knowledge, source) + 1}, after `,
    named(target),
    ` in tier ${tierOf(knowledge, target) + 1}`,
  ],
  within: (source, _, knowledge) => `tier ${tierOf(knowledge, source) + 1} has no edges within it`,
  required: (source, target) => ["you required ", arrow(target, source)],
  forbidden: (source, target) => ["you forbade ", arrow(source, target)],
  nonadjacent: () => "you forbade any edge between them",
};

const whyBarred = (knowledge, source, target) =>
  BARS[barOn(knowledge, source, target)]?.(source, target, knowledge);

/** One explanation for each `reason` of a directed edge. */
const DIRECTIONS = {
  collider({ source, target }, found) {
    const forced = conflictsOn(found, source, target).filter(
      ({ code, variables }) => code === "collider_forced" && variables[1] === target,
    );
    const partners = parentsApartFrom(found.graph.edges, target, source).filter(
      (name) => !forced.some(({ variables }) => variables.includes(name)),
    );
    const isTested = found.method.name === "pc";
    // A bootstrap lists no conflicts, so it cannot say which of several colliders the tests showed.
    if (!partners.length || (isTested && partners.length > 1 && !found.conflicts)) {
      return prose`The tests showed a collider: two causes that are not joined, ${named(source)} and another, with ${named(target)} as their common effect.`;
    }
    const evidence = isTested
      ? ["the tests separate them better when ", named(target), " is not held fixed"]
      : "the search scored the graph best with both arrows pointing in";
    return prose`It is part of a collider, ${arrow(source, target)} ← ${named(partners[0])}. The two ends are not joined, and ${evidence}. That is the mark of a common effect.`;
  },
  propagated({ source, target }, { graph: { edges } }) {
    const [before] = parentsApartFrom(edges, source, target);
    if (before) {
      return prose`It follows from ${arrow(before, source)}. The opposite arrow would make a collider at ${named(source)}, which the search did not accept.`;
    }
    const middle = parentsOf(edges, target).find((name) => parentsOf(edges, name).includes(source));
    return middle
      ? prose`It follows from ${arrow(source, middle, target)}. The opposite arrow would close a cycle.`
      : prose`It follows from the arrows around it. The opposite arrow would force a cycle, or a collider that the search did not accept.`;
  },
  knowledge({ source, target }, _, knowledge) {
    const why = whyBarred(knowledge, target, source);
    return prose`Your knowledge rules out the opposite arrow${why && [": ", why]}. The data had no say in this direction.`;
  },
  consistency: ({ target }) =>
    prose`It makes a collider at ${named(target)} that the tests did not show. It was put there so that the other edges, and any knowledge, fit one graph with no cycle. Trust this direction less than the others.`,
};

function direction(edge, found, knowledge) {
  if (isArrow(edge))
    return part("Why it points this way", DIRECTIONS[edge.reason](edge, found, knowledge));
  return part(
    "Why it has no arrow",
    prose`The data do not settle whether ${arrow(edge.source, edge.target)} or ${arrow(edge.target, edge.source)}. The direction is unknown; this does not mean a hidden cause. Knowledge, such as which came first, can settle it.`,
  );
}

/** Every member of a class has the same separations, so any one of them can supply a set. */
function impliedSeparation(graph, a, b) {
  if (graph.kind === "pdag") return null;
  const slot = html("div", { class: "stack" });
  reporting(async () => {
    const { dags } = await api.post("v1/graphs/members", { graph, limit: 1 });
    const names = separatorIn(dags[0], a, b);
    fill(
      slot,
      prose`The graph implies that they are independent ${given(names)}. That is read off the graph, and is no test's result.`,
      separatingSet(names),
    );
  }, slot);
  return slot;
}

function absence(a, b, found, knowledge) {
  const { graph, method, separating_sets: sets } = found;
  const bars = [barOn(knowledge, a, b), barOn(knowledge, b, a)];
  if (bars.every(Boolean)) {
    return prose`Your knowledge rules it out: ${whyBarred(knowledge, a, b)}${!["within", "nonadjacent"].includes(bars[0]) && [", and ", whyBarred(knowledge, b, a)]}.`;
  }
  if (
    hasConflict(found, a, b, "excluded_edge_supported") ||
    hasConflict(found, a, b, "edge_removed")
  )
    return prose`Your knowledge leaves no room for it.`;
  const test = sets?.find(({ x, y }) => joins({ source: x, target: y }, a, b));
  if (test) {
    const p = test.p_value != null && ` (${pValue(test.p_value)})`;
    return [
      prose`${named(a)} and ${named(b)} look independent ${given(test.given)}${p}, so PC removed their edge.${p && " A weak link can go unseen in a small sample."}`,
      separatingSet(test.given),
    ];
  }
  const limit =
    method.max_parents != null &&
    `, or would pass the limit of ${counted(method.max_parents, "parent")}`;
  return [
    method.name === "pc"
      ? prose`This result does not list the test that removed it.`
      : prose`In the best graph that ${METHOD_NAMES[method.name]} found, an edge here would not improve the fit enough to pay its penalty${limit}.`,
    impliedSeparation(graph, a, b),
  ];
}

/**
 * @param {object} found A Discovery, or a Stability.
 * @param {object} [request] What the search was told, if that is known.
 */
export function explainPair(a, b, found, request) {
  const knowledge = request?.knowledge ?? {};
  const edge = edgeBetween(found.graph.edges, a, b);
  const conflicts = conflictsOn(found, a, b);
  const unlisted = conflicts.length - MOST_CONFLICTS;
  return [
    edge
      ? [
          part("Why it is there", presence(edge, found, knowledge), strength(edge)),
          direction(edge, found, knowledge),
        ]
      : part("Why there is no edge", absence(a, b, found, knowledge)),
    conflicts.length > 0 &&
      part(
        "Conflicts",
        conflicts.slice(0, MOST_CONFLICTS).map((conflict) => html("p", {}, worded(conflict))),
        unlisted > 0 && prose`And ${unlisted} more.`,
      ),
    !request &&
      hint(
        "This job was sent from elsewhere. Knowledge that is not known here may have settled this pair.",
      ),
  ];
}
