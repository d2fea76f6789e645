/** What the tabs have in common. */

import { button, byId, fill, hint, html, longList, onSubmit } from "../dom.js";
import { METHOD_NAMES, counted, whole } from "../format.js";
import { isBusy } from "../jobs.js";
import { digestOf } from "../setup/knowledge.js";
import { methodText } from "../setup/method.js";
import { launch } from "../setup/request.js";
import { state, watch } from "../state.js";
import { worded } from "../terms.js";

/** Keep a tab showing `draw(analysis)` for the analysis of a kind, or its introduction. */
export function showInTab(tab, kind, draw) {
  watch([kind], () => fill(byId(tab).querySelector(".outcome"), state[kind] && draw(state[kind])));
}

/** Have a tab's form send the request that `build` makes from its values. */
export function launchFromForm(kind, build) {
  const form = byId(kind).querySelector("form");
  onSubmit(form, () => launch(kind, () => build(state.controls[kind])));
  watch(
    ["running", "jobs", kind],
    () => (form.querySelector(".primary").ariaDisabled = isBusy(kind)),
  );
}

/** Keep a tab's form saying which methods it runs. `lineup` gives them, and a way to change them. */
export function showLineup(kind, lineup) {
  watch(["method", "options", "controls"], () => {
    const { methods, change } = lineup();
    fill(
      byId(kind).querySelector(".lineup"),
      `Runs ${methods.map(methodText).join(", ")}. `,
      change,
    );
  });
}

/** A result's title, some facts about it, and its buttons. */
export const headline = (title, facts, actions) =>
  html(
    "div",
    { class: "headline" },
    html(
      "div",
      {},
      html("h2", {}, title),
      html("p", { class: "hint" }, facts.filter(Boolean).join(" · ")),
    ),
    actions,
  );

/** @param {import("../state.js").Analysis} analysis */
export const titleOf = (what, { label, source }) => [
  label && `${label}: `,
  what,
  source && ` on ${source.name}`,
];

/** What `auto` chose. */
export const choiceOf = ({ sample: { choice } }) =>
  choice && hint(worded({ message: choice, variables: [] }));

export const methodName = ({ name }) => METHOD_NAMES[name];

export function sampleFacts({ sample, knowledge }) {
  const { n, n_eff, rows_dropped, missing_cells } = sample;
  return [
    n != null && `n = ${whole(n)}`,
    n_eff != null && Math.round(n_eff) !== Math.round(n) && `effective n = ${whole(n_eff)}`,
    rows_dropped > 0 && `${counted(rows_dropped, "row")} dropped`,
    missing_cells > 0 && counted(missing_cells, "missing cell"),
    knowledge && digestOf(knowledge),
  ];
}

/**
 * Warnings and conflicts, in plain view.
 * @param {{warnings: object[], conflicts?: object[], graph?: object}} result
 * @param {import("../graph/explorer.js").Explorer} [explorer] Where their variables can be shown.
 */
export function notices(
  { warnings, conflicts = [], n_conflicts: count = conflicts.length, graph },
  explorer,
) {
  // The dashboard asks for the matrix unbidden, so its absence is told where it would be shown.
  const all = [
    ...warnings
      .filter(({ code }) => code !== "no_correlation_matrix")
      .map((notice) => ["Warning", notice]),
    ...conflicts.map((notice) => ["Conflict", notice]),
  ];
  const draw = ([kind, { message, variables }]) => {
    const drawn = variables.slice(0, 2).filter((name) => graph?.nodes.includes(name));
    return [
      html("strong", {}, kind),
      html("span", {}, worded({ message, variables })),
      explorer &&
        drawn.length > 0 &&
        button("Show", () => explorer.goTo(drawn), { class: "quiet" }),
    ];
  };
  return (
    all.length > 0 &&
    html(
      "section",
      { class: "notices", "aria-label": "Warnings and conflicts", tabindex: 0 },
      html("div", {}, longList(all, draw)),
      all.length > 2 && html("h3", {}, `${whole(all.length - conflicts.length + count)} in all`),
    )
  );
}
