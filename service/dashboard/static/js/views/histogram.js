/** A histogram of whole numbers. */

import { svg } from "../dom.js";
import { whole } from "../format.js";

const [WIDTH, HEIGHT] = [720, 200];
const MARGIN = { left: 56, right: 28, top: 12, bottom: 48 };
const MOST_BINS = 20;

/** The least of 1, 2, 5, 10, 20, ... that covers `extent` in at most `most` steps. */
function roundStep(extent, most) {
  const least = Math.max(1, extent / most);
  const power = 10 ** Math.floor(Math.log10(least));
  return [1, 2, 5, 10].map((factor) => factor * power).find((step) => step >= least);
}

const multiples = (step, limit) =>
  Array.from({ length: Math.floor(limit / step) + 1 }, (_, index) => index * step);

export function histogram(values, xTitle, yTitle) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const step = roundStep(high - low, MOST_BINS);
  const first = Math.floor(low / step) * step;
  const counts = multiples(step, high - first).map(() => 0);
  for (const value of values) counts[Math.floor((value - first) / step)]++;
  const rung = roundStep(Math.max(...counts), 5);
  const tallest = rung * Math.ceil(Math.max(...counts) / rung);
  const binWidth = WIDTH / counts.length;
  const y = (count) => HEIGHT * (1 - count / tallest);
  const boundary = (bin) => first + bin * step;

  const viewBox = [
    -MARGIN.left,
    -MARGIN.top,
    WIDTH + MARGIN.left + MARGIN.right,
    HEIGHT + MARGIN.top + MARGIN.bottom,
  ].join(" ");
  return svg(
    "svg",
    {
      class: "histogram",
      viewBox,
      role: "img",
      "aria-label": `Histogram. ${xTitle}, from ${whole(low)} to ${whole(high)}.`,
    },
    multiples(rung, tallest).map((count) => [
      svg("line", { x2: WIDTH, y1: y(count), y2: y(count) }),
      svg("text", { x: -8, y: y(count), "text-anchor": "end" }, whole(count)),
    ]),
    counts.map((count, bin) =>
      svg(
        "rect",
        { x: bin * binWidth + 1, y: y(count), width: binWidth - 2, height: HEIGHT - y(count) },
        svg("title", {}, `${whole(boundary(bin))} to ${whole(boundary(bin + 1) - 1)}: ${count}`),
      ),
    ),
    multiples(roundStep(counts.length, 10), counts.length).map((bin) =>
      svg("text", { x: bin * binWidth, y: HEIGHT + 14 }, whole(boundary(bin))),
    ),
    svg("text", { x: WIDTH / 2, y: HEIGHT + 38 }, xTitle),
    svg("text", { transform: `translate(-46 ${HEIGHT / 2}) rotate(-90)` }, yTitle),
  );
}
