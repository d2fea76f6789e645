/** Panning and zooming. Drawings that share a camera move together. */

const MARGIN = 16;
const LARGEST_FIT = 1.3;
const [LEAST_SCALE, GREATEST_SCALE] = [0.02, 5];
const DRAG_PIXELS = 4;
const ZOOM_STEP = 1.3;
const PAN_PIXELS = 60;

export const DIRECTIONS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

export class Camera {
  #canvases = [];
  #bounds = null;
  #centre = { x: 0, y: 0 };
  #scale = 1;
  /** Until the reader moves it, the picture follows the size of its frame. */
  #isFitted = true;
  #resizes = new ResizeObserver(() => (this.#isFitted ? this.fit() : this.#apply()));

  /** @param {SVGSVGElement[]} canvases All of one size. */
  watch(canvases, bounds) {
    this.#resizes.disconnect();
    this.#canvases = canvases;
    this.#bounds = bounds;
    for (const canvas of canvases) {
      this.#listen(canvas);
      this.#resizes.observe(canvas.parentElement);
    }
    this.fit();
  }

  fit() {
    this.#isFitted = true;
    const { width, height } = this.#frame();
    if (!width) return;
    const { x, y, ...size } = this.#bounds;
    this.#centre = { x, y };
    this.#scale = Math.min(
      LARGEST_FIT,
      (width - 2 * MARGIN) / size.width,
      (height - 2 * MARGIN) / size.height,
    );
    this.#apply();
  }

  zoomIn = () => this.#zoom(ZOOM_STEP);
  zoomOut = () => this.#zoom(1 / ZOOM_STEP);

  /** Bring a point into view, if it is not. */
  reveal({ x, y }) {
    const { width, height } = this.#frame();
    const [dx, dy] = [(x - this.#centre.x) * this.#scale, (y - this.#centre.y) * this.#scale];
    if (Math.abs(dx) > width / 2 - MARGIN || Math.abs(dy) > height / 2 - MARGIN) this.#pan(dx, dy);
  }

  #frame() {
    return this.#canvases[0]?.getBoundingClientRect() ?? { width: 0, height: 0 };
  }

  #apply() {
    const frame = this.#frame();
    const [width, height] = [frame.width / this.#scale, frame.height / this.#scale];
    const viewBox = [this.#centre.x - width / 2, this.#centre.y - height / 2, width, height];
    for (const canvas of this.#canvases) canvas.setAttribute("viewBox", viewBox.join(" "));
  }

  #pan(dx, dy) {
    this.#isFitted = false;
    this.#centre = { x: this.#centre.x + dx / this.#scale, y: this.#centre.y + dy / this.#scale };
    this.#apply();
  }

  /** The point that stays still is (dx, dy) pixels from the frame's middle. */
  #zoom(factor, dx = 0, dy = 0) {
    const before = this.#scale;
    this.#scale = Math.min(GREATEST_SCALE, Math.max(LEAST_SCALE, before * factor));
    const growth = this.#scale / before - 1;
    this.#pan(dx * growth, dy * growth);
  }

  #zoomAt(canvas, factor, { clientX, clientY }) {
    const { left, top, width, height } = canvas.getBoundingClientRect();
    this.#zoom(factor, clientX - left - width / 2, clientY - top - height / 2);
  }

  #listen(canvas) {
    const pointers = new Map();
    const apart = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);

    canvas.onpointerdown = (event) => event.button === 0 && pointers.set(event.pointerId, event);
    canvas.onpointerup =
      canvas.onpointercancel =
      canvas.onpointerleave =
        ({ pointerId }) => void pointers.delete(pointerId);
    canvas.onpointermove = (event) => {
      const last = pointers.get(event.pointerId);
      if (!last || (!canvas.hasPointerCapture(event.pointerId) && apart(event, last) < DRAG_PIXELS))
        return;
      // From here on it is a drag, and its click no longer goes to a node or an edge.
      canvas.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, event);
      const other = [...pointers.values()].find((pointer) => pointer !== event);
      if (other) this.#zoomAt(canvas, apart(event, other) / (apart(last, other) || 1), other);
      else this.#pan(last.clientX - event.clientX, last.clientY - event.clientY);
    };
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.#zoomAt(canvas, Math.exp(-event.deltaY / 400), event);
    };
    canvas.addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey) return;
      const direction = DIRECTIONS[event.key];
      if (direction && event.shiftKey)
        this.#pan(direction[0] * PAN_PIXELS, direction[1] * PAN_PIXELS);
      else if (event.key === "+" || event.key === "=") this.zoomIn();
      else if (event.key === "-") this.zoomOut();
      else if (event.key === "0") this.fit();
      else return;
      event.preventDefault();
    });
  }
}
