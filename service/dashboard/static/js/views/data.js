/** The Data tab: how a file was read, its first rows, and each column's codes for a missing cell. */

import * as api from "../api.js";
import { button, byId, fill, hint, html, named } from "../dom.js";
import { counted } from "../format.js";
import { reporting } from "../problems.js";
import { PISA } from "../setup/source.js";
import { own, setAt, state, watch } from "../state.js";
import { worded } from "../terms.js";
import { headline } from "./panel.js";

const PAGE_COLUMNS = 50;
const MATRIX_ROWS = 50;
const NO_CODES = "none";

function describe({ n_rows, columns, parsed_as: parsed }) {
  const size =
    parsed?.content === "matrix"
      ? `A matrix of ${counted(columns.length, "variable")}${parsed.n ? `, from ${counted(parsed.n, "row")}` : ""}.`
      : `${counted(n_rows, "row")} and ${counted(columns.length, "column")}.`;
  return [
    size,
    parsed?.sheet && `From the sheet “${parsed.sheet}”.`,
    parsed?.skip_rows && `${counted(parsed.skip_rows, "row")} above the table left out.`,
    parsed?.decimal === "," && "Commas were read as decimal marks.",
    parsed?.header === false && "No header row was found.",
    parsed?.total_row && "A last row of totals was left out.",
    parsed?.missing_values.some(Boolean) &&
      `Read as missing: ${parsed.missing_values.filter(Boolean).join(", ")}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

function codesIn(text) {
  const words = text
    .split(",")
    .map((word) => word.trim())
    .filter(Boolean);
  if (!words.length) return undefined;
  return text.trim() === NO_CODES
    ? []
    : words.map((word) => (isFinite(word) ? Number(word) : word));
}

function codesText(name) {
  const codes = own(state.input.missing_values, name);
  return codes ? codes.join(", ") || NO_CODES : "";
}

const codesField = (name) =>
  html("input", {
    "aria-label": `Missing codes of ${name}`,
    "data-column": name,
    value: codesText(name),
    placeholder: "detect",
    oninput: ({ target }) => setAt(["input", "missing_values", name], codesIn(target.value)),
  });

function cell(value) {
  if (value === null) return html("td", { class: "hint" }, "missing");
  return html("td", {}, typeof value === "number" ? Number(value.toPrecision(10)) : value);
}

function previewTable({ holds, columns: all }, { columns, rows }) {
  const heading = (text, scope) => html("th", { scope }, text);
  const line = (title, cells) => html("tr", {}, heading(title, "row"), cells);
  return html(
    "table",
    { class: "figures preview", "aria-label": "Preview" },
    html(
      "thead",
      {},
      line(
        "",
        columns.map((name) => heading(named(name), "col")),
      ),
    ),
    html(
      "tbody",
      {},
      holds === "rows" &&
        line(
          "Missing codes",
          columns.map((name) => html("td", {}, codesField(name))),
        ),
      rows.map((row, at) => line(holds === "rows" ? at + 1 : named(all[at].name), row.map(cell))),
    ),
  );
}

function preview(source) {
  const element = html("section", { class: "card stack" });
  const show = (first) =>
    reporting(async () => {
      const part = {
        first_column: first,
        columns: PAGE_COLUMNS,
        ...(source.holds === "matrix" && { rows: MATRIX_ROWS }),
      };
      const shown = await api.get(`${api.datasetPath(source.dataset.id)}/preview`, part);
      const turn = (words, to) =>
        to >= 0 &&
        to < source.columns.length &&
        button(words, () => show(to), { "data-key": words });
      fill(
        element,
        html("div", { class: "sideways", tabindex: 0 }, previewTable(source, shown)),
        html(
          "div",
          { class: "row" },
          turn("Earlier columns", first - PAGE_COLUMNS),
          turn("Later columns", first + PAGE_COLUMNS),
        ),
        source.holds === "rows" &&
          hint(
            `Codes are numbers or words that stand for a missing cell, such as “999, refused”. “${NO_CODES}” keeps a value that looks like one.`,
          ),
      );
    }, element);
  show(0);
  return element;
}

function draw(source) {
  const { dataset, name } = source;
  if (!dataset) return hint("These data came inside a request, so there is no file to preview.");
  return [
    headline(name, []),
    html("p", { id: "parsed-as" }, describe(dataset)),
    name === PISA.name && hint(PISA.about),
    dataset.parsed_as?.notes.map((message) => hint(worded({ message, variables: [] }))),
    preview(source),
  ];
}

export function startData() {
  const outcome = byId("data").querySelector(".outcome");
  watch(["source"], () => fill(outcome, state.source && draw(state.source)));
  watch(["input"], () => {
    for (const field of outcome.querySelectorAll("[data-column]:not(:focus)"))
      field.value = codesText(field.dataset.column);
  });
}
