/** Graphs on one layout, with search, focus on a neighbourhood, and a selection. */

import { button, fill, html, onSubmit, options } from "../dom.js";
import { whole } from "../format.js";
import { reporting } from "../problems.js";
import { Camera } from "./camera.js";
import { Drawing } from "./drawing.js";
import { fitToFrame } from "./fitting.js";
import { boundsOf } from "./geometry.js";
import { layOut } from "./layout.js";
import { neighbourhood } from "./model.js";

/** @typedef {{title?: string, edges: import("./drawing.js").DrawnEdge[]}} Figure */

// With more, names are too small to read in the whole graph.
const MOST_READABLE = 50;
const REACHES = [
  ["0", "Whole graph"],
  ["1", "Neighbours"],
  ["2", "Within two steps"],
];

let explorersMade = 0;

export class Explorer {
  /** @type {string[]} Nothing, a variable, or a pair. */
  selection = [];
  #nodes;
  #figures;
  #onSelect;
  #roles = new Map();
  #drawings = [];
  #boxes = new Map();
  #camera = new Camera();
  /** The variables whose neighbourhoods are drawn, when not the whole graph is. */
  #centres = [];
  #draws = 0;
  #canvases = html("div", { class: "canvases" });
  #status = html("span", { class: "hint", role: "status" });
  #reach = html(
    "select",
    { "aria-label": "Show", disabled: true, onchange: () => this.#focus() },
    options(REACHES),
  );

  /**
   * @param {string[]} nodes
   * @param {Figure[]} figures
   * @param {Element} legend
   * @param {() => void} onSelect
   */
  constructor(nodes, figures, legend, onSelect) {
    this.#nodes = nodes;
    this.#figures = figures;
    this.#onSelect = onSelect;
    this.element = html(
      "div",
      { class: "explorer card", tabindex: -1 },
      this.#toolbar(),
      this.#canvases,
      legend,
    );
    this.element.onkeydown = ({ key }) => (key === "Escape" ? this.select([]) : undefined);
    this.#draw();
  }

  /** @param {Figure[]} figures On the same variables. */
  show(figures) {
    this.#figures = figures;
    this.#draw();
  }

  select(names) {
    this.selection = names;
    this.#reach.disabled = !names.length && !this.#centres.length;
    if (this.#centres.length && names.some((name) => !this.#boxes.has(name))) this.#focus();
    for (const drawing of this.#drawings) drawing.select(names);
    this.#onSelect();
  }

  /** Select from outside the drawing, and make sure that it can be read there. */
  goTo = (names) => {
    this.select(names);
    if (!names.length) return;
    if (this.#nodes.length > MOST_READABLE && !this.#centres.length) this.#reach.value = "1";
    if (this.#reach.value !== "0") this.#focus();
    else if (this.#boxes.size) this.#camera.reveal(this.#boxes.get(names[0]));
  };

  /** @param {Map<string, string>} roles A large graph closes in on the first two. */
  label(roles) {
    this.#roles = roles;
    for (const drawing of this.#drawings) drawing.label(roles);
    if (roles.size > 1 && this.#nodes.length > MOST_READABLE) {
      this.#reach.value = "1";
      this.#reach.disabled = false;
      this.#centres = [...roles.keys()].slice(0, 2);
      this.#draw();
    } else if (this.#centres.length && [...roles.keys()].some((name) => !this.#boxes.has(name)))
      this.#draw();
  }

  #toolbar() {
    const list = html("datalist", { id: `variables-${explorersMade++}` }, options(this.#nodes));
    const search = html("input", {
      type: "search",
      list: list.id,
      placeholder: "Find a variable",
      "aria-label": "Find a variable",
    });
    const form = html("form", { role: "search" }, search, list);
    const find = () => {
      const query = search.value.toLowerCase();
      const matches = this.#nodes.filter((name) => name.toLowerCase().includes(query));
      const [closest] = matches.includes(search.value)
        ? [search.value]
        : matches.sort((a, b) => a.length - b.length);
      if (closest === undefined) this.#status.textContent = "No variable has that name.";
      else if (query) this.goTo([closest]);
    };
    onSubmit(form, find);
    // Picking from the list does not submit the form.
    search.oninput = ({ inputType = "insertReplacementText" }) => {
      this.#showCount();
      if (inputType === "insertReplacementText") find();
    };
    return html(
      "div",
      { class: "toolbar" },
      form,
      this.#reach,
      this.#status,
      button("−", this.#camera.zoomOut, { "aria-label": "Zoom out" }),
      button("+", this.#camera.zoomIn, { "aria-label": "Zoom in" }),
      button("Fit", () => this.#camera.fit()),
    );
  }

  #showCount() {
    const count = `${whole(this.#boxes.size)} of ${whole(this.#nodes.length)} variables`;
    const advice = this.#nodes.length > MOST_READABLE ? "Zoom in, or find a variable." : "";
    this.#status.textContent = this.#centres.length ? count : advice;
  }

  #focus() {
    if (this.#reach.value === "0") this.#centres = [];
    else if (this.selection.length) this.#centres = this.selection;
    this.#reach.disabled = !this.selection.length && !this.#centres.length;
    this.#draw();
  }

  #shownNodes() {
    if (!this.#centres.length) return this.#nodes;
    const edges = this.#figures.flatMap((figure) => figure.edges);
    const near = this.#centres.flatMap((name) => [
      ...neighbourhood(edges, name, Number(this.#reach.value)),
    ]);
    const shown = new Set([...near, ...this.#roles.keys()]);
    return this.#nodes.filter((name) => shown.has(name));
  }

  /** A second variable makes a pair, which is how a missing edge is asked about. */
  #pick(name) {
    const [first, second] = this.selection;
    if (first === undefined || second !== undefined) this.select([name]);
    else this.select(first === name ? [] : [first, name]);
  }

  #draw() {
    const draw = ++this.#draws;
    const nodes = this.#shownNodes();
    const shown = new Set(nodes);
    const edgeLists = this.#figures.map(({ edges }) =>
      edges.filter(({ source, target }) => shown.has(source) && shown.has(target)),
    );
    this.#canvases.ariaBusy = true;
    reporting(async () => {
      const boxes = await layOut(nodes, edgeLists);
      if (draw === this.#draws) this.#present(boxes, edgeLists);
    }).finally(() => (this.#canvases.ariaBusy = draw !== this.#draws));
  }

  #present(boxes, edgeLists) {
    const listeners = {
      onNode: (name) => this.#pick(name),
      onEdge: ({ source, target }) => this.select([source, target]),
      onNothing: () => this.select([]),
      onFocus: (name) => this.#camera.reveal(boxes.get(name)),
    };
    const frames = edgeLists.map(() => html("div", { class: "frame" }));
    fill(
      this.#canvases,
      this.#figures.map(({ title }, index) =>
        html("figure", {}, title && html("figcaption", {}, title), frames[index]),
      ),
    );
    fitToFrame([...boxes.values()], frames[0].getBoundingClientRect());
    this.#boxes = boxes;
    this.#drawings = edgeLists.map((edges) => new Drawing(edges, boxes, listeners));
    this.#drawings.forEach((drawing, index) => {
      drawing.select(this.selection);
      drawing.label(this.#roles);
      frames[index].append(drawing.element);
    });
    const bounds = boundsOf([
      ...boxes.values(),
      ...this.#drawings.flatMap((drawing) => drawing.edgeMiddles),
    ]);
    this.#camera.watch(
      this.#drawings.map((drawing) => drawing.element),
      bounds,
    );
    this.#showCount();
  }
}
