/** The data's columns: which are analysed, and as what type. */

import { byId, fill, html, onSubmit, options } from "../dom.js";
import { counted, whole } from "../format.js";
import { state, update, watch } from "../state.js";
import { readDesign, restoreDesign, rolesOf, showDesign } from "./design.js";

const TYPES = ["continuous", "ordinal", "categorical"];
const LONGEST_UNFILTERED = 10;

const form = byId("variables-form");
const sampleSize = form.elements["input.n"];

/** One for each column, with its controls. */
let rows = [];

export const isMatrix = () => state.source?.dataset.parsed_as?.content === "matrix";

function newRow(column) {
  const isUsable = TYPES.includes(column.type);
  const tick = html("input", { type: "checkbox", value: column.name, checked: isUsable });
  const type = html(
    "select",
    { "aria-label": `Type of ${column.name}` },
    options(isUsable ? TYPES : [column.type, ...TYPES], column.type),
  );
  const role = html("span", { class: "status" });
  const element = html(
    "tr",
    {},
    html(
      "th",
      { scope: "row" },
      html("label", { class: "tick", title: column.name }, tick, html("bdi", {}, column.name)),
    ),
    !isMatrix() && [
      html("td", {}, type, role),
      html("td", { class: column.missing ? null : "hint" }, whole(column.missing)),
    ],
  );
  return { column, element, tick, type, role };
}

function describe({ n_rows, columns, parsed_as: parsed }) {
  if (isMatrix())
    return `A matrix of ${counted(columns.length, "variable")}${parsed.n ? `, from ${counted(parsed.n, "row")}` : ""}.`;
  return [
    `${counted(n_rows, "row")} and ${counted(columns.length, "column")}.`,
    parsed?.sheet && `From the sheet “${parsed.sheet}”.`,
    parsed?.decimal === "," && "Commas were read as decimal marks.",
    parsed?.header === false && "No header row was found.",
    parsed?.total_row && "A last row of totals was left out.",
    parsed?.missing_values.some(Boolean) &&
      `Read as missing: ${parsed.missing_values.filter(Boolean).join(", ")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function showColumns() {
  byId("variables-step").hidden = !state.source;
  if (!state.source) return update({ variables: [] });
  const { dataset } = state.source;
  const headings = isMatrix() ? [] : ["Column", "Type", "Missing"];
  form.reset();
  sampleSize.value = state.source.sampleSize ?? "";
  rows = dataset.columns.map(newRow);
  fill(
    byId("columns"),
    !isMatrix() &&
      html(
        "thead",
        {},
        html(
          "tr",
          {},
          headings.map((text) => html("th", { scope: "col" }, text)),
        ),
      ),
    html(
      "tbody",
      { class: isMatrix() && "compact" },
      rows.map(({ element }) => element),
    ),
  );
  byId("parsed-as").textContent = state.source.about ?? describe(dataset);
  byId("sample-size").hidden = sampleSize.disabled = !isMatrix() || dataset.parsed_as.n !== null;
  byId("column-tools").hidden = rows.length <= LONGEST_UNFILTERED;
  byId("design").hidden = isMatrix();
  showDesign(dataset.columns.map(({ name }) => name));
  applyChoices();
}

const chosenRows = () => rows.filter(({ tick }) => tick.checked && !tick.disabled);

/** Take the columns that the design uses out of the choice, and publish what is left. */
function applyChoices() {
  const design = readDesign();
  const roles = rolesOf(design);
  for (const { column, tick, type, role } of rows) {
    tick.disabled = tick.indeterminate = type.hidden = roles.has(column.name);
    role.textContent = roles.get(column.name) ?? "";
  }
  const variables = [
    ...chosenRows().map(({ column }) => column.name),
    ...Object.keys(design.plausible_values ?? {}),
  ];
  byId("variables-digest").textContent = `${whole(variables.length)} chosen`;
  update({ variables });
}

/** The `input` of a request. */
export function readInput() {
  const input = { type: "dataset", id: state.source.dataset.id, ...readDesign() };
  const isEverything =
    chosenRows().length === rows.length && rows.every(({ column }) => TYPES.includes(column.type));
  if (!isEverything) input.variables = state.variables;
  const retyped = chosenRows().filter(({ column, type }) => type.value !== column.type);
  if (retyped.length)
    input.types = Object.fromEntries(retyped.map(({ column, type }) => [column.name, type.value]));
  if (!sampleSize.disabled) input.n = sampleSize.valueAsNumber;
  return input;
}

export function restoreInput(input) {
  const chosen = input.variables && new Set(input.variables);
  const types = new Map(Object.entries(input.types ?? {}));
  for (const { column, tick, type } of rows) {
    tick.checked = chosen?.has(column.name) ?? tick.defaultChecked;
    type.value = types.get(column.name) ?? column.type;
  }
  sampleSize.value = input.n ?? "";
  restoreDesign(input);
  applyChoices();
}

function tickVisible(checked) {
  for (const { element, tick } of rows) if (!element.hidden) tick.checked = checked;
  applyChoices();
}

export function startColumns() {
  form.onchange = applyChoices;
  onSubmit(form, () => {});
  byId("all-columns").onclick = () => tickVisible(true);
  byId("no-columns").onclick = () => tickVisible(false);
  byId("column-filter").oninput = ({ target }) => {
    const query = target.value.toLowerCase();
    for (const { column, element } of rows)
      element.hidden = !column.name.toLowerCase().includes(query);
  };
  watch(["source"], showColumns);
}
