/** The difference between the graph on show and that of another job. */

import * as api from "../api.js";
import { hint, html, listed, longList, prose } from "../dom.js";
import { linkTo } from "../history.js";
import { edgeButton } from "../graph/inspector.js";
import { asAbsent, badge, badgeSample, byStrength } from "../graph/looks.js";
import { byPair, pairKey } from "../graph/model.js";

const CHANGES = {
  added: { sign: "+", word: "added" },
  removed: { sign: "×", word: "removed" },
  turned: { sign: "~", word: "direction changed" },
};

/** Null if one graph allows hidden causes and the other does not, since their arrows differ in meaning. */
export async function differenceOf(before, after) {
  if ((before.kind === "pag") !== (after.kind === "pag")) return null;
  const difference = await api.post("v1/graphs/diff", { before, after });
  const marked = (edges, change) => edges.map((edge) => ({ ...edge, change }));
  const nodes = new Set(after.nodes);
  const isDrawable = ({ source, target }) => nodes.has(source) && nodes.has(target);
  const edges = [
    ...marked(difference.added, "added"),
    ...marked(
      difference.changed.map((edge) => edge.after),
      "turned",
    ),
    ...marked(difference.removed.filter(isDrawable), "removed"),
  ];
  return { ...difference, edges };
}

/** A graph's edges with these changes marked, and the legend's entries for the marks. */
export function withChanges(graph, changes) {
  const changed = byPair(changes);
  const removed = changes.filter(({ change }) => change === "removed").map(asAbsent);
  const signs = new Set(changes.map(({ change }) => CHANGES[change]));
  return {
    edges: [...removed, ...graph.edges.map(byStrength)].map((edge) => ({
      ...edge,
      badge: CHANGES[changed.get(pairKey(edge))?.change]?.sign,
    })),
    entries: [...signs].map(({ sign, word }) => badgeSample(sign, word)),
  };
}

/** @param {(changes: object[]) => void} mark Draws the graph with some changes marked. */
export function changesCard(
  { edges, nodes_added: added, nodes_removed: removed },
  earlier,
  explorer,
  mark,
) {
  const onchange = ({ target }) => mark(target.checked ? edges : []);
  const draw = (edge) => {
    const { word, sign } = CHANGES[edge.change];
    return edgeButton(explorer, edge, html("span", { class: "row hint" }, word, badge(sign)));
  };
  return html(
    "section",
    { class: "card stack", "aria-label": "Changes" },
    html("h3", {}, "Changes since ", html("a", { href: linkTo(earlier.id) }, "the other search")),
    added.length > 0 && prose`New: ${listed(added)}.`,
    removed.length > 0 && prose`Gone, with any edges: ${listed(removed)}.`,
    edges.length
      ? [
          longList(edges, draw, {}, 8),
          html(
            "label",
            { class: "tick" },
            html("input", { type: "checkbox", checked: true, onchange }),
            "Mark them on the graph",
          ),
        ]
      : hint(removed.length ? "The other edges are the same." : "The edges are the same."),
  );
}
