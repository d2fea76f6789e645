/** The Graph tab: one search's result, to read and to question. */

import { isLine } from "../graph/marks.js";
import { button, byId, fill, hint, html, longList, options } from "../dom.js";
import { counted, fixed, whole } from "../format.js";
import { explainPair } from "../graph/explain.js";
import { Explorer } from "../graph/explorer.js";
import {
  describeSelection,
  edgeButton,
  heading,
  inspectorCard,
  pairName,
} from "../graph/inspector.js";
import {
  asAbsent,
  badge,
  badgeSample,
  byStrength,
  legend,
  strengthSamples,
} from "../graph/looks.js";
import { byPair, changesBetween, pairKey } from "../graph/model.js";
import { ruleSwitches } from "../setup/knowledge.js";
import { findGraph } from "../setup/request.js";
import { moved, restricted, tierOf } from "../setup/rules.js";
import { shareButtons } from "../shell/share.js";
import { state, update, watch } from "../state.js";
import { EffectCard, effectAlone } from "./effect.js";
import { headline, methodName, notices, sampleFacts, titleOf } from "./panel.js";

const CHANGES = {
  added: { sign: "+", word: "added" },
  removed: { sign: "×", word: "removed" },
  turned: { sign: "~", word: "direction changed" },
};

const NO_DATA =
  "This job was sent from elsewhere, or its data have expired. To run it again, choose the data.";

function drawnEdges(graph, changes) {
  const changed = byPair(changes);
  const removed = changes.filter(({ change }) => change === "removed").map(asAbsent);
  return [...removed, ...graph.edges.map(byStrength)].map((edge) => ({
    ...edge,
    badge: CHANGES[changed.get(pairKey(edge))?.change]?.sign,
  }));
}

function tierChoice(name) {
  const knowledge = restricted(state.knowledge, state.variables);
  const tiers = [...knowledge.tiers, []].map((_, index) => [String(index), `Tier ${index + 1}`]);
  const onchange = ({ target }) =>
    update({ knowledge: moved(knowledge, [name], Number(target.value)) });
  return html(
    "label",
    {},
    "Its tier",
    html(
      "select",
      { onchange, "data-key": "tier" },
      options([["-1", "none"], ...tiers], String(tierOf(knowledge, name))),
    ),
  );
}

class DiscoveryView {
  #analysis;
  #explorer;
  #inspector = inspectorCard();
  #knowledge = html("div", { class: "stack" });

  /** @param {import("../state.js").Analysis} analysis */
  constructor(analysis) {
    const { result, earlier } = analysis;
    const { graph } = result;
    const changes = earlier ? changesBetween(earlier, graph) : [];
    const signs = [...new Set(changes.map(({ change }) => CHANGES[change]))];
    const key = legend(
      strengthSamples(graph.edges),
      signs.map(({ sign, word }) => badgeSample(sign, word)),
    );
    this.#analysis = analysis;
    this.#explorer = new Explorer(graph.nodes, [{ edges: drawnEdges(graph, changes) }], key, () =>
      this.#describeSelection(),
    );
    this.effectCard = new EffectCard(analysis, this.#explorer);
    this.content = [
      this.#headline(),
      notices(result, this.#explorer),
      html(
        "div",
        { class: "workspace" },
        this.#explorer.element,
        html(
          "div",
          { class: "side" },
          this.#inspector,
          earlier && this.#changesCard(changes),
          this.effectCard.element,
        ),
      ),
    ];
    this.#describeSelection();
  }

  goTo = (names) => this.#explorer.goTo(names);

  #headline() {
    const { graph, method, sample, stats } = this.#analysis.result;
    const undirected = graph.edges.filter(isLine).length;
    return headline(
      titleOf(methodName(method), this.#analysis),
      [
        counted(graph.nodes.length, "variable"),
        counted(graph.edges.length, "edge") +
          (undirected ? ` (${whole(undirected)} undirected)` : ""),
        graph.kind === "pdag" && "not an equivalence class",
        ...sampleFacts(sample, this.#analysis.request),
        `${fixed(stats.seconds)} s`,
      ],
      shareButtons(this.#analysis, [["graph", "Graph"]]),
    );
  }

  #changesCard(changes) {
    const { graph } = this.#analysis.result;
    const onchange = ({ target }) =>
      this.#explorer.show([{ edges: drawnEdges(graph, target.checked ? changes : []) }]);
    const draw = (edge) =>
      edgeButton(
        this.#explorer,
        edge,
        html(
          "span",
          { class: "row hint" },
          CHANGES[edge.change].word,
          badge(CHANGES[edge.change].sign),
        ),
      );
    return html(
      "section",
      { class: "card stack", "aria-label": "Changes" },
      html("h3", {}, "Changes since the last run"),
      changes.length
        ? [
            longList(changes, draw, {}, 8),
            html(
              "label",
              { class: "tick" },
              html("input", { type: "checkbox", checked: true, onchange }),
              "Mark them on the graph",
            ),
          ]
        : hint("The graph is the same."),
    );
  }

  #describeSelection() {
    const { result, request } = this.#analysis;
    this.showKnowledge();
    describeSelection(this.#inspector, this.#explorer, result.graph, {
      pair: (a, b) => [
        heading(this.#explorer, pairName(result.graph.edges, a, b)),
        explainPair(a, b, result, request),
      ],
      nothing: !state.source && hint(NO_DATA),
      after: this.#knowledge,
    });
  }

  /** The controls that add knowledge about what is selected. */
  showKnowledge() {
    const { selection } = this.#explorer;
    const canRerun =
      selection.length > 0 && selection.every((name) => state.variables.includes(name));
    fill(
      this.#knowledge,
      canRerun && [
        html("h4", {}, "Do you know better?"),
        selection.length === 2 ? ruleSwitches(...selection) : tierChoice(selection[0]),
        button("Run again", findGraph, { "data-key": "run" }),
      ],
    );
  }
}

/** @type {DiscoveryView | null} */
let view = null;

/** Open the Graph tab on a variable or a pair. */
export function showInGraph(names) {
  update({ view: "discover" });
  view.goTo(names);
  byId("discover").querySelector(".inspector").focus();
}

export function startDiscovery() {
  const outcome = byId("discover").querySelector(".outcome");
  byId("run").onclick = findGraph;
  watch(["source", "running", "discover"], () => {
    byId("run").disabled = !state.source;
    byId("run").ariaDisabled = "discover" in state.running;
    byId("run").textContent = state.source && state.discover ? "Run again" : "Find the graph";
  });
  watch(["discover"], () => {
    view = state.discover && new DiscoveryView(state.discover);
    fill(outcome, view?.content);
  });
  watch(["effects"], () => {
    if (view) view.effectCard.show(state.effects);
    else fill(outcome, state.effects && effectAlone(state.effects));
  });
  watch(["knowledge", "variables"], () => view?.showKnowledge());
}
