/** The service's messages in the page's own words, with a way to each control that they name. */

import { button, html } from "./dom.js";
import { update } from "./state.js";

/** Open the tab and the folded sections around an element, and bring it into view. */
export function reveal(element) {
  for (let above = element; above; above = above.parentElement) {
    if (above instanceof HTMLDetailsElement) above.open = true;
    if (above instanceof HTMLFieldSetElement) above.hidden = false;
    if (above.getAttribute("role") === "tabpanel") update({ view: above.id });
  }
  element.scrollIntoView({ block: "nearest" });
}

/** What the page calls a control. */
export const wordsFor = (control) =>
  control.dataset.words ??
  [...control.closest("label").childNodes]
    .find((node) => node instanceof Text && node.data.trim())
    .data.trim();

/** A control is named by its path in a request, and may stand for other terms too. */
const controlFor = (term) =>
  document.querySelector(
    `[data-terms~="${term}"], label [name="input.${term}"], #reading-form [name="${term}"]`,
  ) ?? document.querySelector(`fieldset:not([hidden]) [name="method.${term}"]`);

function termLink(term) {
  const control = controlFor(term);
  if (!control) return html("code", {}, term);
  const show = () => {
    document.querySelector("dialog[open]")?.close();
    reveal(control);
    control.focus();
  };
  return button(`“${wordsFor(control)}”`, show, { class: "link" });
}

/** A message is left as it is if a name in it has the marks that would be typeset. */
export function worded({ message, variables }) {
  if (variables.some((name) => /[`<>]/.test(name))) return message;
  const parts = message
    .replaceAll(" -> ", " → ")
    .replaceAll(" <- ", " ← ")
    .split(/`([\w.]+)`/);
  return parts.map((text, index) => (index % 2 ? termLink(text) : text));
}
