/** Controls that show and change the state. `data-bind` is the path of a control's value. */

import { BLANK, own, setAt, state, watch } from "../state.js";

const pathOf = (field) => field.dataset.bind.split(".");

/** An empty control leaves its option out. A ticked box gives `data-on`, or else true. */
function valueOf(field) {
  if (field.type === "checkbox")
    return field.checked ? JSON.parse(field.dataset.on ?? true) : undefined;
  if (field.value === "") return undefined;
  return field.type === "number" ? field.valueAsNumber : field.value;
}

function paint(field) {
  const value = pathOf(field).reduce(own, state);
  if (field.type === "checkbox") field.checked = Boolean(value);
  else if (valueOf(field) !== value) {
    field.value = field.type === "number" && typeof value !== "number" ? "" : (value ?? "");
  }
  // A default that a request spelled out.
  if (field.selectedIndex < 0) field.selectedIndex = 0;
}

/** Start this after the parts that make such controls. */
export function startFields() {
  addEventListener("input", ({ target }) => {
    if (target.dataset?.bind) setAt(pathOf(target), valueOf(target));
  });
  watch([...Object.keys(BLANK), "source"], () =>
    document.querySelectorAll("[data-bind]").forEach(paint),
  );
}
