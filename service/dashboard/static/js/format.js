/** Numbers and terms as people read them. */

export const METHOD_NAMES = {
  pc: "PC",
  ges: "GES",
  boss: "boss",
  fci: "FCI",
  boss_fci: "boss-FCI",
};

export const JOB_NAMES = {
  discover: "Graph search",
  compare: "Comparison",
  bootstrap: "Bootstrap",
  effects: "Effect",
  check: "Check of fit",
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
function shortened(name, most) {
  const letters = [...name];
  if (letters.length <= most) return name;
  const tail = Math.floor(most / 3);
  return `${letters.slice(0, most - tail - 1).join("")}…${letters.slice(-tail).join("")}`;
}

/** Where the word starts in which some names first differ. */
function partingOf([first, ...others]) {
  let at = 0;
  while (at < first.length && others.every((name) => name[at] === first[at])) at++;
  return Math.max(at - 6, first.slice(0, at).search(/[\p{L}\p{N}]*$/u));
}

/** @returns {Map<string, string>} For each name, a short one that no other has. */
export function shortNames(names, most = 24) {
  const labels = new Map(names.map((name) => [name, shortened(name, most)]));
  const clashes = () =>
    [...Map.groupBy(names, (name) => labels.get(name)).values()].filter(({ length }) => length > 1);
  for (const group of clashes()) {
    const parting = partingOf(group);
    for (const name of group)
      labels.set(
        name,
        `${[...name].slice(0, 5).join("")}…${shortened(name.slice(parting), most - 6)}`,
      );
  }
  for (const name of clashes().flat()) labels.set(name, name);
  return labels;
}
