/** Reshaping a layout to suit its frame, so that names are drawn as large as they can be. */

import { boundsOf } from "./geometry.js";

/** @typedef {import("./layout.js").Box} Box */

export const MARGIN = 16;
export const LARGEST_FIT = 1.3;

// `gap` is the least room between boxes, and `reach` the most that a layout is pulled apart.
const ACROSS = { axis: "x", size: "width", gap: 18, reach: 2.4 };
const DOWN = { axis: "y", size: "height", gap: 26, reach: 1.5 };
const SHRINK = 0.5;
const LONGEST_STEP = 50;

/** Close up one axis. Boxes keep their order, and those that could collide keep their gap. */
function squeeze(boxes, { axis, size, gap }, canCollide) {
  const levels = [...Map.groupBy(boxes, (box) => box[axis])].sort(([a], [b]) => a - b);
  const placed = [];
  let [last, place] = [levels[0][0], 0];
  for (const [was, level] of levels) {
    place += Math.min(SHRINK * (was - last), LONGEST_STEP);
    for (const box of level) {
      for (const other of placed) {
        if (!canCollide(box, other.box)) continue;
        place = Math.max(
          place,
          other.box[axis] + Math.min(was - other.was, (box[size] + other.box[size]) / 2 + gap),
        );
      }
    }
    for (const box of level) {
      box[axis] = place;
      placed.push({ box, was });
    }
    last = was;
  }
}

/**
 * Move the boxes: first as close as they can go, then apart where the frame has room to spare.
 * @param {Box[]} boxes
 * @param {{width: number, height: number}} frame In pixels. A hidden one has no size.
 */
export function fitToFrame(boxes, frame) {
  squeeze(boxes, DOWN, () => true);
  squeeze(boxes, ACROSS, (a, b) => Math.abs(a.y - b.y) < a.height + DOWN.gap / 2);
  const bounds = boundsOf(boxes);
  const zoomFor = ({ size }) => (frame[size] - 2 * MARGIN) / bounds[size];
  const zoom = Math.min(LARGEST_FIT, zoomFor(ACROSS), zoomFor(DOWN));
  for (const way of [ACROSS, DOWN]) {
    const stretch = zoom > 0 ? Math.min(way.reach, zoomFor(way) / zoom) : 1;
    for (const box of boxes) box[way.axis] *= stretch;
  }
}
