/** The Correlations tab: the matrix behind the graph on show. */

import { html } from "../dom.js";
import { counted } from "../format.js";
import { MOST_VARIABLES_WITH_EXTRAS } from "../setup/request.js";
import { showInGraph } from "./discovery.js";
import { heatMap } from "./heatmap.js";
import { headline, sampleFacts, showInTab, titleOf } from "./panel.js";

function whyNoMatrix({ warnings, graph }) {
  if (graph.nodes.length > MOST_VARIABLES_WITH_EXTRAS)
    return `The matrix is drawn for at most ${MOST_VARIABLES_WITH_EXTRAS} variables.`;
  return (
    warnings.find(({ code }) => code === "no_correlation_matrix")?.message ??
    "This job did not ask for its correlation matrix."
  );
}

function draw(analysis) {
  const { result } = analysis;
  return [
    headline(titleOf("Correlations", analysis), [
      counted(result.graph.nodes.length, "variable"),
      ...sampleFacts(result),
    ]),
    result.correlation
      ? heatMap(result.correlation, showInGraph)
      : html("p", { class: "card" }, whyNoMatrix(result)),
  ];
}

export const startCorrelations = () => showInTab("correlations", "discover", draw);
