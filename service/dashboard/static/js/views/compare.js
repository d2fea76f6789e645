/** The Compare tab: several methods on one layout, with their disagreements marked. */

import { button, hint, html, named, table } from "../dom.js";
import { counted, fixed, whole } from "../format.js";
import { explainPair } from "../graph/explain.js";
import { Explorer } from "../graph/explorer.js";
import { describeSelection, heading, inspectorCard, pairName } from "../graph/inspector.js";
import {
  asAbsent,
  badgeSample,
  byStrength,
  legend,
  sample,
  strengthSamples,
} from "../graph/looks.js";
import { byPair, pairKey } from "../graph/model.js";
import { readEveryMethod } from "../setup/method.js";
import { dataRequest } from "../setup/request.js";
import { shareButtons } from "../shell/share.js";
import { state } from "../state.js";
import {
  headline,
  launchFromForm,
  methodName,
  notices,
  sampleFacts,
  showInTab,
  titleOf,
} from "./panel.js";

const SIGNS = { adjacency: "!", direction: "~" };
const MARKS = { forward: "→", backward: "←", undirected: "no arrow", absent: "no edge" };
const MOST_LISTED = 500;

function figureOf({ graph, method }, index, disagreements) {
  const disputed = byPair(disagreements);
  const absent = disagreements
    .filter(({ marks }) => marks[index] === "absent")
    .map(({ source, target }) => asAbsent({ source, target, type: "undirected" }));
  const present = graph.edges.map((edge) => ({
    ...byStrength(edge),
    badge: SIGNS[disputed.get(pairKey(edge))?.about],
  }));
  return {
    title: `${methodName(method)} · ${counted(graph.edges.length, "edge")}`,
    edges: [...absent, ...present],
  };
}

function disagreementTable({ results, agreement: { disagreements } }, explorer) {
  if (!disagreements.length) return hint("The methods agree on every edge and every direction.");
  const row = ({ source, target, marks }) => [
    button([named(source), ", ", named(target)], () => explorer.goTo([source, target]), {
      class: "link",
    }),
    ...marks.map((mark) => MARKS[mark]),
  ];
  const caption =
    disagreements.length > MOST_LISTED ? `The first ${MOST_LISTED} disagreements` : "Disagreements";
  return table(
    caption,
    ["Pair", ...results.map(({ method }) => methodName(method))],
    disagreements.slice(0, MOST_LISTED).map(row),
  );
}

function fitTable({ results, metrics }) {
  const headings = ["Method", "BIC", ...(metrics ? ["SHD", "Skeleton F1", "CPDAG F1"] : [])];
  const rows = results.map(({ method, stats }, index) => [
    methodName(method),
    stats.bic === null ? "–" : fixed(stats.bic, 1),
    ...(metrics
      ? [
          whole(metrics[index].shd),
          fixed(metrics[index].skeleton_f1),
          fixed(metrics[index].cpdag_f1),
        ]
      : []),
  ]);
  return [
    table(metrics ? "Fit, and accuracy against the truth" : "Fit", headings, rows),
    hint(
      "A lower BIC is a better fit.",
      metrics && " SHD counts the pairs that are marked wrongly.",
    ),
  ];
}

/** Every method's notices, with a warning that they share given once. */
function allNotices(results) {
  const warnings = new Map(
    results.flatMap((result) => result.warnings).map((notice) => [notice.message, notice]),
  );
  const conflicts = results.flatMap(({ conflicts, method }) =>
    conflicts.map((conflict) => ({
      ...conflict,
      message: `${methodName(method)}: ${conflict.message}`,
    })),
  );
  return { graph: results[0].graph, warnings: [...warnings.values()], conflicts };
}

function draw(analysis) {
  const { results, agreement } = analysis.result;
  const { nodes } = results[0].graph;
  const edges = results.flatMap(({ graph }) => graph.edges);
  const inspector = inspectorCard();
  const key = legend(
    strengthSamples(edges),
    badgeSample(SIGNS.adjacency, "not in every graph"),
    badgeSample(SIGNS.direction, "directions differ"),
    sample({ tone: "absent", weight: 0 }, "only in another graph"),
  );
  const explorer = new Explorer(
    nodes,
    results.map((result, index) => figureOf(result, index, agreement.disagreements)),
    key,
    describe,
  );

  function describe() {
    const pairs = [...byPair(edges).values()].map(({ source, target }) => ({ source, target }));
    const verdict = (result, a, b) =>
      html(
        "div",
        { class: "stack" },
        html("h3", {}, `${methodName(result.method)}: `, pairName(result.graph.edges, a, b)),
        explainPair(a, b, result, analysis.request),
      );
    const pair = (a, b) => [
      heading(explorer, "What each method says"),
      html(
        "div",
        { class: "abreast" },
        results.map((result) => verdict(result, a, b)),
      ),
    ];
    describeSelection(inspector, explorer, { nodes, edges: pairs }, { pair });
  }

  describe();
  const facts = [
    `${counted(agreement.in_all, "edge")} in every graph`,
    counted(agreement.disagreements.length, "disagreement"),
    ...sampleFacts(results[0].sample, analysis.request),
  ];
  return [
    headline(
      titleOf(counted(results.length, "method"), analysis),
      facts,
      shareButtons(
        analysis,
        results.map(({ method }, index) => [String(index), methodName(method)]),
      ),
    ),
    notices(allNotices(results), explorer),
    explorer.element,
    inspector,
    html(
      "div",
      { class: "abreast" },
      html("section", { class: "card" }, disagreementTable(analysis.result, explorer)),
      html("section", { class: "card stack" }, fitTable(analysis.result)),
    ),
  ];
}

function request() {
  const data = dataRequest();
  const { truth } = state.source;
  // Leaving a variable out makes a hidden cause, and the simulation's DAG is then not the truth.
  const isWhole = truth?.nodes.length === state.variables.length;
  return { ...data, methods: readEveryMethod(), ...(isWhole && { truth }) };
}

export function startCompare() {
  launchFromForm("compare", request);
  showInTab("compare", "compare", draw);
}
