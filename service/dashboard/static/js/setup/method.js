/** The choice of method, and the options of each. */

import { byId, fill, html, onSubmit, options } from "../dom.js";
import { METHOD_NAMES } from "../format.js";

const HINTS = {
  boss: "Searches over orders of the variables. The most accurate of the three.",
  pc: "Removes edges by independence tests, and names the test behind each missing edge.",
  ges: "Adds and removes edges greedily, to improve a score.",
};

// An option is a list of choices, the default first, or the attributes of an input.
const SCORE_OPTIONS = {
  score: ["Score", ["auto", "gaussian", "discrete", "bdeu", "mixed"]],
  penalty: ["Penalty", { min: 0, step: "any", placeholder: "default" }],
  max_parents: ["Most parents", { min: 0, placeholder: "no limit" }],
};
const OPTIONS = {
  pc: {
    alpha: ["Alpha", { min: 0, step: "any", placeholder: "0.01" }],
    test: ["Test", ["auto", "fisher_z", "spearman", "g2", "chi2", "mixed"]],
    colliders: ["Colliders", ["max_p", "sepset", "majority", "conservative"]],
    max_depth: ["Largest set", { min: 0, placeholder: "no limit" }],
    exhaustive: ["Exhaustive: try every subset", { type: "checkbox" }],
  },
  ges: SCORE_OPTIONS,
  boss: { ...SCORE_OPTIONS, restarts: ["Restarts", { min: 0, placeholder: "20" }] },
};

const form = byId("method-form");

function control(method, [option, [label, kind]]) {
  const place = Object.keys(METHOD_NAMES).indexOf(method);
  const attributes = {
    name: `method.${option}`,
    "data-path": `methods[${place}].${option}`,
    "data-option": option,
  };
  const field = Array.isArray(kind)
    ? html("select", attributes, options(kind))
    : html("input", { type: "number", ...attributes, ...kind });
  return field.type === "checkbox"
    ? html("label", { class: "tick wide" }, field, label)
    : html("label", {}, label, field);
}

const groups = Object.fromEntries(
  Object.entries(OPTIONS).map(([name, own]) => [
    name,
    html(
      "fieldset",
      { class: "fields" },
      Object.entries(own).map((entry) => control(name, entry)),
    ),
  ]),
);

/** A method as a request names it, with only the options that were changed. */
export function readMethod(name = form.elements.method.value) {
  const method = { name };
  for (const field of groups[name].elements) {
    if (field.selectedIndex > 0) method[field.dataset.option] = field.value;
    if (field.type === "number" && field.value) method[field.dataset.option] = field.valueAsNumber;
    if (field.checked) method[field.dataset.option] = true;
  }
  return method;
}

export const readEveryMethod = () => Object.keys(METHOD_NAMES).map((name) => readMethod(name));

export function restoreOptions(method) {
  for (const field of groups[method.name].elements) {
    const value = method[field.dataset.option];
    if (field.type === "checkbox") field.checked = Boolean(value);
    else field.value = value ?? field.options?.[0].value ?? "";
  }
}

export function chooseMethod(name) {
  form.elements.method.value = name;
  byId("method-hint").textContent = HINTS[name];
  byId("method-digest").textContent = METHOD_NAMES[name];
  for (const [other, group] of Object.entries(groups))
    group.hidden = group.disabled = other !== name;
}

export function startMethod() {
  fill(byId("method-options"), Object.values(groups));
  form.onchange = () => chooseMethod(form.elements.method.value);
  onSubmit(form, () => {});
  form.onchange();
}
