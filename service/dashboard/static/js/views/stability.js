/** The Stability tab: a bootstrap's shares, on the graph and as sorted bars. */

import { button, html, longList, named, options, prose } from "../dom.js";
import { counted, percent } from "../format.js";
import { explainPair } from "../graph/explain.js";
import { Explorer } from "../graph/explorer.js";
import { describeSelection, heading, inspectorCard, pairName } from "../graph/inspector.js";
import { byShare, legend, sample } from "../graph/looks.js";
import { byPair, edgeBetween, pairKey } from "../graph/model.js";
import { searchRequest } from "../setup/request.js";
import { shareButtons } from "../shell/share.js";
import {
  headline,
  launchFromForm,
  methodName,
  notices,
  sampleFacts,
  showInTab,
  titleOf,
} from "./panel.js";

const GRAPHS = [
  ["consensus", "Consensus graph"],
  ["graph", "Full-sample graph"],
];
const PARTS = { forward: "first → second", backward: "second → first", undirected: "no arrow" };

/** A pair, with its commoner direction first. */
function commonerFirst(pair) {
  const { source, target, forward, backward } = pair;
  return forward >= backward
    ? pair
    : { ...pair, source: target, target: source, forward: backward, backward: forward };
}

function bars({ pairs, threshold }, explorer) {
  const draw = (pair) =>
    button(
      [
        html("span", { class: "pair" }, named(pair.source), ", ", named(pair.target)),
        html(
          "span",
          { class: "track" },
          Object.keys(PARTS).map((part) => html("span", { class: part, "--length": pair[part] })),
        ),
        html("span", {}, percent(pair.adjacent)),
      ],
      () => explorer.goTo([pair.source, pair.target]),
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

function shares(pairs, a, b) {
  const pair = edgeBetween(pairs, a, b);
  if (!pair) return prose`No resample joined them.`;
  const { source, target, adjacent, forward, backward, undirected } = commonerFirst(pair);
  return prose`They were joined in ${html("strong", {}, percent(adjacent))} of the resamples: ${percent(forward)} as ${named(source)} → ${named(target)}, ${percent(backward)} the other way, and ${percent(undirected)} with no arrow.`;
}

function draw(analysis) {
  const { result, request } = analysis;
  const pairs = byPair(result.pairs);
  const inspector = inspectorCard();
  const which = html(
    "select",
    {
      "aria-label": "Graph",
      onchange: () => {
        explorer.show(figures());
        describe();
      },
    },
    options(GRAPHS),
  );
  const figures = () => [
    {
      edges: result[which.value].edges.map((edge) =>
        byShare(edge, pairs.get(pairKey(edge))?.adjacent ?? 0),
      ),
    },
  ];
  const key = legend(
    html("li", {}, "Joined in"),
    [0.5, 0.75, 1].map((share) => sample(byShare({}, share), percent(share))),
  );
  const explorer = new Explorer(result.graph.nodes, figures(), key, describe);

  function describe() {
    const graph = result[which.value];
    const pair = (a, b) => [
      heading(explorer, pairName(graph.edges, a, b)),
      shares(result.pairs, a, b),
      html(
        "details",
        { class: "more" },
        html("summary", {}, "In the full sample: ", pairName(result.graph.edges, a, b)),
        html("div", { class: "stack" }, explainPair(a, b, result, request)),
      ),
    ];
    describeSelection(inspector, explorer, graph, { pair });
  }

  describe();
  const facts = [
    `${counted(result.resamples, "resample")} (${result.scheme})`,
    result.failed_resamples > 0 && `${result.failed_resamples} failed`,
    `${counted(result.consensus.edges.length, "edge")} in the consensus`,
    ...sampleFacts(result.sample, request),
  ];
  return [
    headline(
      titleOf(`Bootstrap of ${methodName(result.method)}`, analysis),
      facts,
      html("div", { class: "row" }, which, shareButtons(analysis, GRAPHS)),
    ),
    notices(result, explorer),
    html(
      "div",
      { class: "workspace with-bars" },
      explorer.element,
      html("div", { class: "side" }, inspector, bars(result, explorer)),
    ),
  ];
}

export function startStability() {
  launchFromForm("bootstrap", (values) => ({ ...searchRequest(), ...values }));
  showInTab("bootstrap", "bootstrap", draw);
}
