/** The Monte Carlo tab: each method's record on simulated truths. */

import { hint, html, table } from "../dom.js";
import { counted, fixed } from "../format.js";
import { readEveryMethod } from "../setup/method.js";
import { shareButtons } from "../shell/share.js";
import { histogram } from "./histogram.js";
import { headline, launchFromForm, methodName, notices, showInTab } from "./panel.js";

const FIGURES = {
  skeleton_precision: { heading: "Precision", digits: 3 },
  skeleton_recall: { heading: "Recall", digits: 3 },
  skeleton_f1: { heading: "Skeleton F1", digits: 3 },
  cpdag_f1: { heading: "CPDAG F1", digits: 3 },
  lenient_f1: { heading: "Lenient F1", digits: 3 },
  shd: { heading: "SHD", digits: 2 },
  ci_tests: { heading: "Tests", digits: 0 },
};

function summaryTable(summary) {
  const row = ({ method, mean, standard_error: error }) => [
    methodName(method),
    ...Object.entries(FIGURES).map(([key, { digits }]) =>
      mean[key] === null
        ? "–"
        : [fixed(mean[key], digits), error && html("small", {}, ` ± ${fixed(error[key], digits)}`)],
    ),
  ];
  return table(
    "Means, with their standard errors",
    ["Method", ...Object.values(FIGURES).map(({ heading }) => heading)],
    summary.map(row),
  );
}

/** One for each PC in the study. */
function testCounts({ summary, runs }) {
  return summary.map(({ method }, index) => {
    const counts = runs
      .filter(({ method_index }) => method_index === index)
      .map(({ ci_tests }) => ci_tests);
    return (
      method.name === "pc" &&
      html(
        "section",
        { class: "card stack" },
        html("h3", {}, `How many independence tests PC made, at alpha = ${method.alpha}`),
        histogram(counts, "Tests in one replication", "Replications"),
      )
    );
  });
}

function draw(analysis) {
  const { result, request } = analysis;
  const facts = [
    counted(result.runs.length / result.summary.length, "replication"),
    result.failed_replications > 0 && `${result.failed_replications} more failed`,
    request &&
      `${counted(request.simulation.n_variables, "variable")}, ${counted(request.simulation.n, "row")}`,
  ];
  return [
    headline("Accuracy on simulated data", facts, shareButtons(analysis)),
    notices(result),
    html(
      "section",
      { class: "card stack" },
      summaryTable(result.summary),
      hint(
        "Precision, recall and skeleton F1 ignore directions. CPDAG F1 counts an edge only if its direction is right too, and lenient F1 unless it points the wrong way. SHD counts the pairs that are marked wrongly, so lower is better.",
      ),
    ),
    testCounts(result),
  ];
}

export function startStudy() {
  launchFromForm("monte-carlo", (values) => ({ ...values, methods: readEveryMethod() }));
  showInTab("monte-carlo", "monte-carlo", draw);
}
