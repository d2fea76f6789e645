/** The marks at an edge's two ends. Whatever treats edge types differently reads this table. */

const END_MARKS = {
  undirected: { source: "tail", target: "tail", sign: "–" },
  directed: { source: "tail", target: "head", sign: "→" },
  bidirected: { source: "head", target: "head", sign: "↔" },
  partially_directed: { source: "circle", target: "head", sign: "○→" },
  nondirected: { source: "circle", target: "circle", sign: "○–○" },
};

/** The ways to join an ordered pair, as shares and disagreements name them. */
export const JOININGS = {
  forward: "→",
  backward: "←",
  undirected: "no arrow",
  bidirected: "↔",
  partially_forward: "○→",
  partially_backward: "←○",
  nondirected: "○–○",
};

/** A type that the page cannot show must not pass for another. */
export function endsOf({ type }) {
  if (!Object.hasOwn(END_MARKS, type)) throw new Error(`This page cannot show ${type} edges.`);
  return END_MARKS[type];
}

export const isArrow = (edge) => endsOf(edge) === END_MARKS.directed;

export const isLine = (edge) => endsOf(edge) === END_MARKS.undirected;

export const lagText = ({ lag }) => (lag ? ` (lag ${lag})` : "");
