/** An effect's result, in its own words and units. */

import { hint, html, listed, longList, named, prose, svg } from "../dom.js";
import { counted, significant } from "../format.js";
import { shareButtons } from "../shell/share.js";
import { worded } from "../terms.js";
import { notices } from "./panel.js";

const span = ([low, high]) => `${significant(low)} to ${significant(high)}`;

const setOf = (names) => (names.length ? listed(names) : "none");

/** Each possible effect as a point and its interval, on one scale that includes zero. */
function possibleEffects(effects) {
  const ends = [0, ...effects.flatMap(({ interval }) => interval)];
  const [low, high] = [Math.min(...ends), Math.max(...ends)];
  const x = (value) => `${4 + (92 * (value - low)) / (high - low || 1)}%`;
  const draw = ({ parents, estimate, interval }) => [
    html(
      "div",
      { class: "row spread" },
      html("span", {}, setOf(parents)),
      html("strong", {}, significant(estimate)),
    ),
    svg(
      "svg",
      { class: "interval", role: "img", "aria-label": `95% interval ${span(interval)}` },
      svg("title", {}, `95% interval ${span(interval)}`),
      svg("line", { class: "zero", x1: x(0), x2: x(0), y1: 0, y2: "100%" }),
      svg("line", { x1: x(interval[0]), x2: x(interval[1]), y1: "50%", y2: "50%" }),
      svg("circle", { cx: x(estimate), cy: "50%", r: 3.5 }),
    ),
  ];
  return [html("h4", {}, "If the treatment’s direct causes are…"), longList(effects, draw, {}, 8)];
}

function figure({ estimate, bounds }) {
  if (estimate !== null) return significant(estimate);
  return bounds ? span(bounds) : "No estimate";
}

function question({ treatment, outcome, contrast, lag }) {
  if (!treatment) return null;
  const change = contrast
    ? [" goes from ", named(String(contrast[0])), " to ", named(String(contrast[1]))]
    : " rises";
  return prose`The change in ${named(outcome)}${lag > 0 && `, ${counted(lag, "step")} later,`} when ${named(treatment)}${change}.`;
}

/** @param {import("../state.js").Analysis} analysis */
export function describeEffect(analysis) {
  const effect = analysis.result;
  const { interval, adjustment_set: adjusted, risk_ratio: ratio } = effect;
  const terms = effect.includes_search
    ? "allows for the search’s own uncertainty"
    : "takes the graph as right";
  return [
    html("p", { class: "estimate" }, figure(effect)),
    effect.bounds && [question(effect), effect.units && hint(`Measured in ${effect.units}.`)],
    interval && prose`The 95% interval, ${html("strong", {}, span(interval))}, ${terms}.`,
    ratio && prose`The risk ratio is ${significant(ratio.estimate)} (${span(ratio.interval)}).`,
    html(
      "p",
      {},
      worded({
        message: effect.explanation,
        variables: [effect.treatment, effect.outcome, ...(adjusted ?? [])],
      }),
    ),
    adjusted &&
      (adjusted.length
        ? prose`Adjusted for ${listed(adjusted)}.`
        : prose`Nothing is adjusted for.`),
    !effect.identifiable &&
      effect.possible_effects.length > 0 &&
      possibleEffects(effect.possible_effects),
    effect.truncated && hint("There are more possibilities than are listed."),
    effect.sensitivity && [
      html("h4", {}, "If a cause is hidden"),
      html("p", {}, effect.sensitivity.explanation),
    ],
    effect.bounds &&
      hint(`Estimator: ${effect.estimator}${effect.estimand === "att" ? ", on the treated" : ""}.`),
    notices(effect),
    shareButtons(analysis),
  ];
}

/** The word under each variable that has a part in an effect. */
export function rolesIn({ treatment, outcome, adjustment_set: adjusted }) {
  const roles = [
    [treatment, "treatment"],
    [outcome, "outcome"],
    ...(adjusted ?? []).map((name) => [name, "adjusted"]),
  ];
  return new Map(roles.filter(([name]) => name));
}
