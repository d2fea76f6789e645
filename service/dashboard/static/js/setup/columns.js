/** The data's columns: which are analysed, and as what type. */

import { byId, fill, html, onSubmit, options } from "../dom.js";
import { whole } from "../format.js";
import { own, setAt, state, update, watch } from "../state.js";
import { worded } from "../terms.js";
import { TYPES, rolesOf, tickedIn, variablesOf, withTicked } from "./input.js";

const LONGEST_UNFILTERED = 10;

/** One for each column, with its controls. */
let rows = [];

function setTicks(names, isTicked) {
  const ticked = tickedIn(state.source, state.input);
  for (const name of names) ticked[isTicked ? "add" : "delete"](name);
  update({ input: withTicked(state.source, state.input, ticked) });
}

function newRow(column) {
  const { name, missing, problem } = column;
  const { holds } = state.source;
  const tick = html("input", {
    type: "checkbox",
    value: name,
    onchange: () => setTicks([name], tick.checked),
  });
  const retype = () =>
    setAt(["input", "types", name], type.value === column.type ? undefined : type.value);
  const type = html(
    "select",
    { "aria-label": `Type of ${name}`, onchange: retype },
    options(TYPES.includes(column.type) ? TYPES : [column.type, ...TYPES]),
  );
  const role = html("span", { class: "status" });
  const element = html(
    "tr",
    {},
    html(
      "th",
      { scope: "row" },
      html("label", { class: "tick" }, tick, html("bdi", {}, name)),
      problem && html("small", {}, worded({ message: problem, variables: [name] })),
    ),
    holds === "rows" && [
      html("td", {}, type, role),
      html("td", { class: missing ? null : "hint" }, missing != null && whole(missing)),
    ],
  );
  return { column, element, tick, type, role };
}

function showColumns() {
  const { source } = state;
  byId("variables-step").hidden = !source;
  rows = source?.columns.map(newRow) ?? [];
  const [head, body] = byId("columns").children;
  head.hidden = source?.holds !== "rows";
  body.classList.toggle("compact", head.hidden);
  fill(
    body,
    rows.map(({ element }) => element),
  );
  byId("column-filter").value = "";
  byId("column-tools").hidden = rows.length <= LONGEST_UNFILTERED || source.holds === "statements";
}

function showChoices() {
  const { source, input } = state;
  if (!source) return update({ variables: [] });
  const [roles, ticked] = [rolesOf(input), tickedIn(source, input)];
  for (const { column, tick, type, role } of rows) {
    tick.checked = ticked.has(column.name);
    tick.indeterminate = type.hidden = roles.has(column.name);
    tick.disabled = type.hidden || source.holds === "statements";
    type.value = own(input.types, column.name) ?? column.type;
    role.textContent = roles.get(column.name) ?? "";
  }
  const size = byId("sample-size");
  size.hidden = source.holds !== "matrix";
  const field = size.querySelector("input");
  const stated = source.dataset?.parsed_as?.n ?? input.n_eff;
  field.required = !size.hidden && stated == null;
  field.placeholder = stated ?? "";
  const variables = variablesOf(source, input);
  byId("variables-digest").textContent = `${whole(variables.length)} chosen`;
  if (JSON.stringify(variables) !== JSON.stringify(state.variables)) update({ variables });
}

export function startColumns() {
  const visible = () =>
    rows.filter(({ element }) => !element.hidden).map(({ column }) => column.name);
  onSubmit(byId("variables-form"), () => {});
  byId("all-columns").onclick = () => setTicks(visible(), true);
  byId("no-columns").onclick = () => setTicks(visible(), false);
  byId("column-filter").oninput = ({ target }) => {
    const query = target.value.trim().toLowerCase();
    for (const { column, element } of rows)
      element.hidden = !column.name.toLowerCase().includes(query);
  };
  watch(["source"], showColumns);
  watch(["source", "input"], showChoices);
}
