/** A treatment and an outcome: what to adjust for, and the effect or its range. */

import * as api from "../api.js";
import { fill, hint, html, listed, longList, named, options, prose, svg } from "../dom.js";
import { significant } from "../format.js";
import { mediatorsOf } from "../graph/model.js";
import { dropEffect, run } from "../jobs.js";
import { attempt, reporting } from "../problems.js";
import { isMatrix } from "../setup/columns.js";
import { shareButtons } from "../shell/share.js";
import { state } from "../state.js";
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

/** What a unit is, where the data do not make that plain. */
function units({ sample: { types } }, request) {
  if (!request || !state.source || isMatrix())
    return " With a correlation matrix, a unit is one standard deviation.";
  const hasLevels = [request.treatment, request.outcome].some(
    (name) => types[name] === "categorical",
  );
  return hasLevels && " Two levels of text count as 0 and 1, in sorted order.";
}

/** @param {import("../state.js").Analysis} analysis */
function describeEffect(analysis) {
  const { result: effect, request } = analysis;
  const [treatment, outcome] = request
    ? [named(request.treatment), named(request.outcome)]
    : ["the treatment", "the outcome"];
  const isEstimated = effect.adjustment_set !== null;
  return [
    html(
      "p",
      { class: "estimate" },
      effect.identifiable ? significant(effect.estimate) : span(effect.bounds),
    ),
    prose`The change in ${outcome} for one more unit of ${treatment}.${isEstimated && ` Its 95% interval is ${span(effect.interval)}.`}${!effect.identifiable && " The range spans what the graph allows, and is no confidence interval."}`,
    !effect.identifiable && possibleEffects(effect.possible_effects),
    effect.truncated && hint("There are more possibilities than are listed."),
    hint("This takes the graph as right and the effects as linear.", units(effect, request)),
    notices(effect),
    shareButtons(analysis),
  ];
}

/** For an effect whose graph this browser does not know. */
export const effectAlone = (analysis) =>
  html(
    "section",
    { class: "card stack" },
    html("h2", {}, "Effect"),
    html("p", {}, analysis.result.explanation),
    describeEffect(analysis),
  );

export class EffectCard {
  #basis;
  #explorer;
  #treatment;
  #outcome;
  #questions = 0;
  #adjustment = html("div", { class: "stack" });
  #estimate = html("div", { class: "stack" });
  #problem = html("div");

  /**
   * @param {import("../state.js").Analysis} basis The search whose graph is used.
   * @param {import("../graph/explorer.js").Explorer} explorer
   */
  constructor(basis, explorer) {
    const onchange = () => attempt(() => this.#ask(), this.#problem);
    const choice = () =>
      html("select", { onchange }, options([["", "choose"], ...basis.result.graph.nodes]));
    this.#basis = basis;
    this.#explorer = explorer;
    this.#treatment = choice();
    this.#outcome = choice();
    this.element = html(
      "section",
      { class: "card stack", "aria-label": "Effect", "aria-live": "polite" },
      html("h3", {}, "Estimate an effect"),
      html(
        "div",
        { class: "fields" },
        html("label", {}, "Treatment", this.#treatment),
        html("label", {}, "Outcome", this.#outcome),
      ),
      this.#problem,
      this.#adjustment,
      this.#estimate,
    );
  }

  /** @param {import("../state.js").Analysis | null} analysis */
  show(analysis) {
    fill(this.#estimate, analysis && describeEffect(analysis));
    if (analysis) this.element.scrollIntoView({ block: "nearest" });
    const request = analysis?.request;
    if (
      !request ||
      (request.treatment === this.#treatment.value && request.outcome === this.#outcome.value)
    )
      return;
    // It comes from a link, so the question is not yet on show.
    this.#treatment.value = request.treatment;
    this.#outcome.value = request.outcome;
    reporting(() => this.#showAdjustment(this.#query()), this.#problem);
  }

  #query() {
    return {
      graph: this.#basis.result.graph,
      treatment: this.#treatment.value,
      outcome: this.#outcome.value,
    };
  }

  #label({ treatment, outcome }, adjusted = []) {
    // Mediators get no word, but a close-up must show them: the adjustment set is their causes.
    const mediators = mediatorsOf(this.#basis.result.graph.edges, treatment, outcome).map(
      (name) => [name, ""],
    );
    const roles = [
      [treatment, "treatment"],
      [outcome, "outcome"],
      ...mediators,
      ...adjusted.map((name) => [name, "adjust for"]),
    ];
    this.#explorer.label(new Map(roles.filter(([name]) => name)));
  }

  async #ask() {
    const query = this.#query();
    const question = ++this.#questions;
    dropEffect();
    fill(this.#adjustment);
    this.#explorer.select([]);
    this.#label(query);
    if (!query.treatment || !query.outcome) return;
    await this.#showAdjustment(query);
    if (question !== this.#questions || state.discover !== this.#basis) return;
    if (this.#basis.request)
      await run("effects", { input: this.#basis.request.input, ...query }, this.#basis.id);
    else
      fill(this.#estimate, hint("An estimate needs the data, which this browser does not know."));
  }

  async #showAdjustment(query) {
    const question = this.#questions;
    const { optimal_set: optimal, explanation } = await api.post("v1/graphs/adjustment", query);
    if (question !== this.#questions) return;
    this.#label(query, optimal ?? []);
    fill(
      this.#adjustment,
      html("p", {}, explanation),
      optimal &&
        (optimal.length
          ? prose`Adjust for ${listed(optimal)}.`
          : prose`Nothing needs adjusting for.`),
    );
  }
}
