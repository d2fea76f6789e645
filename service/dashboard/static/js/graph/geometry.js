/** The course of an edge from one box to another. */

/** @typedef {import("./layout.js").Box} Box */

// Sideways pulls on an edge's middle, the gentlest first.
const BENDS = [0, 40, -40, 80, -80, 130, -130, 190, -190];
const CLEARANCE = 6;
const GAP = 2;

const covers = (box, { x, y }, margin) =>
  Math.abs(x - box.x) < box.width / 2 + margin && Math.abs(y - box.y) < box.height / 2 + margin;

const distance = (a, b) => Math.hypot(b.x - a.x, b.y - a.y);

const between = (a, b, t) => ({ x: a.x + (b.x - a.x) * t, y: a.y + (b.y - a.y) * t });

/** `point`, moved at right angles to the line from `a` to `b`. */
function aside(point, a, b, offset) {
  const scale = offset / (distance(a, b) || 1);
  return { x: point.x - (b.y - a.y) * scale, y: point.y + (b.x - a.x) * scale };
}

/** A quadratic Bézier curve in polar form: `at(t)` is on it, and `at(s, t)` controls that part. */
function curve(from, to, bend) {
  const control = aside(between(from, to, 0.5), from, to, bend);
  return (s, t = s) => between(between(from, control, s), between(control, to, s), t);
}

/** The curve that runs through the fewest other boxes. */
function clearest(from, to, obstacles) {
  const count = Math.ceil(distance(from, to) / 12);
  let best;
  for (const bend of BENDS) {
    const at = curve(from, to, bend);
    const points = Array.from({ length: count }, (_, index) => at(index / count));
    const hits = obstacles.filter((box) =>
      points.some((point) => covers(box, point, CLEARANCE)),
    ).length;
    if (!best || hits < best.hits) best = { at, hits };
    if (!hits) break;
  }
  return best.at;
}

/** Where `isInside` stops holding, on the way from `inside` to `outside`. */
function crossing(isInside, inside, outside) {
  for (let step = 0; step < 12; step++) {
    const middle = (inside + outside) / 2;
    if (isInside(middle)) inside = middle;
    else outside = middle;
  }
  return outside;
}

const spelled = (...points) =>
  points.map(({ x, y }) => `${x.toFixed(1)},${y.toFixed(1)}`).join(" ");

/**
 * @param {Box} from
 * @param {Box} to
 * @param {Box[]} boxes Those to steer around.
 * @param {number} headLength 0 for an undirected edge.
 */
export function route(from, to, boxes, headLength) {
  const at = clearest(
    from,
    to,
    boxes.filter((box) => box !== from && box !== to),
  );
  const start = crossing((t) => covers(from, at(t), GAP), 0, 1);
  const end = crossing((t) => covers(to, at(t), GAP), 1, 0);
  const tip = at(end);
  const neck = crossing((t) => distance(at(t), tip) < headLength, end, start);
  const wings = [1, -1].map((side) => aside(at(neck), at(neck), tip, side * headLength * 0.45));
  const path = (stop) => `M${spelled(at(start))} Q${spelled(at(start, stop), at(stop))}`;
  return {
    whole: path(end),
    line: path(neck),
    head: spelled(tip, ...wings),
    middle: at((start + neck) / 2),
  };
}

/** The rectangle around some points or boxes. */
export function boundsOf(boxes) {
  const extent = (axis, size) => [
    Math.min(...boxes.map((box) => box[axis] - (box[size] ?? 0) / 2)),
    Math.max(...boxes.map((box) => box[axis] + (box[size] ?? 0) / 2)),
  ];
  const [[left, right], [top, bottom]] = [extent("x", "width"), extent("y", "height")];
  return {
    x: (left + right) / 2,
    y: (top + bottom) / 2,
    width: right - left,
    height: bottom - top,
  };
}
