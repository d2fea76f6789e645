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
  markSamples,
  sample,
  strengthSamples,
} from "../graph/looks.js";
import { JOININGS, lagText } from "../graph/marks.js";
import { byPair, pairKey } from "../graph/model.js";
import { methodNamed, peersOf } from "../setup/method.js";
import { dataRequest } from "../setup/request.js";
import { shareButtons } from "../shell/share.js";
import { setAt, state } from "../state.js";
import {
  headline,
  launchFromForm,
  methodName,
  notices,
  sampleFacts,
  showInTab,
  showLineup,
  titleOf,
} from "./panel.js";
import { pairPlot } from "./plot.js";

const SIGNS = { adjacency: "!", direction: "~" };
const MARKS = { ...JOININGS, absent: "no edge" };
const MOST_LISTED = 500;

function figureOf({ graph, method }, index, disagreements) {
  const disputed = byPair(disagreements);
  const absent = disagreements
    .filter(({ marks }) => marks[index] === "absent")
    .map(({ source, target, lag }) => asAbsent({ source, target, lag, type: "undirected" }));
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
  const row = ({ source, target, lag, marks }) => [
    button(
      [named(source), ", ", named(target), lagText({ lag })],
      () => explorer.goTo([source, target], lag),
      {
        class: "link",
      },
    ),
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
      "Every BIC is on one scale, and lower is better.",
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
  const count = results.reduce((sum, result) => sum + result.n_conflicts, 0);
  return {
    n_conflicts: count,
    graph: results[0].graph,
    warnings: [...warnings.values()],
    conflicts,
  };
}

function draw(analysis) {
  const { results, agreement } = analysis.result;
  const nodes = [...new Set(results.flatMap(({ graph }) => graph.nodes))];
  const edges = results.flatMap(({ graph }) => graph.edges);
  const inspector = inspectorCard();
  const explorer = new Explorer({ graph: { nodes }, knowledge: results[0].knowledge }, describe);
  const kinds = Map.groupBy(results, ({ graph }) => (graph.kind === "pag" ? "pag" : "pdag"));
  explorer.show(
    results.map((result, index) => figureOf(result, index, agreement.disagreements)),
    [
      strengthSamples(edges),
      badgeSample(SIGNS.adjacency, "not in every graph"),
      badgeSample(SIGNS.direction, "directions differ"),
      sample({ tone: "absent", weight: 0 }, "only in another graph"),
      [...kinds].map(([kind, own]) =>
        markSamples({ kind, edges: own.flatMap(({ graph }) => graph.edges) }),
      ),
    ],
  );

  function describe() {
    const pairs = [...byPair(edges).values()].map(({ source, target, lag }) => ({
      source,
      target,
      lag,
      type: lag ? "directed" : "undirected",
    }));
    const verdict = (result, a, b, lag) =>
      html(
        "div",
        { class: "stack" },
        html("h3", {}, `${methodName(result.method)}: `, pairName(result.graph.edges, a, b, lag)),
        explainPair(a, b, lag, result),
      );
    const pair = (a, b, lag) => [
      heading(explorer, "What each method says"),
      html(
        "div",
        { class: "abreast" },
        results.map((result) => verdict(result, a, b, lag)),
        pairPlot(analysis, { source: a, target: b, lag }),
      ),
    ];
    describeSelection(inspector, explorer, { nodes, edges: pairs }, { pair });
  }

  describe();
  const facts = [
    `${counted(agreement.in_all, "edge")} in every graph`,
    counted(agreement.disagreements.length, "disagreement"),
    ...sampleFacts(results[0]),
  ];
  return [
    headline(
      titleOf(counted(results.length, "method"), analysis),
      facts,
      shareButtons(
        analysis,
        results.map(({ method }, index) => [String(index), methodName(method)]),
        explorer,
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

/** A job from elsewhere may have compared others than the setup's. */
const methods = () => state.controls.compare?.methods ?? peersOf(state.method).map(methodNamed);

function request(rest) {
  const data = dataRequest();
  const { truth } = state.source;
  // Leaving a variable out makes a hidden cause, and the simulation's DAG is then not the truth.
  const isWhole = truth?.nodes.length === state.variables.length;
  return { ...data, ...(isWhole && { truth }), ...rest, methods: methods() };
}

export function startCompare() {
  launchFromForm("compare", request);
  const useSetup = () => setAt(["controls", "compare", "methods"], undefined);
  showLineup("compare", () => ({
    methods: methods(),
    change:
      state.controls.compare?.methods &&
      button("Use the setup’s methods", useSetup, { class: "link" }),
  }));
  showInTab("compare", "compare", draw);
}
