/** What an edge's width and colour mean, and the legend that says so. */

import { html, svg } from "../dom.js";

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

/** One entry of a legend: a short edge, and its meaning. */
export function sample({ tone, weight }, meaning) {
  const line = svg("path", { class: "line", d: "M1,6 H25", "stroke-width": widthOf(weight) });
  const picture = svg(
    "svg",
    { width: 26, height: 12, class: `edge ${tone}`, "--weight": weight, "aria-hidden": "true" },
    line,
  );
  return html("li", {}, picture, meaning);
}

export const badge = (sign) => html("span", { class: "sign", "aria-hidden": "true" }, sign);

export const badgeSample = (sign, meaning) => html("li", {}, badge(sign), meaning);

export function strengthSamples(edges) {
  const isSigned = edges.map(({ strength }) => strength != null);
  return [
    isSigned.includes(true) && [
      sample({ tone: "positive", weight: 0.5 }, "positive"),
      sample({ tone: "negative", weight: 0.5 }, "negative"),
      html("li", {}, "wider is stronger"),
    ],
    isSigned.includes(false) &&
      sample({ tone: "plain", weight: 0.15 }, "no sign, as with categories"),
  ];
}

export const legend = (...entries) =>
  html(
    "ul",
    { class: "legend", "aria-label": "Legend" },
    entries,
    html(
      "li",
      {},
      "An edge with no arrow has an unknown direction. It does not mean a hidden cause.",
    ),
  );
