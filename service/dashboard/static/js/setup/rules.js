/** Knowledge as the API takes it. Each change returns a new object. */

/** @typedef {"required" | "forbidden" | "nonadjacent"} RuleKind */
/** @typedef {{kind: RuleKind, source: string, target: string}} Rule */

/** @returns {Rule[]} */
export function rulesOf({ required = [], forbidden = [], nonadjacent = [] }) {
  return [
    ...required.map((arrow) => ({ kind: "required", ...arrow })),
    ...forbidden.map((arrow) => ({ kind: "forbidden", ...arrow })),
    ...nonadjacent.map(([source, target]) => ({ kind: "nonadjacent", source, target })),
  ];
}

function withRules(knowledge, rules) {
  const arrows = (wanted) =>
    rules.filter(({ kind }) => kind === wanted).map(({ source, target }) => ({ source, target }));
  return {
    ...knowledge,
    required: arrows("required"),
    forbidden: arrows("forbidden"),
    nonadjacent: arrows("nonadjacent").map(({ source, target }) => [source, target]),
  };
}

const sameWay = (a, b) => a.source === b.source && a.target === b.target;
const oppositeWay = (a, b) => a.source === b.target && a.target === b.source;
const samePair = (a, b) => sameWay(a, b) || oppositeWay(a, b);
const sameRule = (a, b) =>
  a.kind === b.kind && (a.kind === "nonadjacent" ? samePair : sameWay)(a, b);

export const hasRule = (knowledge, rule) =>
  rulesOf(knowledge).some((other) => sameRule(rule, other));

export const withoutRule = (knowledge, rule) =>
  withRules(
    knowledge,
    rulesOf(knowledge).filter((other) => !sameRule(rule, other)),
  );

export const withRule = (knowledge, rule) =>
  withRules(knowledge, [...rulesOf(withoutRule(knowledge, rule)), rule]);

/** Counted from 0; -1 for a variable in no tier. */
export const tierOf = ({ tiers = [] }, name) => tiers.findIndex((tier) => tier.includes(name));

/** Set the tiers, less the empty ones. */
function withTiers(knowledge, tiers) {
  const kept = [...tiers.keys()].filter((index) => tiers[index].length);
  return {
    ...knowledge,
    tiers: kept.map((index) => tiers[index]),
    forbid_within_tiers: [...kept.keys()].filter((index) =>
      knowledge.forbid_within_tiers.includes(kept[index]),
    ),
  };
}

/** Move variables to a tier, or with -1 to none. `isNew` makes a tier before the one at `index`. */
export function moved(knowledge, names, index, isNew = false) {
  const tiers = [...knowledge.tiers, []].map((tier) =>
    tier.filter((name) => !names.includes(name)),
  );
  if (isNew) tiers.splice(index, 0, []);
  tiers[index]?.push(...names);
  const apart = knowledge.forbid_within_tiers.map((at) => (isNew && at >= index ? at + 1 : at));
  return withTiers({ ...knowledge, forbid_within_tiers: apart }, tiers);
}

/** Only what concerns these variables. */
export function restricted(knowledge, variables) {
  const known = new Set(variables);
  const rules = rulesOf(knowledge).filter(
    ({ source, target }) => known.has(source) && known.has(target),
  );
  return withTiers(
    withRules(knowledge, rules),
    knowledge.tiers.map((tier) => tier.filter((name) => known.has(name))),
  );
}

/** @returns {RuleKind | "tiers" | "within" | undefined} What rules out this arrow, if anything does. */
export function barOn(knowledge, source, target) {
  const [from, to] = [tierOf(knowledge, source), tierOf(knowledge, target)];
  if (hasRule(knowledge, { kind: "nonadjacent", source, target })) return "nonadjacent";
  if (from === to && knowledge.forbid_within_tiers?.includes(from)) return "within";
  if (hasRule(knowledge, { kind: "required", source: target, target: source })) return "required";
  if (hasRule(knowledge, { kind: "forbidden", source, target })) return "forbidden";
  if (to >= 0 && from > to) return "tiers";
}
