/** The board on which variables are sorted into tiers, by dragging or by ticking. */

import { button, byId, fill, html } from "../dom.js";
import { shortNames } from "../format.js";
import { state, update, watch } from "../state.js";
import { moved } from "./rules.js";

const DRAG_TYPE = "application/x-sepset-variable";
const FREE = -1;

const board = byId("tiers");

const ticked = () => [...board.querySelectorAll(".chip :checked")].map(({ value }) => value);

function move(names, index, isNew) {
  update({ knowledge: moved(state.knowledge, [...new Set(names)], index, isNew) });
  const landed = [...board.querySelectorAll(".chip input")].find(({ value }) => value === names[0]);
  landed?.focus({ preventScroll: true });
}

function chip(name, label, isUsed) {
  const ondragstart = ({ dataTransfer }) => dataTransfer.setData(DRAG_TYPE, JSON.stringify(name));
  return html(
    "label",
    {
      class: `chip ${isUsed ? "" : "unused"}`,
      draggable: "true",
      title: isUsed ? name : `${name} is not chosen`,
      ondragstart,
    },
    html("input", { type: "checkbox", class: "unseen", value: name }),
    html("bdi", {}, label),
  );
}

function apartSwitch(index) {
  const apart = state.knowledge.forbid_within_tiers;
  const onchange = ({ target }) => {
    const forbid_within_tiers = target.checked
      ? [...apart, index]
      : apart.filter((other) => other !== index);
    update({ knowledge: { ...state.knowledge, forbid_within_tiers } });
  };
  const tick = html("input", {
    type: "checkbox",
    checked: apart.includes(index),
    "data-key": `apart-${index}`,
    onchange,
  });
  return html("label", { class: "tick hint" }, tick, "No edges within");
}

/** Have an element take the variables that are dropped on it. */
function accepting(element, index, isNew) {
  element.ondragover = (event) => {
    if (!event.dataTransfer.types.includes(DRAG_TYPE)) return;
    event.preventDefault();
    element.classList.add("over");
  };
  element.ondragleave = () => element.classList.remove("over");
  element.ondrop = ({ dataTransfer }) => {
    if (dataTransfer.types.includes(DRAG_TYPE))
      move([JSON.parse(dataTransfer.getData(DRAG_TYPE)), ...ticked()], index, isNew);
  };
  return element;
}

function zone(title, chips, index) {
  const element = html(
    "div",
    { class: "tier", role: "group", "aria-label": title },
    html(
      "div",
      { class: "row spread" },
      html("h3", {}, title),
      button("Move here", () => move(ticked(), index), { class: "move" }),
      index !== FREE && chips.length > 1 && apartSwitch(index),
    ),
    html("div", { class: "chips" }, chips),
  );
  return accepting(element, index);
}

function gapBefore(index) {
  const insert = button(`New tier before tier ${index + 1}`, () => move(ticked(), index, true), {
    class: "move quiet",
  });
  return accepting(html("div", { class: "gap" }, insert), index, true);
}

export function startTiers() {
  watch(["knowledge", "variables"], () => {
    const { tiers } = state.knowledge;
    const [placed, used] = [new Set(tiers.flat()), new Set(state.variables)];
    const labels = shortNames([...new Set([...placed, ...used])]);
    const chips = (names) => names.map((name) => chip(name, labels.get(name), used.has(name)));
    fill(
      board,
      zone("In no tier", chips(state.variables.filter((name) => !placed.has(name))), FREE),
      [...tiers, []].map((names, index) => [
        index < tiers.length && gapBefore(index),
        zone(`Tier ${index + 1}`, chips(names), index),
      ]),
    );
  });
}
