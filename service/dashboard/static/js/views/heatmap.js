/** A correlation matrix as a heat map. */

import { fill, html, named, svg } from "../dom.js";
import { fixed, shortNames } from "../format.js";
import { DIRECTIONS } from "../graph/camera.js";

const SIDE = 600;
const MOST_NAMED = 50;
const MOST_NUMBERED = 16;
// Laid over the page with an opacity that follows the size, they suit both themes.
const POSITIVE = [47, 134, 210];
const NEGATIVE = [224, 118, 30];
const FULL_OPACITY = 0.85;

/** One pixel a cell: as elements, the cells of a large matrix would stall the page. */
function picture(matrix) {
  const canvas = html("canvas", { width: matrix.length, height: matrix.length });
  const pixels = new ImageData(matrix.length, matrix.length);
  matrix
    .flat()
    .forEach((r, cell) =>
      pixels.data.set(
        [...(r < 0 ? NEGATIVE : POSITIVE), 255 * FULL_OPACITY * Math.abs(r)],
        4 * cell,
      ),
    );
  canvas.getContext("2d").putImageData(pixels, 0, 0);
  return canvas.toDataURL();
}

/** The colours from -1 to 1. */
function scale() {
  const colour = (channels) => `rgb(${channels.join(" ")} / ${FULL_OPACITY})`;
  return html(
    "div",
    { class: "row hint" },
    "−1",
    html("span", { class: "scale", "--from": colour(NEGATIVE), "--to": colour(POSITIVE) }),
    "1",
  );
}

/** @param {(pair: string[]) => void} onPick */
export function heatMap({ variables, matrix }, onPick) {
  const count = variables.length;
  const cell = SIDE / count;
  const middle = (index) => (index + 0.5) * cell;
  const labels = count <= MOST_NAMED ? [...shortNames(variables, 18).values()] : [];
  const fontSize = Math.min(15, cell * 0.85);
  const margin = 24 + fontSize * 0.75 * Math.max(0, ...labels.map(({ length }) => length));
  const readout = html(
    "p",
    { role: "status" },
    "Point at a cell for its value, and click it to see the pair in the graph.",
  );
  const cursor = svg("rect", { class: "cursor", width: cell, height: cell, visibility: "hidden" });
  let [row, column] = [0, 0];

  function moveTo(...place) {
    [row, column] = place.map((index) => Math.max(0, Math.min(count - 1, Math.floor(index))));
    cursor.setAttribute("transform", `translate(${column * cell} ${row * cell})`);
    cursor.removeAttribute("visibility");
    fill(
      readout,
      named(variables[row]),
      " and ",
      named(variables[column]),
      ": ",
      html("strong", {}, fixed(matrix[row][column])),
    );
  }
  const pick = () => onPick([...new Set([variables[row], variables[column]])]);
  function onpointermove({ currentTarget, clientX, clientY }) {
    const { left, top, width } = currentTarget.getBoundingClientRect();
    moveTo((count * (clientY - top)) / width, (count * (clientX - left)) / width);
  }
  function onkeydown(event) {
    const direction = DIRECTIONS[event.key];
    if (direction) moveTo(row + direction[1], column + direction[0]);
    else if (event.key === "Enter") pick();
    else return;
    event.preventDefault();
  }

  const label = "Heat map. Arrow keys move between cells, and Enter shows the pair in the graph.";
  const viewBox = [-margin, -margin * 0.75, SIDE + margin * 1.5, SIDE + margin * 0.75 + 2].join(
    " ",
  );
  const map = svg(
    "svg",
    {
      class: "heat-map",
      viewBox,
      tabindex: 0,
      role: "application",
      "aria-label": label,
      "font-size": fontSize,
      onkeydown,
    },
    svg("image", {
      href: picture(matrix),
      width: SIDE,
      height: SIDE,
      onpointermove,
      onpointerdown: onpointermove,
      onclick: pick,
    }),
    svg("rect", { class: "border", width: SIDE, height: SIDE }),
    labels.map((text, index) => [
      svg("text", { x: -8, y: middle(index), "text-anchor": "end" }, text),
      svg("text", { transform: `translate(${middle(index)} -10) rotate(-45)` }, text),
    ]),
    count <= MOST_NUMBERED &&
      matrix.map((values, i) =>
        values.map((r, j) =>
          svg(
            "text",
            {
              x: middle(j),
              y: middle(i),
              "text-anchor": "middle",
              "font-size": Math.min(16, cell * 0.3),
            },
            fixed(r),
          ),
        ),
      ),
    cursor,
  );
  return html(
    "section",
    { class: "card stack chart" },
    html("div", { class: "row spread" }, readout, scale()),
    map,
  );
}
