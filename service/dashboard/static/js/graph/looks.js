/** What an edge's width and colour mean, and the legend that says so. */

import { html, svg } from "../dom.js";
import { shapeOf } from "./geometry.js";
import { endsOf } from "./marks.js";

export const widthOf = (weight) => 1.2 + 3.4 * weight;

/** @returns {import("./drawing.js").DrawnEdge} */
export function byStrength(edge) {
  if (edge.strength == null) return { ...edge, tone: "plain", weight: 0.15 };
  return {
    ...edge,
    tone: edge.strength < 0 ? "negative" : "positive",
    weight: Math.abs(edge.strength),
  };
}

export const byShare = (edge, share) => ({ ...edge, tone: "share", weight: share ** 2 });

export const asAbsent = (edge) => ({ ...edge, tone: "absent", weight: 0 });

const MEANINGS = { undirected: "direction unknown, which does not mean a hidden cause" };
const PAG_MEANINGS = {
  directed: "a cause, maybe not a direct one",
  partially_directed: "a cause this way, or a hidden cause",
  nondirected: "a cause either way, or a hidden cause",
  bidirected: "a hidden cause of both",
};
const SAMPLE_COURSE = [1, 9, 17, 27].map((x) => ({ x, y: 6 }));

export const edgeShapes = ({ line, marks }, weight) => [
  svg("path", { class: "line", d: line, "stroke-width": widthOf(weight) }),
  marks.map(([tag, attributes]) => svg(tag, attributes)),
];

export const badgeShape = (sign, x, y) =>
  svg(
    "g",
    { class: "badge", transform: `translate(${x} ${y})` },
    svg("circle", { r: 7.5 }),
    svg("text", {}, sign),
  );

const icon = (width, attributes, content) =>
  svg("svg", { width, height: 12, "aria-hidden": "true", ...attributes }, content);

/** One entry of a legend: a short edge, and its meaning. */
export function sample({ tone = "plain", weight = 0.1, type = "undirected" }, meaning) {
  const shapes = edgeShapes(shapeOf(SAMPLE_COURSE, endsOf({ type }), 0), weight);
  return html("li", {}, icon(28, { class: `edge ${tone}`, "--weight": weight }, shapes), meaning);
}

export const badge = (sign) => icon(16, {}, badgeShape(sign, 8, 6));

export const badgeSample = (sign, meaning) => html("li", {}, badge(sign), meaning);

export function strengthSamples(edges) {
  const isSigned = edges.map(({ strength }) => strength != null);
  return [
    isSigned.includes(true) && [
      sample({ tone: "positive", weight: 0.5 }, "positive"),
      sample({ tone: "negative", weight: 0.5 }, "negative"),
      html("li", {}, "wider is a stronger partial correlation"),
    ],
    isSigned.includes(false) &&
      sample({ tone: "plain", weight: 0.15 }, "no sign, as with categories"),
  ];
}

/** An entry for each type of edge that is not plain to read. */
export function markSamples({ kind, edges }) {
  const types = new Set(edges.map(({ type }) => type));
  return [
    Object.entries(kind === "pag" ? PAG_MEANINGS : MEANINGS).map(
      ([type, meaning]) => types.has(type) && sample({ type }, meaning),
    ),
    edges.some(({ lag }) => lag) &&
      html(
        "li",
        {},
        `a number is a lag: the ${kind === "pag" ? "edge starts" : "cause comes"} that many steps earlier`,
      ),
  ];
}
