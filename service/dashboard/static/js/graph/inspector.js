/** The card that describes what is selected. */

import { button, fill, hint, html, longList, named, options } from "../dom.js";
import { fixed } from "../format.js";
import { edgeName } from "./explain.js";
import { lagText } from "./marks.js";
import { edgeBetween, edgesAt } from "./model.js";

/** @typedef {import("./explorer.js").Explorer} Explorer */

export const pairName = (edges, a, b, lag) => {
  const edge = edgeBetween(edges, a, b, lag);
  return edge ? edgeName(edge) : [named(a), " and ", named(b), lagText({ lag })];
};

/** A row that selects an edge. @param {Explorer} explorer */
export const edgeButton = (explorer, edge, aside) =>
  button(
    [html("span", {}, edgeName(edge)), aside],
    () => explorer.goTo([edge.source, edge.target], edge.lag),
    { class: "line-item" },
  );

/** @param {Explorer} explorer */
export const heading = (explorer, title) =>
  html(
    "div",
    { class: "row spread" },
    html("h3", {}, title),
    button("Clear", () => explorer.select([]), { class: "quiet" }),
  );

/** A variable's edges, and a way to any pair that it is in. @param {Explorer} explorer */
function describeVariable(explorer, { nodes, edges }, name) {
  const own = edgesAt(edges, name);
  const others = options([["", "choose a variable"], ...nodes.filter((other) => other !== name)]);
  const onchange = ({ target }) => explorer.goTo([name, target.value]);
  const draw = (edge) =>
    edgeButton(
      explorer,
      edge,
      edge.strength != null && html("span", { class: "hint" }, fixed(edge.strength)),
    );
  return [
    heading(explorer, named(name)),
    own.length ? longList(own, draw) : hint("It has no edge."),
    html(
      "label",
      {},
      "Click a second variable to ask about the pair, or",
      html("select", { onchange }, others),
    ),
  ];
}

const INVITATION =
  "Click an edge to learn why it is there. Click two variables to learn why they are not joined.";

/**
 * Fill the card for what is selected: nothing, a variable of `graph`, or a pair.
 * @param {Explorer} explorer
 * @param {{pair: Function, nothing?: Node, after?: Node}} parts What a view has to say of a
 *   pair; what it adds to the invitation; and what it adds after a variable or a pair.
 */
export function describeSelection(inspector, explorer, graph, { pair, nothing, after }) {
  const [a, b] = explorer.selection;
  if (a === undefined) return fill(inspector, hint(INVITATION), nothing);
  const story = b === undefined ? describeVariable(explorer, graph, a) : pair(a, b, explorer.lag);
  fill(inspector, story, after);
  // A pair's story is long, and its card may be below the graph.
  if (b !== undefined) inspector.scrollIntoView({ block: "nearest" });
}

export const inspectorCard = () =>
  html("section", {
    class: "card stack inspector",
    tabindex: -1,
    "aria-label": "Selection",
    "aria-live": "polite",
  });
