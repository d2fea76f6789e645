/** One graph as SVG. */

import { svg } from "../dom.js";
import { DIRECTIONS } from "./camera.js";
import { shapeOf } from "./geometry.js";
import { isRouted } from "./layout.js";
import { badgeShape, edgeShapes, widthOf } from "./looks.js";
import { endsOf, lagText } from "./marks.js";
import { joins } from "./model.js";

/**
 * @typedef {object} Look How an edge is drawn.
 * @property {"positive" | "negative" | "plain" | "share" | "absent"} tone
 * @property {number} weight From 0 to 1. It sets the width.
 * @property {string} [badge] A sign that marks the edge out.
 *
 * @typedef {import("./model.js").Edge & Look} DrawnEdge
 */

// Capitals may be wider than the room that a layout leaves for a letter.
const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `500 14px ${getComputedStyle(document.documentElement).fontFamily}`;

function edgeElement(edge, course) {
  const { source, target, lag, tone, weight, badge } = edge;
  const shape = shapeOf(course, endsOf(edge), widthOf(weight));
  const { x, y } = shape.middle;
  // Two arrowheads do not show which end is the earlier.
  const label = edge.type === "bidirected" ? `${lag} from ${source}` : lag;
  const element = svg(
    "g",
    { class: `edge ${tone} ${badge ? "marked" : ""}`, "--weight": weight },
    svg("title", {}, `${source} ${endsOf(edge).sign} ${target}${lagText(edge)}`),
    svg("path", { class: "halo", d: shape.whole }),
    edgeShapes(shape, weight),
    lag > 0 &&
      svg(
        "text",
        { class: "lag", x: source === target ? x + 12 : x, y: badge ? y - 14 : y },
        label,
      ),
    badge && badgeShape(badge, x, y),
  );
  return { element, points: shape.points };
}

function nodeElement(name, { x, y, width, height, label }) {
  return svg(
    "g",
    {
      class: "node",
      transform: `translate(${x} ${y})`,
      role: "button",
      "aria-label": name,
      tabindex: -1,
    },
    svg("title", {}, name),
    svg("rect", { x: -width / 2, y: -height / 2, width, height, rx: 8 }),
    svg(
      "text",
      {
        class: "label",
        textLength: ruler.measureText(label).width > width - 8 && width - 8,
        lengthAdjust: "spacingAndGlyphs",
      },
      label,
    ),
    svg("text", { class: "role", y: 7.5 }),
  );
}

/** The variable that an arrow key leads to: the nearest, counting a step aside as two ahead. */
function nextInDirection(boxes, from, [dx, dy]) {
  const origin = boxes.get(from);
  let best = { name: from, cost: Infinity };
  for (const [name, box] of boxes) {
    const [x, y] = [box.x - origin.x, box.y - origin.y];
    const ahead = x * dx + y * dy;
    const cost = ahead + 2 * Math.abs(x * dy - y * dx);
    if (ahead > 0 && cost < best.cost) best = { name, cost };
  }
  return best.name;
}

export class Drawing {
  #nodes = new Map();
  #edges = [];

  /**
   * @param {DrawnEdge[]} edges
   * @param {{x: number, y: number}[][]} courses One for each edge.
   * @param {Map<string, import("./layout.js").Box>} boxes
   * @param {{onNode: Function, onEdge: Function, onNothing: Function, onFocus: Function}} listeners
   */
  constructor(edges, courses, boxes, listeners) {
    for (const [at, edge] of edges.entries()) {
      const drawn = edgeElement(edge, courses[at]);
      drawn.element.onclick = () => listeners.onEdge(edge);
      this.#edges.push({ edge, ...drawn });
    }
    for (const name of boxes.keys()) this.#addNode(name, boxes, listeners);
    this.#nodes.values().next().value.tabIndex = 0;
    const backdrop = svg("rect", {
      class: "backdrop",
      x: -1e6,
      y: -1e6,
      width: 2e6,
      height: 2e6,
      onclick: listeners.onNothing,
    });
    const label = "Graph. Arrow keys move between variables, and Enter picks one.";
    this.element = svg(
      "svg",
      {
        class: `drawing ${isRouted(boxes.size, edges.length) ? "" : "straight"}`,
        role: "group",
        "aria-label": label,
      },
      backdrop,
      this.#edges.map(({ element }) => element),
      [...this.#nodes.values()],
    );
  }

  /** Bent edges can reach beyond the boxes. */
  get edgePoints() {
    return this.#edges.flatMap(({ points }) => points);
  }

  #addNode(name, boxes, { onNode, onFocus }) {
    const node = nodeElement(name, boxes.get(name));
    node.onclick = () => onNode(name);
    node.onkeydown = (event) => {
      const direction = !event.shiftKey && DIRECTIONS[event.key];
      if (direction) {
        // The whole graph is one stop for the Tab key.
        const next = nextInDirection(boxes, name, direction);
        for (const [other, element] of this.#nodes) element.tabIndex = other === next ? 0 : -1;
        this.#nodes.get(next).focus({ preventScroll: true });
        onFocus(next);
      } else if (event.key === "Enter" || event.key === " ") onNode(name);
      else return;
      event.preventDefault();
    };
    this.#nodes.set(name, node);
  }

  /** Bring out one variable with its edges, or a pair. */
  select(names, lag) {
    const [a, b] = names;
    const near = new Set(names);
    for (const { edge, element } of this.#edges) {
      const isNear =
        b === undefined ? edge.source === a || edge.target === a : joins(edge, a, b, lag);
      if (isNear) near.add(edge.source).add(edge.target);
      element.classList.toggle("near", isNear);
    }
    for (const [name, node] of this.#nodes) {
      node.classList.toggle("near", near.has(name));
      node.setAttribute("aria-pressed", names.includes(name));
    }
    this.element.dataset.selected = names.length;
  }

  /** @param {Map<string, string>} roles A word under some of the variables. */
  label(roles) {
    for (const [name, node] of this.#nodes) {
      node.dataset.role = roles.get(name) ?? "";
      node.querySelector(".role").textContent = node.dataset.role;
      node.querySelector(".label").setAttribute("y", node.dataset.role ? -5 : 0);
    }
  }
}
