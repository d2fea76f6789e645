/** The Stability tab: a bootstrap's shares, on the graph and as sorted bars. */

import { button, html, longList, named, options, prose } from "../dom.js";
import { counted, percent } from "../format.js";
import { explainPair } from "../graph/explain.js";
import { Explorer } from "../graph/explorer.js";
import { describeSelection, heading, inspectorCard, pairName } from "../graph/inspector.js";
import { byShare, markSamples, sample } from "../graph/looks.js";
import { JOININGS, lagText } from "../graph/marks.js";
import { byPair, edgeBetween, pairKey } from "../graph/model.js";
import { searchRequest } from "../setup/request.js";
import { shareButtons } from "../shell/share.js";
import { fitCard, shiftsCard } from "./findings.js";
import {
  choiceOf,
  headline,
  launchFromForm,
  methodName,
  notices,
  sampleFacts,
  showInTab,
  titleOf,
} from "./panel.js";
import { pairPlot } from "./plot.js";

const GRAPHS = [
  ["consensus", "Consensus graph"],
  ["graph", "Full-sample graph"],
];
const PARTS = { forward: "first → second", backward: "second → first", undirected: "no direction" };

/** A pair, with its commoner direction first. In a PAG, an edge with one arrowhead counts for it. */
function commonerFirst({ source, target, lag, adjacent, ...shares }) {
  const forward = shares.forward + shares.partially_forward;
  const backward = shares.backward + shares.partially_backward;
  const rest = { lag, adjacent, undirected: adjacent - forward - backward };
  return forward >= backward
    ? { source, target, forward, backward, ...rest }
    : { source: target, target: source, forward: backward, backward: forward, ...rest };
}

function bars({ pairs, threshold }, explorer) {
  const draw = (pair) =>
    button(
      [
        html(
          "span",
          { class: "pair" },
          named(pair.source),
          ", ",
          named(pair.target),
          lagText(pair),
        ),
        html(
          "span",
          { class: "track" },
          Object.keys(PARTS).map((part) => html("span", { class: part, "--length": pair[part] })),
        ),
        html("span", {}, percent(pair.adjacent)),
      ],
      () => explorer.goTo([pair.source, pair.target], pair.lag),
      {
        class: `bar ${pair.adjacent < threshold ? "under" : ""}`,
        title: `${pair.source}, ${pair.target}`,
      },
    );
  return html(
    "section",
    { class: "card stack shares", "aria-label": "Shares", "--threshold": threshold },
    html("h3", {}, "How often each pair was joined"),
    html(
      "ul",
      { class: "legend" },
      Object.entries(PARTS).map(([part, meaning]) =>
        html("li", {}, html("span", { class: `swatch ${part}` }), meaning),
      ),
      html(
        "li",
        {},
        html("span", { class: "swatch threshold" }),
        `threshold, ${percent(threshold)}`,
      ),
    ),
    longList(pairs.map(commonerFirst), draw),
  );
}

function shares(pairs, a, b, lag) {
  const pair = edgeBetween(pairs, a, b, lag);
  if (!pair) return prose`No resample joined them.`;
  const ways = Object.entries(JOININGS)
    .filter(([way]) => pair[way] > 0)
    .map(([way, sign]) =>
      html(
        "li",
        {},
        `${percent(pair[way])}: `,
        way === "undirected" ? sign : [named(pair.source), ` ${sign} `, named(pair.target)],
      ),
    );
  return [
    prose`They were joined in ${html("strong", {}, percent(pair.adjacent))} of the resamples.`,
    html("ul", {}, ways),
  ];
}

function draw(analysis) {
  const { result } = analysis;
  const pairs = byPair(result.pairs);
  const inspector = inspectorCard();
  const which = html(
    "select",
    {
      "aria-label": "Graph",
      onchange: () => {
        drawGraph();
        describe();
      },
    },
    options(GRAPHS),
  );
  const explorer = new Explorer(result, describe);

  function drawGraph() {
    const graph = result[which.value];
    const edges = graph.edges.map((edge) => byShare(edge, pairs.get(pairKey(edge))?.adjacent ?? 0));
    const samples = [0.5, 0.75, 1].map((share) =>
      sample(byShare({}, share), `joined in ${percent(share)}`),
    );
    explorer.show([{ edges }], [samples, markSamples(graph)]);
  }

  function describe() {
    const graph = result[which.value];
    const pair = (a, b, lag) => [
      heading(explorer, pairName(graph.edges, a, b, lag)),
      shares(result.pairs, a, b, lag),
      pairPlot(analysis, { source: a, target: b, lag }),
      html(
        "details",
        { class: "more" },
        html("summary", {}, "In the full sample: ", pairName(result.graph.edges, a, b, lag)),
        html("div", { class: "stack" }, explainPair(a, b, lag, result)),
      ),
    ];
    describeSelection(inspector, explorer, graph, { pair });
  }

  drawGraph();
  describe();
  const facts = [
    `${counted(result.resamples, "resample")} (${result.scheme})`,
    result.failed_resamples > 0 && `${result.failed_resamples} failed`,
    `${counted(result.consensus.edges.length, "edge")} in the consensus`,
    ...sampleFacts(result),
  ];
  return [
    headline(
      titleOf(`Bootstrap of ${methodName(result.method)}`, analysis),
      facts,
      html("div", { class: "row" }, which, shareButtons(analysis, GRAPHS, explorer)),
    ),
    choiceOf(result),
    notices(result, explorer),
    html(
      "div",
      { class: "workspace with-bars" },
      explorer.element,
      html(
        "div",
        { class: "side" },
        inspector,
        bars(result, explorer),
        shiftsCard(result, explorer),
        result.fit && fitCard(result.fit, analysis, explorer),
      ),
    ),
  ];
}

export function startStability() {
  launchFromForm("bootstrap", (values) => ({ ...searchRequest([]), ...values }));
  showInTab("bootstrap", "bootstrap", draw);
}
