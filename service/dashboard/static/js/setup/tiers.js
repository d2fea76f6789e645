/** The board on which variables are sorted into tiers, by dragging or by ticking. */

import { button, byId, fill, html } from "../dom.js";
import { shortened } from "../format.js";
import { state, update, watch } from "../state.js";
import { moved, restricted } from "./rules.js";

const DRAG_TYPE = "application/x-sepset-variable";
const FREE = -1;

const board = byId("tiers");

const knowledge = () => restricted(state.knowledge, state.variables);
const ticked = () => [...board.querySelectorAll(".chip :checked")].map(({ value }) => value);

function move(names, index) {
  update({ knowledge: moved(knowledge(), [...new Set(names)], index) });
  const landed = [...board.querySelectorAll(".chip input")].find(({ value }) => value === names[0]);
  landed?.focus({ preventScroll: true });
}

function chip(name) {
  const ondragstart = ({ dataTransfer }) => dataTransfer.setData(DRAG_TYPE, JSON.stringify(name));
  return html(
    "label",
    { class: "chip", draggable: "true", title: name, ondragstart },
    html("input", { type: "checkbox", class: "unseen", value: name }),
    html("bdi", {}, shortened(name)),
  );
}

function apartSwitch(index) {
  const apart = knowledge().forbid_within_tiers;
  const onchange = ({ target }) => {
    const forbid_within_tiers = target.checked
      ? [...apart, index]
      : apart.filter((other) => other !== index);
    update({ knowledge: { ...knowledge(), forbid_within_tiers } });
  };
  const tick = html("input", {
    type: "checkbox",
    checked: apart.includes(index),
    "data-key": `apart-${index}`,
    onchange,
  });
  return html("label", { class: "tick hint" }, tick, "No edges within");
}

function zone(title, names, index) {
  const element = html(
    "div",
    { class: "tier", role: "group", "aria-label": title },
    html(
      "div",
      { class: "row spread" },
      html("h3", {}, title),
      button("Move here", () => move(ticked(), index), { class: "move" }),
      index !== FREE && names.length > 1 && apartSwitch(index),
    ),
    html("div", { class: "chips" }, names.map(chip)),
  );
  element.ondragover = (event) => {
    if (!event.dataTransfer.types.includes(DRAG_TYPE)) return;
    event.preventDefault();
    element.classList.add("over");
  };
  element.ondragleave = () => element.classList.remove("over");
  element.ondrop = ({ dataTransfer }) => {
    if (dataTransfer.types.includes(DRAG_TYPE))
      move([JSON.parse(dataTransfer.getData(DRAG_TYPE)), ...ticked()], index);
  };
  return element;
}

export function startTiers() {
  watch(["knowledge", "variables"], () => {
    const { tiers } = knowledge();
    const placed = new Set(tiers.flat());
    fill(
      board,
      zone(
        "In no tier",
        state.variables.filter((name) => !placed.has(name)),
        FREE,
      ),
      [...tiers, []].map((names, index) => zone(`Tier ${index + 1}`, names, index)),
    );
  });
}
