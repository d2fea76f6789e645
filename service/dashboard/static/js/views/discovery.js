/** The Graph tab: one search's result, to read and to question. */

import { button, byId, fill, hint, html, options } from "../dom.js";
import { counted, fixed, whole } from "../format.js";
import { explainPair } from "../graph/explain.js";
import { Explorer } from "../graph/explorer.js";
import { describeSelection, heading, inspectorCard, pairName } from "../graph/inspector.js";
import { byStrength, markSamples, strengthSamples } from "../graph/looks.js";
import { isLine } from "../graph/marks.js";
import { edgeBetween } from "../graph/model.js";
import { isBusy } from "../jobs.js";
import { reporting } from "../problems.js";
import { ruleSwitches } from "../setup/knowledge.js";
import { findGraph } from "../setup/request.js";
import { moved, tierOf } from "../setup/rules.js";
import { shareButtons } from "../shell/share.js";
import { own, setAt, state, update, watch } from "../state.js";
import { changesCard, differenceOf, withChanges } from "./changes.js";
import { EffectCard } from "./effect.js";
import { describeEffect, rolesIn } from "./estimate.js";
import { fitCard, shiftsCard } from "./findings.js";
import { choiceOf, headline, methodName, notices, sampleFacts, titleOf } from "./panel.js";
import { pairPlot } from "./plot.js";

const NO_DATA =
  "This job’s data have gone. To run it again, choose the same file: the setup is kept.";

const NOT_COMPARABLE =
  "No changes are marked, since only one of the two searches allows hidden causes.";

function variableFields(name) {
  const { knowledge } = state;
  const tiers = [...knowledge.tiers, []].map((_, index) => [String(index), `Tier ${index + 1}`]);
  const move = ({ target }) =>
    update({ knowledge: moved(knowledge, [name], Number(target.value)) });
  const rename = ({ target }) => setAt(["labels", name], target.value.trim() || undefined);
  return html(
    "div",
    { class: "fields" },
    html(
      "label",
      {},
      "Its tier",
      html(
        "select",
        { onchange: move, "data-key": "tier" },
        options([["-1", "none"], ...tiers], String(tierOf(knowledge, name))),
      ),
    ),
    html(
      "label",
      {},
      "Drawn as",
      html("input", {
        onchange: rename,
        value: own(state.labels, name),
        placeholder: name,
        maxlength: 60,
      }),
    ),
  );
}

class DiscoveryView {
  #analysis;
  #inspector = inspectorCard();
  #knowledge = html("div", { class: "stack" });
  #changes = html("div");
  #fit = html("div");

  /** @param {import("../state.js").Analysis} analysis */
  constructor(analysis) {
    const { result } = analysis;
    this.#analysis = analysis;
    this.explorer = new Explorer(result, () => this.#describeSelection());
    this.effectCard = new EffectCard(analysis, this.explorer);
    const cards = [
      this.#inspector,
      this.#changes,
      shiftsCard(result, this.explorer),
      this.effectCard.element,
      this.#fit,
    ];
    this.content = [
      this.#headline(),
      choiceOf(result),
      notices(result, this.explorer),
      html(
        "div",
        { class: "workspace" },
        this.explorer.element,
        html("div", { class: "side" }, cards),
      ),
    ];
    this.#describeSelection();
    this.showGraph();
    this.showFit();
  }

  /** With its difference from the earlier search, if there is one. */
  async showGraph() {
    const {
      id,
      result: { graph },
    } = this.#analysis;
    const { earlier } = state;
    const draw = (changes) => {
      const { edges, entries } = withChanges(graph, changes);
      this.explorer.show([{ edges }], [strengthSamples(graph.edges), entries, markSamples(graph)]);
    };
    let difference;
    if (earlier?.result.graph && earlier.id !== id) {
      await reporting(async () => (difference = await differenceOf(earlier.result.graph, graph)));
    }
    if (earlier !== state.earlier) return;
    fill(
      this.#changes,
      difference === null
        ? hint(NOT_COMPARABLE)
        : difference && changesCard(difference, earlier, this.explorer, draw),
    );
    draw(difference?.edges ?? []);
  }

  showFit() {
    const { id, result } = this.#analysis;
    const fit = state.check?.request?.job === id ? state.check.result : result.fit;
    fill(this.#fit, fitCard(fit, this.#analysis, this.explorer));
  }

  #headline() {
    const { result } = this.#analysis;
    const { graph, method, stats } = result;
    const undirected = graph.edges.filter(isLine).length;
    return headline(
      titleOf(methodName(method), this.#analysis),
      [
        counted(graph.nodes.length, "variable"),
        counted(graph.edges.length, "edge") +
          (undirected ? ` (${whole(undirected)} undirected)` : ""),
        graph.lags > 0 && `up to ${counted(graph.lags, "step")} back`,
        graph.kind === "pdag" && "not an equivalence class",
        ...sampleFacts(result),
        result.fit && (result.fit.fits ? "fits the data" : "does not fit the data"),
        `${fixed(stats.seconds)} s`,
      ],
      shareButtons(this.#analysis, [["graph", "Graph"]], this.explorer),
    );
  }

  #describeSelection() {
    const { result, source } = this.#analysis;
    this.showKnowledge();
    describeSelection(this.#inspector, this.explorer, result.graph, {
      pair: (a, b, lag) => [
        heading(this.explorer, pairName(result.graph.edges, a, b, lag)),
        explainPair(a, b, lag, result),
        pairPlot(
          this.#analysis,
          edgeBetween(result.graph.edges, a, b, lag) ?? { source: a, target: b, lag },
        ),
      ],
      nothing: !source && hint(NO_DATA),
      after: this.#knowledge,
    });
  }

  /** The controls that add knowledge about what is selected. */
  showKnowledge() {
    const { selection, lag } = this.explorer;
    const canRerun =
      !lag && selection.length > 0 && selection.every((name) => state.variables.includes(name));
    fill(
      this.#knowledge,
      canRerun && [
        html("h4", {}, "Do you know better?"),
        selection.length === 2 ? ruleSwitches(...selection) : variableFields(selection[0]),
        button("Run again", findGraph, { "data-key": "run" }),
      ],
    );
  }
}

/** An effect or a check that rests on no search of its own, with its graph if it has one. */
function questionAlone() {
  const analysis = state.effects ?? state.check;
  if (!analysis) return null;
  const { kind, result, request } = analysis;
  const card =
    kind === "check"
      ? [fitCard(result), shareButtons(analysis)]
      : html(
          "section",
          { class: "card stack", "aria-label": "Effect" },
          html("h2", {}, "Effect"),
          describeEffect(analysis),
        );
  const given = result.graph ?? request?.graph;
  if (!given) return card;
  const graph = { ...given, edges: given.edges.map((edge) => ({ type: "directed", ...edge })) };
  const explorer = new Explorer({ graph }, () => {});
  explorer.label(rolesIn(result));
  explorer.show(
    [{ edges: graph.edges.map(byStrength) }],
    [strengthSamples(graph.edges), markSamples(graph)],
  );
  return html(
    "div",
    { class: "workspace" },
    explorer.element,
    html("div", { class: "side" }, card),
  );
}

/** @type {DiscoveryView | null} */
let view = null;

/** Open the Graph tab on a variable or a pair. */
export function showInGraph(names) {
  update({ view: "discover" });
  view.explorer.goTo(names.filter((name) => state.discover.result.graph.nodes.includes(name)));
  byId("discover").querySelector(".inspector").focus();
}

export function startDiscovery() {
  const outcome = byId("discover").querySelector(".outcome");
  byId("run").onclick = findGraph;
  watch(["source", "running", "jobs", "discover"], () => {
    byId("run").disabled = !state.source;
    byId("run").ariaDisabled = isBusy("discover");
    byId("run").textContent = state.source && state.discover ? "Run again" : "Find the graph";
  });
  watch(["discover"], () => {
    view = state.discover && new DiscoveryView(state.discover);
    fill(outcome, view?.content);
  });
  watch(["discover", "effects", "check"], () => view || fill(outcome, questionAlone()));
  watch(["effects", "question"], () => view?.effectCard.show());
  watch(["check"], () => view?.showFit());
  watch(["earlier", "labels"], () => view?.showGraph());
  watch(["knowledge", "variables"], () => view?.showKnowledge());
}
