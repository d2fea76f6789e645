/** A box for each variable, placed by the service. */

import * as api from "../api.js";
import { shortened } from "../format.js";

/** @typedef {{x: number, y: number, width: number, height: number, label: string}} Box */

// The service leaves this much room for a name.
const HEIGHT = 30;
const LETTER_WIDTH = 8.5;
const PADDING = 22;

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `500 14px ${getComputedStyle(document.documentElement).fontFamily}`;

/**
 * @param {string[]} nodes
 * @param {import("./model.js").Edge[][]} edgeLists One for each graph that shares the layout.
 * @returns {Promise<Map<string, Box>>}
 */
export async function layOut(nodes, edgeLists) {
  const labels = nodes.map((name) => shortened(name));
  const widths = labels.map((label) => ruler.measureText(label).width);
  // The room should fit the label as it is drawn, so each name is sent as a number that long.
  const standIns = new Map(
    nodes.map((name, v) => [name, String(v).padStart(Math.ceil(widths[v] / LETTER_WIDTH), "0")]),
  );
  const graphs = edgeLists.map((edges) => ({
    nodes: [...standIns.values()],
    edges: edges.map(({ source, target, type }) => ({
      source: standIns.get(source),
      target: standIns.get(target),
      type,
    })),
  }));
  const { positions } = await api.post("v1/graphs/layout", { graphs });
  return new Map(
    nodes.map((name, v) => [
      name,
      {
        ...positions[standIns.get(name)],
        width: Math.max(44, widths[v] + PADDING),
        height: HEIGHT,
        label: labels[v],
      },
    ]),
  );
}
