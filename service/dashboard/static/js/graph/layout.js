/** A box for each variable and a course for each edge, from the service, as its exports have them. */

import * as api from "../api.js";
import { endsOf } from "./marks.js";

/** @typedef {{x: number, y: number, width: number, height: number, label: string}} Box */

// These follow core/io/export/layout.py.
const HEIGHT = 30;
const [MOST_ROUTED_NODES, MOST_ROUTED_EDGES] = [50, 100];
const widthFor = (label) =>
  Math.max(
    44,
    [...label].reduce((sum, letter) => sum + (letter < "\x80" ? 8.5 : 12), 22),
  );

/** In a larger graph the edges run straight. */
export const isRouted = (nodeCount, edgeCount) =>
  nodeCount <= MOST_ROUTED_NODES && edgeCount <= MOST_ROUTED_EDGES;

/** Only whether it has a direction matters here, so a figure can mix the edges of two graphs. */
function plain(edge) {
  const { source, target, lag } = edge;
  const ends = endsOf(edge);
  return {
    source,
    target,
    lag,
    type: lag || ends.source !== ends.target ? "directed" : "undirected",
  };
}

/**
 * @param {Map<string, string>} labels Each node, with the text in its box.
 * @param {import("./model.js").Edge[][]} edgeLists One for each graph that shares the layout.
 * @param {string[][]} tiers
 */
export async function layOut(labels, edgeLists, tiers) {
  const nodes = [...labels.keys()];
  const arrangement = { labels: Object.fromEntries(labels) };
  const { positions, routes } = await api.post("v1/graphs/layout", {
    graphs: edgeLists.map((edges) => ({ nodes, edges: edges.map(plain) })),
    tiers: tiers.map((tier) => tier.filter((name) => labels.has(name))),
    routes: true,
    ...arrangement,
  });
  const boxes = new Map(
    [...labels].map(([name, label]) => [
      name,
      { ...positions[name], width: widthFor(label), height: HEIGHT, label },
    ]),
  );
  return { boxes, routes, figure: { ...arrangement, positions } };
}
