/** The question of an effect, which `state.question` holds, and its answer. */

import * as api from "../api.js";
import { button, fill, hint, html, listed, options, prose } from "../dom.js";
import { shortNames } from "../format.js";
import { analysisOf, isBusy, run } from "../jobs.js";
import { attempt, reporting } from "../problems.js";
import { own, setAt, state, update, withKeys, withValue } from "../state.js";
import { describeEffect, rolesIn } from "./estimate.js";

const ENDS = ["treatment", "outcome"];
/** What a new treatment or outcome leaves without meaning. */
const OUTDATED = { treatment: ["contrast", "adjust"], outcome: ["adjust"] };
const ESTIMATORS = [["", "auto"], "linear", "additive", "aipw"];
const ESTIMANDS = [
  ["", "everyone"],
  ["att", "the treated"],
];

/** The service takes a level by its label, or by the number that it is. */
const levelOf = (text) => (text.trim() && String(Number(text)) === text ? Number(text) : text);

export class EffectCard {
  #basis;
  #explorer;
  /** @type {Map<string, string[] | null>} Of the treatments tried so far. */
  #levels = new Map();
  /** What the fields show. They are left alone until it changes, since one may be in use. */
  #shown;
  #fields = html("div", { class: "fields" });
  #options = html("div", { class: "fields" });
  #problem = html("div");
  #answer = html("div", { class: "stack" });

  /**
   * @param {import("../state.js").Analysis} basis The search whose graph is used.
   * @param {import("../graph/explorer.js").Explorer} explorer
   */
  constructor(basis, explorer) {
    this.#basis = basis;
    this.#explorer = explorer;
    this.element = html(
      "section",
      { class: "card stack", "aria-label": "Effect", "aria-live": "polite" },
      html("h3", {}, "Estimate an effect"),
      this.#fields,
      html("details", { class: "more" }, html("summary", {}, "How to estimate it"), this.#options),
      this.#problem,
      this.#answer,
    );
    this.show();
    // A question outlives the graph that it was first put to.
    reporting(async () => {
      const last = state.jobs.effects && (await analysisOf(state.jobs.effects).catch(() => null));
      if (last?.request?.job === basis.id) await this.#learnLevels().then(() => this.show());
      else await this.#ask();
    }, this.#problem);
  }

  /** The question, less what this graph lacks. */
  get #question() {
    const { nodes, lags } = this.#basis.result.graph;
    const isStray = (key) =>
      key === "lag" ? !lags : ENDS.includes(key) && !nodes.includes(state.question[key]);
    return withKeys(state.question, (key) => !isStray(key));
  }

  get #isAsked() {
    return Boolean(this.#question.treatment && this.#question.outcome);
  }

  show() {
    const effect = state.effects?.request?.job === this.#basis.id ? state.effects : null;
    const again = () => isBusy("effects") || attempt(() => this.#ask(), this.#problem);
    this.#showFields();
    this.#explorer.label(rolesIn(effect?.result ?? this.#question));
    fill(
      this.#answer,
      effect ? describeEffect(effect) : this.#isAsked && button("Estimate", again),
    );
  }

  #change(key, value) {
    const kept = withKeys(state.question, (other) => !OUTDATED[key]?.includes(other));
    this.#explorer.select([]);
    update({ question: withValue(kept, [key], value) });
    attempt(() => this.#ask(), this.#problem);
  }

  #showFields() {
    const question = this.#question;
    const levels = this.#levels.get(question.treatment);
    const shown = JSON.stringify([question, levels]);
    if (shown === this.#shown) return;
    this.#shown = shown;
    const { nodes, lags } = this.#basis.result.graph;
    const names = [["", "choose"], ...shortNames(nodes, 18)];
    const labelled = (words, control) => html("label", {}, words, control);
    const choice = (words, key, choices) => {
      const onchange = ({ target }) => this.#change(key, target.value || undefined);
      return labelled(
        words,
        html("select", { onchange, "data-key": key }, options(choices, question[key])),
      );
    };
    const onLag = ({ target }) =>
      this.#change("lag", target.value ? target.valueAsNumber : undefined);
    const ends = ["From", "To"].map((words, end) => {
      const value = String(question.contrast?.[end] ?? "");
      const onchange = () => {
        const contrast = ends.map(({ control }) => control.value);
        if (contrast.every(Boolean)) this.#change("contrast", contrast.map(levelOf));
        else if (!contrast.some(Boolean)) this.#change("contrast", undefined);
      };
      const attributes = {
        onchange,
        "data-key": words,
        "data-terms": "contrast",
        "data-words": "From and To",
      };
      return labelled(
        words,
        levels
          ? html("select", attributes, options(levels, value || levels[end]))
          : html("input", { ...attributes, type: "number", step: "any", value }),
      );
    });
    fill(
      this.#fields,
      choice("Treatment", "treatment", names),
      choice("Outcome", "outcome", names),
      levels && ends,
      lags > 0 &&
        labelled(
          "Steps later",
          html("input", {
            type: "number",
            min: 0,
            placeholder: 0,
            value: question.lag,
            onchange: onLag,
            "data-key": "lag",
            "data-terms": "lag",
          }),
        ),
    );
    fill(
      this.#options,
      choice("Estimator", "estimator", ESTIMATORS),
      choice("The effect on", "estimand", ESTIMANDS),
      !levels && ends,
    );
  }

  async #learnLevels() {
    const { treatment } = this.#question;
    const { id, source, result } = this.#basis;
    const isCategory =
      source?.holds === "rows" && own(result.sample.types, treatment) === "categorical";
    if (!isCategory || this.#levels.has(treatment)) return;
    const { x } = await api.get(`${api.jobPath(id)}/pair`, {
      x: treatment,
      y: treatment,
      limit: 1,
    });
    this.#levels.set(treatment, x.levels);
  }

  async #ask() {
    const asked = state.question;
    const isCurrent = () => asked === state.question && state.discover === this.#basis;
    if (!isCurrent()) return;
    setAt(["jobs", "effects"], undefined);
    await this.#learnLevels();
    if (!isCurrent()) return;
    this.show();
    if (!this.#isAsked) return;
    const { id, source } = this.#basis;
    if (!source || source.holds === "statements") return this.#showAdjustment(isCurrent);
    const levels = this.#levels.get(asked.treatment);
    const contrast = levels?.length > 2 ? levels.slice(0, 2).map(levelOf) : undefined;
    await run("effects", { job: id, contrast, ...this.#question });
  }

  /** With no data, the graph can still say what to adjust for. */
  async #showAdjustment(isCurrent) {
    const { treatment, outcome } = this.#question;
    const query = { graph: this.#basis.result.graph, treatment, outcome };
    const { optimal_set: optimal, explanation } = await api.post("v1/graphs/adjustment", query);
    if (!isCurrent()) return;
    this.#explorer.label(rolesIn({ ...query, adjustment_set: optimal }));
    fill(
      this.#answer,
      html("p", {}, explanation),
      optimal?.length > 0 && prose`Adjust for ${listed(optimal)}.`,
      hint("There are no data to estimate it from."),
    );
  }
}
