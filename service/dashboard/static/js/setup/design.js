/** Survey weights, the sampling design, plausible values and missing cells. */

import { byId, fill, html, options } from "../dom.js";

const SINGLE_ROLES = { weights: "Weights", clusters: "Clusters", strata: "Strata" };
const REPLICATE_METHODS = [["fay", "Fay"], ["brr", "BRR"], "jackknife", "bootstrap"];
const MISSING_RULES = [
  ["auto", "use every cell"],
  ["complete_cases", "drop the row"],
];
const NONE = ["", "none"];

/** @type {Map<string, string[]>} Columns that differ only by a number, such as `PV#MATH`. */
let families = new Map();

const field = (option) => byId("variables-form").elements[`input.${option}`];

const drawTicks = () => [...byId("plausible-values").elements];

function familiesOf(names) {
  const found = new Map();
  for (const name of names) {
    for (const { 0: digits, index } of name.matchAll(/\d+/g)) {
      const pattern = `${name.slice(0, index)}#${name.slice(index + digits.length)}`;
      if (!found.has(pattern)) found.set(pattern, []);
      found.get(pattern).push(name);
    }
  }
  return new Map([...found].filter(([, members]) => members.length > 1));
}

const familyOf = (columns) =>
  [...families.keys()].find((key) => JSON.stringify(families.get(key)) === JSON.stringify(columns));

/** `PV#MATH` gives MATH. */
const variableOf = (pattern) => pattern.replace(/^pv_?#_?(?=.)|_?#/i, "") || pattern;

/** @param {string[]} names The data's columns. */
export function showDesign(names) {
  families = familiesOf(names);
  const sets = [...families].map(([pattern, { length }]) => [pattern, `${pattern} (${length})`]);
  const select = (label, option, choices) =>
    html("label", {}, label, html("select", { name: `input.${option}` }, options(choices)));
  const tick = ([value, label]) =>
    html("label", { class: "tick" }, html("input", { type: "checkbox", value }), label);
  fill(
    byId("design-fields"),
    Object.entries(SINGLE_ROLES).map(([role, label]) => select(label, role, [NONE, ...names])),
    select("Missing cells", "missing", MISSING_RULES),
    html(
      "div",
      { class: "fields wide", hidden: !sets.length },
      select("Replicate weights", "replicate_weights.columns", [NONE, ...sets]),
      select("Made by", "replicate_weights.method", REPLICATE_METHODS),
      html(
        "fieldset",
        { id: "plausible-values", class: "fields wide scroll" },
        html("legend", { class: "hint" }, "Plausible values of one variable"),
        sets.map(tick),
      ),
    ),
  );
}

/** The row options of an input, without those left at their defaults. */
export function readDesign() {
  const design = {};
  for (const role of Object.keys(SINGLE_ROLES))
    if (field(role).value) design[role] = field(role).value;
  if (field("missing").value !== "auto") design.missing = field("missing").value;
  const columns = families.get(field("replicate_weights.columns").value);
  if (columns)
    design.replicate_weights = { columns, method: field("replicate_weights.method").value };
  const draws = drawTicks()
    .filter(({ checked }) => checked)
    .map(({ value }) => [variableOf(value), families.get(value)]);
  if (draws.length) design.plausible_values = Object.fromEntries(draws);
  return design;
}

export function restoreDesign(input) {
  for (const role of Object.keys(SINGLE_ROLES)) field(role).value = input[role] ?? "";
  field("missing").value = input.missing ?? "auto";
  field("replicate_weights.columns").value = familyOf(input.replicate_weights?.columns) ?? "";
  field("replicate_weights.method").value = input.replicate_weights?.method ?? "fay";
  const patterns = Object.values(input.plausible_values ?? {}).map(familyOf);
  for (const tick of drawTicks()) tick.checked = patterns.includes(tick.value);
}

/** @returns {Map<string, string>} The columns that a design uses up, each with its role. */
export function rolesOf(design) {
  const roles = new Map();
  for (const role of Object.keys(SINGLE_ROLES)) if (design[role]) roles.set(design[role], role);
  for (const name of design.replicate_weights?.columns ?? []) roles.set(name, "replicate");
  for (const name of Object.values(design.plausible_values ?? {}).flat())
    roles.set(name, "plausible value");
  return roles;
}
