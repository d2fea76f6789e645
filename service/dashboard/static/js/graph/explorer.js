/** Graphs on one layout, with search, focus on a neighbourhood, and a selection. */

import { button, fill, hint, html, options } from "../dom.js";
import { shortNames, whole } from "../format.js";
import { reporting } from "../problems.js";
import { own, state } from "../state.js";
import { Camera } from "./camera.js";
import { Drawing } from "./drawing.js";
import { finder } from "./finder.js";
import { boundsOf } from "./geometry.js";
import { layOut } from "./layout.js";
import { neighbourhood } from "./model.js";
import { pictureOf } from "./picture.js";

/** @typedef {{title?: string, edges: import("./drawing.js").DrawnEdge[]}} Figure */

// With more, names are too small to read in the whole graph.
const MOST_READABLE = 50;
// In a label that the service lays out.
const MOST_LETTERS = 200;
const REACHES = [
  ["0", "Whole graph"],
  ["1", "Neighbours"],
  ["2", "Within two steps"],
];

export class Explorer {
  /** @type {string[]} Nothing, a variable, or a pair. */
  selection = [];
  /** How many steps earlier the first of a selected pair is. */
  lag = 0;
  #nodes;
  #tiers;
  #figures = [];
  #legend = html("ul", { class: "legend", "aria-label": "Legend" });
  /** What is drawn: its bounds, and its layout as an export takes it. */
  #drawn = null;
  #onSelect;
  #roles = new Map();
  #drawings = [];
  #boxes = new Map();
  #camera = new Camera();
  /** The variables whose neighbourhoods are drawn, when not the whole graph is. */
  #centres = [];
  #draws = 0;
  #canvases = html("div", { class: "canvases", "aria-busy": "true" });
  #status = html("span", { class: "hint", role: "status" });
  #reach = html(
    "select",
    { "aria-label": "Show", disabled: true, onchange: () => this.#focus() },
    options(REACHES),
  );

  /**
   * @param {{graph: {nodes: string[]}, knowledge?: object}} result
   * @param {() => void} onSelect
   */
  constructor({ graph, knowledge }, onSelect) {
    this.#nodes = graph.nodes;
    this.#tiers = knowledge?.tiers ?? [];
    this.#onSelect = onSelect;
    this.element = html(
      "div",
      { class: "explorer card", tabindex: -1 },
      this.#toolbar(),
      this.#canvases,
      this.#legend,
    );
    this.element.onkeydown = ({ key }) => (key === "Escape" ? this.select([]) : undefined);
  }

  /** @param {Figure[]} figures On the same variables. @param {Element[]} entries The legend's. */
  show(figures, entries) {
    this.#figures = figures;
    fill(this.#legend, entries);
    this.#draw();
  }

  /** What is on screen, as an SVG element. */
  picture() {
    const figures = this.#drawings.map(({ element }, at) => ({
      title: this.#figures[at].title,
      drawing: element,
    }));
    return pictureOf(figures, this.#drawn.bounds, this.#legend);
  }

  /** One figure as it is on screen, for `/v1/graphs/export`: part of this graph, and its layout. */
  exportOf({ kind, edges }) {
    const isShown = (name) => this.#boxes.has(name);
    return {
      graph: {
        kind,
        nodes: [...this.#boxes.keys()],
        edges: edges.filter(({ source, target }) => isShown(source) && isShown(target)),
      },
      roles: Object.fromEntries([...this.#roles].filter(([name]) => isShown(name))),
      numbers: false,
      ...this.#drawn.figure,
    };
  }

  get isDrawn() {
    return this.#drawn !== null;
  }

  select(names, lag = 0) {
    this.selection = names;
    this.lag = lag;
    this.#reach.disabled = !names.length && !this.#centres.length;
    if (this.#centres.length && names.some((name) => !this.#boxes.has(name))) this.#focus();
    for (const drawing of this.#drawings) drawing.select(names, lag);
    this.#onSelect();
  }

  /** Select from outside the drawing, and make sure that it can be read there. */
  goTo = (names, lag) => {
    this.select(names, lag);
    if (!names.length) return;
    if (this.#nodes.length > MOST_READABLE && !this.#centres.length) this.#reach.value = "1";
    if (this.#reach.value !== "0") this.#focus();
    else if (this.#boxes.size) this.#camera.reveal(this.#boxes.get(names[0]));
  };

  /** @param {Map<string, string>} roles A large graph closes in on the first two. */
  label(roles) {
    // An effect may adjust for the past or a context, which have no box.
    roles = new Map([...roles].filter(([name]) => this.#nodes.includes(name)));
    if (JSON.stringify([...roles]) === JSON.stringify([...this.#roles])) return;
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
    const onFind = (name) => {
      if (name === undefined) this.#status.textContent = "No variable has that name.";
      else this.goTo([name]);
    };
    const form = finder(this.#nodes, onFind, () => this.#showCount());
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
    if (!this.#figures.length) return;
    const draw = ++this.#draws;
    const nodes = this.#shownNodes();
    const shown = new Set(nodes);
    const edgeLists = this.#figures.map(({ edges }) =>
      edges.filter(({ source, target }) => shown.has(source) && shown.has(target)),
    );
    const short = shortNames(this.#nodes);
    const labels = new Map(
      nodes.map((name) => [
        name,
        own(state.labels, name) ?? [...short.get(name)].slice(-MOST_LETTERS).join(""),
      ]),
    );
    const failure = html("div", { class: "stack failure" });
    this.#canvases.ariaBusy = true;
    reporting(async () => {
      const layout = await layOut(labels, edgeLists, this.#tiers);
      if (draw === this.#draws) this.#present(layout, edgeLists);
    }, failure).finally(() => {
      if (draw !== this.#draws) return;
      this.#canvases.ariaBusy = false;
      if (failure.hasChildNodes()) this.#showFailure(failure);
    });
  }

  #showFailure(failure) {
    this.#drawn = null;
    failure.prepend(
      hint("The graph could not be drawn. You can still find a variable, or download the edges."),
    );
    failure.append(button("Draw it again", () => this.#draw()));
    fill(this.#canvases, failure);
  }

  #present({ boxes, routes, figure }, edgeLists) {
    const listeners = {
      onNode: (name) => this.#pick(name),
      onEdge: ({ source, target, lag }) => this.select([source, target], lag),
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
    this.#boxes = boxes;
    this.#drawings = edgeLists.map((edges, at) => new Drawing(edges, routes[at], boxes, listeners));
    this.#drawings.forEach((drawing, index) => {
      drawing.select(this.selection, this.lag);
      drawing.label(this.#roles);
      frames[index].append(drawing.element);
    });
    const bounds = boundsOf([
      ...boxes.values(),
      ...this.#drawings.flatMap((drawing) => drawing.edgePoints),
    ]);
    this.#drawn = { bounds, figure };
    this.#camera.watch(
      this.#drawings.map((drawing) => drawing.element),
      bounds,
    );
    this.#showCount();
  }
}
