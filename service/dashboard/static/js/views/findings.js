/** What else a search found: whether its graph fits, and what differs between contexts. */

import { button, fill, hint, html, listed, longList, named } from "../dom.js";
import { pValue } from "../format.js";
import { isBusy, run } from "../jobs.js";
import { attempt } from "../problems.js";
import { worded } from "../terms.js";
import { pairPlot } from "./plot.js";

const FIRST_LISTED = 5;

function violation({ x, y, given, p_value: p }, basis, explorer) {
  const more = html("div", { class: "stack" });
  const isDrawn = [x, y].every((name) => basis?.result.graph.nodes.includes(name));
  const ontoggle = ({ target }) =>
    fill(
      more,
      target.open && [
        hint(
          "The graph says that they are independent",
          given.length > 0 && [" given ", listed(given)],
          ", and the data disagree.",
        ),
        basis && pairPlot(basis, { source: x, target: y }, given),
        explorer && isDrawn && button("Show in the graph", () => explorer.goTo([x, y])),
      ],
    );
  return html(
    "details",
    { ontoggle },
    html("summary", {}, named(x), " and ", named(y), " ", html("small", {}, pValue(p))),
    more,
  );
}

/**
 * @param {object | null} fit Null if it is yet to be checked.
 * @param {import("../state.js").Analysis} [basis] The job whose data were used.
 */
export function fitCard(fit, basis, explorer) {
  if (!fit && (!basis?.source || basis.source.holds === "statements")) return null;
  const check = () => isBusy("check") || attempt(() => run("check", { job: basis.id }));
  return html(
    "section",
    { class: "card stack", "aria-label": "Fit" },
    html("h3", {}, "Does the graph fit?"),
    fit
      ? [
          html("p", {}, fit.summary),
          longList(fit.violations, (each) => violation(each, basis, explorer), {}, FIRST_LISTED),
          fit.assumptions.length > 0 &&
            html(
              "details",
              { class: "more" },
              html("summary", {}, "How the data depart from a simple model"),
              html(
                "div",
                { class: "stack" },
                fit.assumptions.map((notice) => hint(worded(notice))),
              ),
            ),
        ]
      : button("Check it against the data", check),
  );
}

export function shiftsCard({ shifts }, explorer) {
  const draw = ({ variable, contexts, aspects, p_value: p }) =>
    button(
      html(
        "span",
        {},
        named(variable),
        `: ${aspects.join(", ")}, in `,
        listed(contexts),
        " ",
        html("small", {}, pValue(p)),
      ),
      () => explorer.goTo([variable]),
      { class: "line-item" },
    );
  return (
    shifts &&
    html(
      "section",
      { class: "card stack", "aria-label": "Shifts" },
      html("h3", {}, "What differs between contexts"),
      shifts.length
        ? [
            hint("These variables work differently there, and not only because their causes do."),
            longList(shifts, draw, {}, FIRST_LISTED),
          ]
        : hint("No variable was found to depend on its causes differently."),
    )
  );
}
