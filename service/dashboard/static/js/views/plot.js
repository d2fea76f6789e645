/** A small plot of the rows behind a pair. */

import * as api from "../api.js";
import { fill, hint, html, listed, svg } from "../dom.js";
import { counted, shortNames, significant, whole } from "../format.js";
import { reporting } from "../problems.js";

const [WIDTH, HEIGHT] = [216, 140];
const MARGIN = { left: 66, right: 6, top: 6, bottom: 38 };
const MOST_NAMED_LEVELS = 6;
const JITTER = 0.6;
// Multiples of these spread evenly, and the same rows always land in the same places.
const [ACROSS, UP] = [0.7548776662, 0.5698402909];

/** Each value's place from 0 to 1, and the ticks. A level's rows are spread over its band. */
function axisOf({ values, levels }, step) {
  const [low, high] = levels
    ? [-0.5, levels.length - 0.5]
    : [Math.min(...values), Math.max(...values)];
  const place = (value) => 0.04 + (0.92 * (value - low)) / (high - low || 1);
  const spread = (row) => (levels ? JITTER * (((row * step) % 1) - 0.5) : 0);
  const ticks = levels
    ? [...shortNames(levels, 8).values()].map((text, code) => [text, place(code)])
    : [low, high].map((value) => [significant(value), place(value)]);
  return {
    places: values.map((value, row) => place(value + spread(row))),
    ticks: ticks.length > MOST_NAMED_LEVELS ? [ticks[0], ticks.at(-1)] : ticks,
  };
}

function scatter({ x, y }) {
  const [across, up] = [axisOf(x, ACROSS), axisOf(y, UP)];
  const titles = shortNames([x.name, y.name], 22);
  const { left, right, top, bottom } = MARGIN;
  return svg(
    "svg",
    {
      class: "plot",
      viewBox: [-left, -top, WIDTH + left + right, HEIGHT + top + bottom].join(" "),
      role: "img",
      "aria-label": `Plot of ${y.name} against ${x.name}`,
    },
    svg("rect", { width: WIDTH, height: HEIGHT }),
    across.places.map((place, row) =>
      svg("circle", { cx: place * WIDTH, cy: (1 - up.places[row]) * HEIGHT, r: 2 }),
    ),
    across.ticks.map(([text, place]) =>
      svg("text", { x: place * (WIDTH - 16) + 8, y: HEIGHT + 10 }, text),
    ),
    up.ticks.map(([text, place]) =>
      svg("text", { x: -4, y: (1 - place) * HEIGHT, "text-anchor": "end" }, text),
    ),
    svg("text", { x: WIDTH / 2, y: HEIGHT + 28 }, titles.get(x.name)),
    svg(
      "text",
      { transform: `translate(${8 - left} ${HEIGHT / 2}) rotate(-90)` },
      titles.get(y.name),
    ),
  );
}

function caption({ x, given, n }) {
  const shown = x.values.length < n ? `${whole(x.values.length)} of ` : "";
  const held = given.length
    ? ["less what a line in ", listed(given), " explains"]
    : "with nothing held fixed";
  return hint(`${shown}${counted(n, "row")}, unweighted, `, held, ".");
}

/** @param {import("../state.js").Analysis} analysis */
export function pairPlot({ id, source }, { source: x, target: y, lag }, given = []) {
  if (source?.holds !== "rows") return null;
  const slot = html("figure", { class: "pair-plot" });
  const query = [["x", x], ["y", y], ["lag", lag ?? 0], ...given.map((name) => ["given", name])];
  reporting(async () => {
    const pair = await api.get(`${api.jobPath(id)}/pair`, query);
    fill(slot, pair.n > 0 && scatter(pair), caption(pair));
  }, slot);
  return slot;
}
