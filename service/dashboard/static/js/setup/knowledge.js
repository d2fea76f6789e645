/** Required and forbidden edges: their list in the setup, and their switches beside a pair. */

import { button, byId, fill, html, named, onSubmit, options } from "../dom.js";
import { counted } from "../format.js";
import { state, update, watch } from "../state.js";
import { hasRule, restricted, rulesOf, withRule, withoutRule } from "./rules.js";

const VERBS = { required: "Require", forbidden: "Forbid", nonadjacent: "Forbid any edge" };

const wording = ({ kind, source, target }) => [
  `${VERBS[kind]} `,
  named(source),
  kind === "nonadjacent" ? " – " : " → ",
  named(target),
];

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
  );
}

export function startKnowledge() {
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
    fill(
      byId("rules"),
      rulesOf(knowledge).map((rule) =>
        html(
          "li",
          { class: "row spread" },
          html("span", {}, wording(rule)),
          button("Remove", () => toggle(rule), { class: "quiet", "data-key": "remove" }),
        ),
      ),
    );
  });
}
