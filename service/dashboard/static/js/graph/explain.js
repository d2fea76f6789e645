/** Why an edge is there, why it points as it does, or why it is missing: in plain words. */

import * as api from "../api.js";
import { fill, html, listed, named, prose } from "../dom.js";
import { METHOD_NAMES, counted, fixed, pValue } from "../format.js";
import { reporting } from "../problems.js";
import { whyBarred } from "../setup/knowledge.js";
import { allowsHidden, makesTests } from "../setup/method.js";
import { barOn, hasRule } from "../setup/rules.js";
import { worded } from "../terms.js";
import { direction, part } from "./directions.js";
import { endsOf, lagText } from "./marks.js";
import { edgeBetween, joins, separationOf, separatorIn } from "./model.js";

const MOST_CONFLICTS = 5;
const OVERRULED = ["excluded_edge_supported", "edge_removed", "edge_dropped"];

export const edgeName = (edge) => [
  named(edge.source),
  ` ${endsOf(edge).sign} `,
  named(edge.target),
  lagText(edge),
];

const given = (names) => (names.length ? ["given ", listed(names)] : "with nothing held fixed");

const separatingSet = (names) =>
  prose`Separating set: ${names.length ? listed(names) : html("strong", {}, "empty")}.`;

/** Those on this edge: a triple's conflict concerns its two edges, and not its ends. */
const conflictsOn = ({ conflicts = [] }, a, b) =>
  conflicts.filter(({ variables: [first, middle, last] }) =>
    [first, last].some((end) => joins({ source: end, target: middle }, a, b)),
  );

const hasConflict = (found, a, b, wanted) =>
  conflictsOn(found, a, b).some(({ code }) => code === wanted);

function presence({ source, target, lag, p_value: p }, found, knowledge) {
  const { method } = found;
  const closest =
    p != null &&
    ` The closest test gave ${pValue(p)}, ${p < method.alpha ? "under" : "over"} the level of ${method.alpha}.`;
  const isRequired =
    hasRule(knowledge, { kind: "required", source, target }) ||
    hasConflict(found, source, target, "required_edge_unsupported");
  if (!lag && isRequired) return prose`Your knowledge requires it.${closest}`;
  const pair = [
    named(source),
    lag > 0 && `, ${counted(lag, "step")} earlier,`,
    " and ",
    named(target),
  ];
  if (p == null && found.warnings.some(({ code }) => code === "untested_edges"))
    return prose`The data are too thin to test whether ${pair} are independent. The edge stays for want of evidence against it.`;
  if (p >= method.alpha)
    return prose`It was kept although a test found ${pair} independent.${closest}`;
  if (makesTests(method.name))
    return prose`No set of other variables that ${METHOD_NAMES[method.name]} tried makes ${pair} look independent.${closest}`;
  return prose`${METHOD_NAMES[method.name]} keeps an edge when it improves the fit by more than its penalty. The other edges do not explain how ${pair} vary together.`;
}

function strength({ strength: r }) {
  return (
    r != null &&
    prose`Their partial correlation, given the direct causes of both, is ${html("strong", {}, fixed(r))}.`
  );
}

/** Every member of a class has the same separations, so any one of them can supply a set. */
function impliedSeparation({ graph, shifts }, a, b) {
  // A set might need a hidden cause, the past or the context, of which none is drawn.
  if (["pdag", "pag"].includes(graph.kind) || graph.lags || shifts) return null;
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

/** Where hidden causes are allowed, ruling out both arrows leaves room for an edge. */
function whyRuledOut(a, b, { method }, knowledge) {
  const bars = [barOn(knowledge, a, b), barOn(knowledge, b, a)];
  if (["within", "nonadjacent"].includes(bars[0])) return whyBarred(knowledge, a, b);
  return (
    !allowsHidden(method.name) &&
    bars.every(Boolean) && [whyBarred(knowledge, a, b), ", and ", whyBarred(knowledge, b, a)]
  );
}

function absence(a, b, found, knowledge) {
  const { method } = found;
  const why = whyRuledOut(a, b, found, knowledge);
  if (why) return prose`Your knowledge rules it out: ${why}.`;
  if (OVERRULED.some((code) => hasConflict(found, a, b, code)))
    return prose`Your knowledge leaves no room for it.`;
  const test = separationOf(found, a, b);
  if (test) {
    const p = test.p_value != null && ` (${pValue(test.p_value)})`;
    const isOverturned =
      method.colliders !== "sepset" &&
      found.colliders?.some(
        ({ x, middle, y }) => test.given.includes(middle) && joins({ source: x, target: y }, a, b),
      );
    return [
      prose`${named(a)} and ${named(b)} look independent ${given(test.given)}${p}, so ${METHOD_NAMES[method.name]} removed their edge.${p && " A weak link can go unseen in a small sample."}`,
      separatingSet(test.given),
      isOverturned &&
        prose`That is the first set that passed. The arrows around them rest on further tests, which favoured a set without their common neighbour.`,
    ];
  }
  const limit =
    method.max_parents != null &&
    `, or would pass the limit of ${counted(method.max_parents, "parent")}`;
  return [
    makesTests(method.name)
      ? prose`This result does not list the test that removed it.`
      : prose`In the best graph that ${METHOD_NAMES[method.name]} found, an edge here would not improve the fit enough to pay its penalty${limit}.`,
    impliedSeparation(found, a, b),
  ];
}

/** @param {object} found A Discovery, or a Stability. With a lag, `a` is the end in the past. */
export function explainPair(a, b, lag, found) {
  const knowledge = found.knowledge ?? {};
  const edge = edgeBetween(found.graph.edges, a, b, lag);
  if (lag && !edge) return prose`The search found no edge between them at this lag.`;
  const conflicts = lag ? [] : conflictsOn(found, a, b);
  const lagged = found.graph.edges.filter(
    (other) => other.lag && other !== edge && joins({ ...other, lag: 0 }, a, b),
  );
  const unlisted = conflicts.length - MOST_CONFLICTS;
  return [
    edge
      ? [
          part("Why it is there", presence(edge, found, knowledge), strength(edge)),
          direction(edge, found),
        ]
      : part(
          `Why there is no edge${found.graph.lags ? " within one step" : ""}`,
          absence(a, b, found, knowledge),
        ),
    conflicts.length > 0 &&
      part(
        "Conflicts",
        conflicts.slice(0, MOST_CONFLICTS).map((conflict) => html("p", {}, worded(conflict))),
        unlisted > 0 && prose`And ${unlisted} more.`,
      ),
    lagged.length > 0 &&
      part(
        "At other lags",
        lagged.map((other) => html("p", {}, edgeName(other))),
      ),
  ];
}
