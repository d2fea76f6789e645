/** Why an edge has its marks, from the reasons and the tests that the result gives. */

import { html, listed, named, prose } from "../dom.js";
import { counted, pValue } from "../format.js";
import { whyBarred } from "../setup/knowledge.js";
import { makesTests } from "../setup/method.js";
import { endsOf, isLine } from "./marks.js";
import { edgeBetween, parentsOf, separationOf } from "./model.js";

export const part = (title, ...content) => [html("h4", {}, title), content];

const arrow = (...names) => names.map((name, index) => [index > 0 && " → ", named(name)]);

/** The parents of `child` that are not joined to `other`. */
const parentsApartFrom = (edges, child, other) =>
  parentsOf(edges, child).filter((name) => name !== other && !edgeBetween(edges, name, other));

function verdict({ x, middle, y, p_without: without, p_with: including, ...counts }, found) {
  const held = named(middle);
  if (found.method.colliders === "max_p" && without !== null) {
    const other =
      including === null
        ? "no test with it was needed"
        : `the best test with it gave ${pValue(including)}`;
    return [
      "The best test of their independence without ",
      held,
      ` gave ${pValue(without)}, and ${other}.`,
    ];
  }
  if (counts.sets_without !== null) {
    return [
      `${counted(counts.sets_without, "test")} without `,
      held,
      ` separated them, and ${counts.sets_with} with it.`,
    ];
  }
  const set = found.method.colliders === "sepset" && separationOf(found, x, y)?.given;
  return set
    ? [
        "The set that separated them (",
        set.length ? listed(set) : "empty",
        ") leaves out ",
        held,
        ".",
      ]
    : ["The tests, taken together, separate them without ", held, "."];
}

function collider({ source, target }, found) {
  const { graph, method, colliders } = found;
  const story = (other, evidence) =>
    prose`It is part of a collider, ${arrow(source, target)} ← ${named(other)}. The two ends are not joined. ${evidence} That is the mark of a common effect.`;
  const otherEnd = ({ x, y }) => (x === source ? y : x);
  const pointsIn = (name) =>
    graph.edges.some(
      (edge) =>
        endsOf(edge)[edge.source === name ? "target" : "source"] === "head" &&
        edgeBetween([edge], name, target),
    );
  const test = colliders?.find(
    (each) =>
      each.middle === target && [each.x, each.y].includes(source) && pointsIn(otherEnd(each)),
  );
  if (test) return story(otherEnd(test), verdict(test, found));
  const [partner] =
    makesTests(method.name) || graph.kind === "pag"
      ? []
      : parentsApartFrom(graph.edges, target, source);
  if (partner)
    return story(partner, "The search scored the graph best with both arrows pointing in.");
  return prose`The search found a collider: ${named(target)} is a common effect of ${named(source)} and of another variable that is not joined to it.`;
}

function propagated({ source, target }, { graph: { edges, kind } }) {
  const [before] = kind === "pag" ? [] : parentsApartFrom(edges, source, target);
  if (before) {
    return prose`It follows from ${arrow(before, source)}. The opposite arrow would make a collider at ${named(source)}, which the search did not accept.`;
  }
  return prose`It follows from the marks around it. Any other would force a cycle, or a collider that the search did not accept.`;
}

/** One explanation for each reason of a mark at the edge's target. */
const REASONS = {
  collider,
  propagated,
  knowledge({ source, target }, { knowledge, graph }) {
    const why = knowledge && whyBarred(knowledge, target, source);
    const what = graph.kind === "pag" ? "settles it" : "rules out the opposite arrow";
    return prose`Your knowledge ${what}${why && [": ", why]}. The data had no say in this.`;
  },
  consistency: ({ target }) =>
    prose`It makes a collider at ${named(target)} that the tests did not show. It was put there so that the other edges, and any knowledge, fit one graph with no cycle. Trust this direction less than the others.`,
  time: () => prose`Its source comes earlier in time, and a cause cannot follow its effect.`,
  intervention: () =>
    prose`The differences between your contexts, or an intervention in one of them, show this direction.`,
  asymmetry: () =>
    prose`Its noise is not Gaussian, or its effect curves, and this direction fits better. On real data this is often wrong.`,
  undetermined: () => null,
};

/** What each mark of a PAG says of the variable at which it stands. */
const MARKS = {
  head: (near, far) => ["The arrowhead at ", near(), " says that it is not a cause of ", far, "."],
  tail: (near, far) => [
    "The plain end at ",
    near(),
    " says that it is a cause of ",
    far,
    ", maybe not directly.",
  ],
  circle: (near, far) => [
    "The circle at ",
    near(),
    " says that the data leave open whether it causes ",
    far,
    ".",
  ],
};
const HIDDEN_CAUSE = {
  bidirected: "Neither causes the other, so something unmeasured causes both.",
  partially_directed: "A hidden cause of both could explain this edge.",
  nondirected: "Either may cause the other, or something unmeasured may cause both.",
};

/** The earlier end of a lagged edge owes its mark to tests of its own. */
const PAST_REASONS = {
  ...REASONS,
  time: ({ source, target }) =>
    prose`Something still earlier is related to ${named(source)} only through ${named(target)}. A hidden cause of the two would not pass it on.`,
  collider: ({ source, target }) =>
    prose`Something else is related to ${named(source)} only while the earlier ${named(target)} is held fixed. That is the mark of a common effect.`,
};

function marks(edge, found) {
  const isPast = (end) => end === "source" && edge.lag > 0;
  const name = (end) => [isPast(end) && "the earlier ", named(edge[end])];
  const end = ([near, far]) => [
    html(
      "p",
      {},
      MARKS[endsOf(edge)[near]](() => name(near), name(far)),
    ),
    (isPast(near) ? PAST_REASONS : REASONS)[edge.mark_reasons[near]](
      { source: edge[far], target: edge[near] },
      found,
    ),
  ];
  return part(
    "What its marks mean",
    HIDDEN_CAUSE[edge.type] && html("p", {}, html("strong", {}, HIDDEN_CAUSE[edge.type])),
    [
      ["target", "source"],
      ["source", "target"],
    ].map(end),
  );
}

export function direction(edge, found) {
  // The pairs of other lags are no neighbours of this one.
  const graph = { ...found.graph, edges: found.graph.edges.filter(({ lag }) => !lag) };
  if (edge.mark_reasons) return marks(edge, { ...found, graph });
  if (!isLine(edge))
    return part("Why it points this way", REASONS[edge.reason](edge, { ...found, graph }));
  return part(
    "Why it has no arrow",
    prose`The data do not settle whether ${arrow(edge.source, edge.target)} or ${arrow(edge.target, edge.source)}. The direction is unknown; this does not mean a hidden cause. Knowledge, such as which came first, can settle it.`,
  );
}
