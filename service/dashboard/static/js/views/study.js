/** The Monte Carlo tab: each method's record on simulated truths. */

import { button, hint, html, table } from "../dom.js";
import { counted, fixed } from "../format.js";
import { methodNamed, methodText, peersOf } from "../setup/method.js";
import { shareButtons } from "../shell/share.js";
import { setAt, state } from "../state.js";
import { histogram } from "./histogram.js";
import { headline, launchFromForm, methodName, notices, showInTab, showLineup } from "./panel.js";

const FIGURES = {
  skeleton_precision: { heading: "Precision", digits: 3 },
  skeleton_recall: { heading: "Recall", digits: 3 },
  skeleton_f1: { heading: "Skeleton F1", digits: 3 },
  cpdag_f1: { heading: "CPDAG F1", digits: 3 },
  lenient_f1: { heading: "Lenient F1", digits: 3 },
  shd: { heading: "SHD", digits: 2 },
  ci_tests: { heading: "Tests", digits: 0 },
};

function summaryTable(summary, asked) {
  const row = ({ method, mean, standard_error: error }, at) => [
    asked ? methodText(asked[at]) : methodName(method),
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
    request?.simulation?.n_variables && counted(request.simulation.n_variables, "variable"),
    request?.simulation?.n && counted(request.simulation.n, "row"),
  ];
  return [
    headline("Accuracy on simulated data", facts, shareButtons(analysis)),
    notices(result),
    html(
      "section",
      { class: "card stack" },
      summaryTable(result.summary, request?.methods),
      hint(
        "Precision, recall and skeleton F1 ignore directions. CPDAG F1 counts an edge only if its direction is right too, and lenient F1 unless it points the wrong way. SHD counts the pairs that are marked wrongly, so lower is better.",
      ),
    ),
    testCounts(result),
  ];
}

/** Options that suit one's own data may not suit these, so a study takes them only when told to. */
function lineup() {
  const { methods } = state.controls["monte-carlo"];
  const [defaults, setup] = [(name) => ({ name }), methodNamed].map((method) =>
    peersOf(state.method).map(method),
  );
  const offer = (words, others) =>
    button(words, () => setAt(["controls", "monte-carlo", "methods"], others), { class: "link" });
  const differs = (others) => String(others.map(methodText)) !== String(defaults.map(methodText));
  if (methods && differs(methods)) return { methods, change: offer("Use the defaults", undefined) };
  return { methods: defaults, change: differs(setup) && offer("Use the setup’s options", setup) };
}

export function startStudy() {
  launchFromForm("monte-carlo", (rest) => ({ ...rest, methods: lineup().methods }));
  showLineup("monte-carlo", lineup);
  showInTab("monte-carlo", "monte-carlo", draw);
}
