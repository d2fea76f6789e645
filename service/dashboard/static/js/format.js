/** Numbers and terms as people read them. */

export const METHOD_NAMES = { pc: "PC", ges: "GES", boss: "boss" };

export const JOB_NAMES = {
  discover: "Graph search",
  compare: "Comparison",
  bootstrap: "Bootstrap",
  effects: "Effect",
  simulate: "Simulation",
  "monte-carlo": "Monte Carlo study",
};

const formatted = (value, style) =>
  value.toLocaleString("en", { signDisplay: "negative", ...style }).replace("-", "−");

export const whole = (value) => formatted(value, { maximumFractionDigits: 0 });

export const fixed = (value, digits = 2) =>
  formatted(value, { minimumFractionDigits: digits, maximumFractionDigits: digits });

/** For a number in the data's own units, whose size is unknown. */
export const significant = (value) => formatted(value, { maximumSignificantDigits: 3 });

export const percent = (share) => formatted(share, { style: "percent", maximumFractionDigits: 1 });

export const pValue = (p) =>
  (p < 0.0001 ? "p < 0.0001" : `p = ${formatted(p, { maximumSignificantDigits: 2 })}`).replaceAll(
    " ",
    "\u00a0",
  );

export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;

/** The middle goes, since long names often differ only at one end. */
export function shortened(name, most = 24) {
  const letters = [...name];
  if (letters.length <= most) return name;
  const tail = Math.floor(most / 3);
  return `${letters.slice(0, most - tail - 1).join("")}…${letters.slice(-tail).join("")}`;
}
