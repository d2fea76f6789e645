/** Required and forbidden edges: their list in the setup, and their switches beside a pair. */

import * as api from "../api.js";
import { button, byId, fill, hint, html, longList, named, onSubmit, options } from "../dom.js";
import { counted } from "../format.js";
import { advance } from "../history.js";
import { attempt } from "../problems.js";
import { offerUndo } from "../shell/announcements.js";
import { save } from "../shell/files.js";
import { state, update, watch } from "../state.js";
import { barOn, hasRule, restricted, rulesOf, tierOf, withRule, withoutRule } from "./rules.js";

const VERBS = { required: "Require", forbidden: "Forbid", nonadjacent: "Forbid any edge" };

const wording = ({ kind, source, target }) => [
  `${VERBS[kind]} `,
  named(source),
  kind === "nonadjacent" ? " – " : " → ",
  named(target),
];

const arrow = (source, target) => [named(source), " → ", named(target)];

/** One phrase for each kind of knowledge that can rule out an arrow. */
const BARS = {
  tiers: (source, target, knowledge) => [
    named(source),
    ` is in tier ${tierOf(knowledge, source) + 1}, after `,
    named(target),
    ` in tier ${tierOf(knowledge, target) + 1}`,
  ],
  within: (source, _, knowledge) => `tier ${tierOf(knowledge, source) + 1} has no edges within it`,
  required: (source, target) => ["you required ", arrow(target, source)],
  forbidden: (source, target) => ["you forbade ", arrow(source, target)],
  nonadjacent: () => "you forbade any edge between them",
};

export const whyBarred = (knowledge, source, target) =>
  BARS[barOn(knowledge, source, target)]?.(source, target, knowledge);

/** If an arrow is both required and ruled out, a sentence that says so. */
function clash(source, target) {
  const { knowledge } = state;
  const why =
    hasRule(knowledge, { kind: "required", source, target }) &&
    whyBarred(knowledge, source, target);
  return (
    why &&
    html(
      "p",
      { class: "fault" },
      arrow(source, target),
      " is required, but ",
      why,
      ". Remove one of the two.",
    )
  );
}

/** Such as "2 tiers, 1 rule"; empty when nothing is known. */
export function digestOf(knowledge) {
  const counts = { tier: knowledge.tiers?.length, rule: rulesOf(knowledge).length };
  return Object.entries(counts)
    .filter(([, count]) => count)
    .map(([noun, count]) => counted(count, noun))
    .join(", ");
}

function toggle(rule) {
  const change = hasRule(state.knowledge, rule) ? withoutRule : withRule;
  update({ knowledge: change(state.knowledge, rule) });
}

/** A switch for each rule that a pair can have. */
export function ruleSwitches(a, b) {
  const toggler = (rule) => {
    const name = html("span", {}, wording(rule)).textContent;
    const attributes = {
      "aria-label": name,
      "aria-pressed": String(hasRule(state.knowledge, rule)),
      "data-key": name,
    };
    return button(rule.kind === "required" ? "Require" : "Forbid", () => toggle(rule), attributes);
  };
  const arrowRow = ([source, target]) => [
    html("span", {}, named(source), " → ", named(target)),
    ["required", "forbidden"].map((kind) => toggler({ kind, source, target })),
  ];
  return html(
    "div",
    { class: "switches" },
    [
      [a, b],
      [b, a],
    ].map(arrowRow),
    html("span", { class: "any" }, "Any edge"),
    toggler({ kind: "nonadjacent", source: a, target: b }),
    clash(a, b) || clash(b, a),
  );
}

function ruleItem(rule) {
  const isUsed = [rule.source, rule.target].every((name) => state.variables.includes(name));
  return [
    html(
      "div",
      { class: "row spread" },
      html("span", {}, wording(rule)),
      button("Remove", () => toggle(rule), { class: "quiet", "data-key": "remove" }),
    ),
    isUsed
      ? rule.kind === "required" && clash(rule.source, rule.target)
      : hint("Unused until both variables are chosen."),
  ];
}

async function readFile(file) {
  const knowledge = await api.postFile("v1/knowledge", file);
  const known = new Set([...state.variables, ...state.source.columns.map(({ name }) => name)]);
  const names = [
    ...knowledge.tiers,
    ...rulesOf(knowledge).map((rule) => [rule.source, rule.target]),
  ];
  const unknown = [...new Set(names.flat())].filter((name) => !known.has(name));
  advance({ knowledge });
  const unused = unknown.length
    ? ` The data have no ${unknown.slice(0, 10).join(", ")}, so that part is unused.`
    : "";
  offerUndo(`The knowledge is now that of ${file.name}.${unused}`);
}

export function startKnowledge() {
  byId("knowledge-file").onchange = ({ target }) => {
    const [file] = target.files;
    if (file) attempt(() => readFile(file), byId("knowledge-problem"));
    target.value = "";
  };
  byId("save-knowledge").onclick = () =>
    save(
      new Blob([JSON.stringify(state.knowledge, null, 2)]),
      [state.source.name, "knowledge"],
      ".json",
    );

  const form = byId("rule-form");
  const { source, target, kind } = form.elements;

  form.onchange = () =>
    target.setCustomValidity(
      source.value === target.value ? "Choose two different variables." : "",
    );
  onSubmit(form, () =>
    update({
      knowledge: withRule(state.knowledge, {
        kind: kind.value,
        source: source.value,
        target: target.value,
      }),
    }),
  );

  watch(["variables"], () => {
    byId("knowledge-step").hidden = state.variables.length < 2;
    fill(source, options(state.variables));
    fill(target, options(state.variables, state.variables[1]));
    form.onchange();
  });
  watch(["knowledge", "variables"], () => {
    const knowledge = restricted(state.knowledge, state.variables);
    byId("knowledge-digest").textContent = digestOf(knowledge) || "none";
    fill(byId("rules"), longList(rulesOf(state.knowledge), ruleItem, { "aria-label": "Rules" }));
  });
}
