/** The roles of columns: weights and design, time, and contexts with their interventions. */

import { button, byId, fill, html, named, options } from "../dom.js";
import { own, setAt, state, watch } from "../state.js";

/** @type {Map<string, string[]>} Columns that differ only by a number, such as `PV#MATH`. */
let families = new Map();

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

/** A request may name a set that no pattern describes, which then joins the families. */
function familyOf(columns) {
  const known = [...families].find(
    ([, members]) => JSON.stringify(members) === JSON.stringify(columns),
  );
  const pattern = known?.[0] ?? `${columns[0]} … ${columns.at(-1)}`;
  families.set(pattern, columns);
  return pattern;
}

/** `PV#MATH` gives MATH. */
const variableOf = (pattern) => pattern.replace(/^pv_?#_?(?=.)|_?#/i, "") || pattern;

function showColumns() {
  const names = state.source?.columns.map(({ name }) => name) ?? [];
  families = familiesOf(names);
  byId("roles").hidden = state.source?.holds !== "rows";
  for (const select of byId("roles").querySelectorAll("[data-none]")) {
    fill(select, options([["", select.dataset.none], ...names]));
  }
}

function showFamilies() {
  const { replicate_weights: replicates, plausible_values: draws = {} } = state.input;
  const chosen = replicates ? familyOf(replicates.columns) : "";
  const drawn = new Map(Object.entries(draws).map(([name, columns]) => [familyOf(columns), name]));
  const sets = [...families].map(([pattern, { length }]) => [pattern, `${pattern} (${length})`]);
  const tick = ([pattern, label]) => {
    const path = ["input", "plausible_values", drawn.get(pattern) ?? variableOf(pattern)];
    const onchange = ({ target }) =>
      setAt(path, target.checked ? families.get(pattern) : undefined);
    const box = html("input", {
      type: "checkbox",
      checked: drawn.has(pattern),
      "data-key": pattern,
      onchange,
    });
    return html("label", { class: "tick" }, box, label);
  };
  byId("families").hidden = !sets.length;
  fill(byId("replicates"), options([["", "none"], ...sets], chosen));
  byId("replicates-method").hidden = !replicates;
  fill(byId("plausible-values"), sets.map(tick));
}

function setTargets(level, names) {
  setAt(["input", "interventions", level], names.length ? [...new Set(names)] : undefined);
}

function showTimeAndContext() {
  const { time, context, interventions = {} } = state.input;
  const levels = state.source?.columns.find(({ name }) => name === context)?.labels ?? [];
  const item = (level, names, name) =>
    html(
      "li",
      { class: "row spread" },
      html("span", {}, "In ", named(level), ", ", named(name), " was set"),
      button(
        "Remove",
        () =>
          setTargets(
            level,
            names.filter((other) => other !== name),
          ),
        { class: "quiet" },
      ),
    );
  byId("time-fields").hidden = !time;
  byId("intervention-fields").hidden = !context;
  fill(byId("context-levels"), options(levels));
  fill(byId("intervened"), options(state.variables, byId("intervened").value));
  fill(
    byId("interventions"),
    Object.entries(interventions).map(([level, names]) =>
      names.map((name) => item(level, names, name)),
    ),
  );
}

export function startDesign() {
  byId("replicates").onchange = ({ target }) => {
    const columns = families.get(target.value);
    setAt(
      ["input", "replicate_weights"],
      columns && { method: "fay", ...state.input.replicate_weights, columns },
    );
  };
  byId("add-intervention").onclick = () => {
    const { value: level } = byId("context-level");
    if (level)
      setTargets(level, [
        ...(own(state.input.interventions, level) ?? []),
        byId("intervened").value,
      ]);
    else byId("context-level").focus();
  };
  watch(["source"], showColumns);
  watch(["source", "input"], showFamilies);
  watch(["input", "variables"], showTimeAndContext);
}
