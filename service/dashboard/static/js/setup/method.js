/** The choice of method, and the options of each. */

import { byId, fill, html, onSubmit, options } from "../dom.js";
import { METHOD_NAMES } from "../format.js";
import { setAt, state, update, watch } from "../state.js";

/** Each method's counterpart that allows hidden causes. */
const COUNTERPARTS = { pc: "fci", boss: "boss_fci" };
const HINTS = {
  boss: "Searches over orders of the variables. It usually makes the fewest errors.",
  pc: "Removes edges by independence tests, and names the test behind each missing edge.",
  ges: "Adds and removes edges greedily, to improve a score.",
  boss_fci: "boss, then a search for hidden common causes. It leaves more open, and claims less.",
  fci: "FCI, which is PC’s counterpart for hidden common causes. It leaves more open.",
};

// An option is a list of choices, the default first, or the attributes of an input.
const ASYMMETRY = {
  orient: [
    "Direct more edges by asymmetry, which is often wrong",
    { type: "checkbox", "data-on": '"asymmetry"' },
  ],
};
const SCORE_OPTIONS = {
  score: ["Score", ["auto", "gaussian", "spearman", "spline", "discrete", "bdeu", "mixed"]],
  penalty: ["Penalty", { min: 0, step: "any", placeholder: "auto" }],
  max_parents: ["Most parents", { min: 0, placeholder: "no limit" }],
};
const ORDER_OPTIONS = { ...SCORE_OPTIONS, restarts: ["Restarts", { min: 0, placeholder: "auto" }] };
const TEST_OPTIONS = {
  alpha: ["Alpha", { min: 0, step: "any", placeholder: "auto" }],
  test: ["Test", ["auto", "fisher_z", "spearman", "spline", "g2", "chi2", "mixed"]],
  colliders: ["Colliders", ["max_p", "sepset", "majority", "conservative"]],
  max_depth: ["Largest set", { min: 0, placeholder: "no limit" }],
  exhaustive: ["Exhaustive: try every subset", { type: "checkbox" }],
};
const OPTIONS = {
  pc: { ...TEST_OPTIONS, ...ASYMMETRY },
  ges: { ...SCORE_OPTIONS, ...ASYMMETRY },
  boss: { ...ORDER_OPTIONS, ...ASYMMETRY },
  fci: { ...TEST_OPTIONS, variant: ["Variant", ["fci", "rfci"]] },
  boss_fci: ORDER_OPTIONS,
};

export const allowsHidden = (name) => Object.values(COUNTERPARTS).includes(name);

export const makesTests = (name) => "alpha" in OPTIONS[name];

/** The methods that answer the same question as this one. */
export const peersOf = (name) =>
  Object.keys(OPTIONS).filter((peer) => allowsHidden(peer) === allowsHidden(name));

/** A method as a request names it, with only the options that were changed. */
export const methodNamed = (name) => ({ name, ...state.options[name] });

/** A request may give a method by its name alone. */
export const spelledOut = (method) => (typeof method === "string" ? { name: method } : method);

/** Such as "PC (alpha 0.05, exhaustive)". */
export function methodText(method) {
  const { name, ...chosen } = spelledOut(method);
  const words = Object.entries(chosen)
    .filter(([, value]) => value !== null)
    .map(([option, value]) =>
      (value === true ? option : `${option} ${value}`).replace("max_", "max "),
    );
  return METHOD_NAMES[name] + (words.length ? ` (${words.join(", ")})` : "");
}

function control(method, [option, [label, kind]]) {
  const attributes = { name: `method.${option}`, "data-bind": `options.${method}.${option}` };
  const field = Array.isArray(kind)
    ? html("select", attributes, options([["", kind[0]], ...kind.slice(1)]))
    : html("input", { type: "number", ...attributes, ...kind });
  return field.type === "checkbox"
    ? html("label", { class: "tick wide" }, field, label)
    : html("label", {}, label, field);
}

const group = ([name, own]) =>
  html(
    "fieldset",
    { class: "fields", name },
    html("legend", { class: "hint" }, METHOD_NAMES[name]),
    Object.entries(own).map((entry) => control(name, entry)),
  );

export function startMethod() {
  const form = byId("method-form");
  const { method: radios, "hidden-causes": hidden } = form.elements;
  const groups = Object.entries(OPTIONS).map(group);
  const choose = () =>
    update({
      method: hidden.checked ? (COUNTERPARTS[radios.value] ?? COUNTERPARTS.boss) : radios.value,
    });
  fill(byId("method-options"), groups);
  for (const input of [...radios, hidden]) input.onchange = choose;
  onSubmit(form, () => {});
  byId("reset-options").onclick = () => setAt(["options", state.method], undefined);

  watch(["method"], () => {
    const { method } = state;
    hidden.checked = allowsHidden(method);
    for (const radio of radios) {
      radio.checked = [radio.value, COUNTERPARTS[radio.value]].includes(method);
      radio.disabled = hidden.checked && !COUNTERPARTS[radio.value];
    }
    byId("method-hint").textContent = HINTS[method];
    for (const each of groups) each.hidden = each.name !== method;
  });
  watch(["method", "options"], () => {
    byId("method-digest").textContent = methodText(methodNamed(state.method));
    byId("reset-options").hidden = !Object.keys(state.options[state.method] ?? {}).length;
  });
}
