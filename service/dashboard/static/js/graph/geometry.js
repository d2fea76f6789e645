/** An edge's line and end marks, along the course that the service gave it. */

const STEPS_A_CURVE = 16;

const distance = (a, b) => Math.hypot(b.x - a.x, b.y - a.y);

const between = (a, b, t) => ({ x: a.x + (b.x - a.x) * t, y: a.y + (b.y - a.y) * t });

/** De Casteljau's point on a Bézier curve. */
const pointOn = ([first, ...rest], t) =>
  rest.length
    ? pointOn(
        rest.map((next, at) => between(rest[at - 1] ?? first, next, t)),
        t,
      )
    : first;

/** A path of cubic curves as short straight pieces, which are easy to measure and to cut. */
function flattened(course) {
  const points = [course[0]];
  for (let at = 0; at + 3 < course.length; at += 3) {
    for (let step = 1; step <= STEPS_A_CURVE; step++)
      points.push(pointOn(course.slice(at, at + 4), step / STEPS_A_CURVE));
  }
  return points;
}

const lengthOf = (points) =>
  points.slice(1).reduce((sum, point, at) => sum + distance(points[at], point), 0);

/** What is left once some length is taken off the start. */
function cut(points, length) {
  for (let at = 1; at < points.length; at++) {
    const piece = distance(points[at - 1], points[at]);
    if (piece > length)
      return [between(points[at - 1], points[at], length / piece), ...points.slice(at)];
    length -= piece;
  }
  return points.slice(-1);
}

const spelled = (points) => points.map(({ x, y }) => `${x.toFixed(1)},${y.toFixed(1)}`).join(" ");

/** The SVG element of each end mark, between the line's end and the box. */
const SHAPES = {
  head(neck, tip) {
    const [dx, dy] = [0.45 * (neck.y - tip.y), 0.45 * (tip.x - neck.x)];
    const wings = [1, -1].map((side) => ({ x: neck.x + side * dx, y: neck.y + side * dy }));
    return ["polygon", { points: spelled([tip, ...wings]) }];
  },
  circle(neck, tip) {
    const { x: cx, y: cy } = between(neck, tip, 0.5);
    return ["circle", { class: "open", cx, cy, r: distance(neck, tip) / 2 }];
  },
};

/** @param {{source: string, target: string}} ends The marks. */
export function shapeOf(course, ends, width) {
  const whole = flattened(course);
  const size = Math.min(7 + 1.1 * width, lengthOf(whole) / 2);
  const marks = [];
  let line = whole;
  for (const end of [ends.source, ends.target]) {
    const [tip] = line;
    if (SHAPES[end]) {
      line = cut(line, size);
      marks.push(SHAPES[end](line[0], tip));
    }
    line = line.toReversed();
  }
  const [middle] = cut(line, lengthOf(line) / 2);
  return { whole: `M${spelled(whole)}`, line: `M${spelled(line)}`, marks, middle, points: whole };
}

/** The rectangle around some points or boxes. */
export function boundsOf(boxes) {
  const extent = (axis, size) =>
    boxes.reduce(
      ([low, high], { [axis]: at, [size]: length = 0 }) => [
        Math.min(low, at - length / 2),
        Math.max(high, at + length / 2),
      ],
      [Infinity, -Infinity],
    );
  const [[left, right], [top, bottom]] = [extent("x", "width"), extent("y", "height")];
  return {
    x: (left + right) / 2,
    y: (top + bottom) / 2,
    width: right - left,
    height: bottom - top,
  };
}
