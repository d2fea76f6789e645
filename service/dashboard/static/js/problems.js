/** Showing an error beside the field or column at fault. */

import { Problem } from "./api.js";
import { byId, button, html } from "./dom.js";
import { reveal, worded, wordsFor } from "./terms.js";

const MOST_MARKED = 20;
let notesMade = 0;

export function clearProblems() {
  for (const note of document.querySelectorAll(".problem, .field-note")) note.remove();
  for (const field of document.querySelectorAll("[aria-invalid]")) {
    field.removeAttribute("aria-invalid");
    field.removeAttribute("aria-describedby");
  }
}

function mark(field, message) {
  const note = html("span", { class: "fault field-note", id: `fault-${notesMade++}` }, message);
  field.setAttribute("aria-invalid", "true");
  field.setAttribute("aria-describedby", note.id);
  field.closest("label").after(note);
  return note;
}

/** The control behind a path in the request that was refused. */
function fieldAt(path, { kind, request }) {
  const bound = path
    .replace(/^method\./, () => `options.${request.method.name}.`)
    .replace(/^methods\[(\d+)\]/, (_, place) => `options.${request.methods[place].name}`);
  const [alone, inTab] = [bound, `controls.${kind}.${bound}`].map(CSS.escape);
  return document.querySelector(
    `[data-bind="${alone}"], [data-bind="${inTab}"], #reading-form [name="${alone}"]`,
  );
}

/** Refused fields, by the names that the page gives them. */
function messageOf(error) {
  const fields = error.errors.map(({ field }) => fieldAt(field, error));
  if (!fields.length || fields.includes(null)) return worded(error);
  const sentence = (field, index) => {
    const group = field.closest("fieldset")?.querySelector("legend").textContent;
    return `${group ? `${group}, ` : ""}${wordsFor(field)}: ${error.errors[index].message}.`;
  };
  return fields.map(sentence).join(" ");
}

/** The control that stands for a column: the design field that names it, or else its tick box. */
function fieldOfColumn(name) {
  const fields = document.querySelectorAll("#roles [data-none], #columns input:checked");
  return [...fields].findLast((field) => field.value === name);
}

/** @returns {Element[]} The notes that were placed. */
function markFaults(error) {
  const { code, title, message, errors, variables } = error;
  if (code.endsWith("_knowledge")) {
    const note = html("p", { class: "fault field-note" }, worded({ message, variables }));
    byId("rules").after(note);
    return [note];
  }
  const faults = [
    ...errors.map((fault) => [fieldAt(fault.field, error), fault.message]),
    // The whole message is above the results, and would bury a list of columns.
    ...variables.slice(0, MOST_MARKED).map((name) => [fieldOfColumn(name), title]),
  ];
  return faults.filter(([field]) => field).map(([field, text]) => mark(field, text));
}

/** Run an action, and show in `slot` the Problem that it throws, if any. */
export async function reporting(action, slot = byId("problem")) {
  try {
    await action();
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    clearProblems();
    const dismiss = button("Dismiss", clearProblems, { class: "quiet" });
    slot.append(
      html(
        "div",
        { class: "problem", "data-code": error.code, role: "alert" },
        html("p", {}, messageOf(error)),
        dismiss,
      ),
    );
    const notes = slot === byId("problem") ? markFaults(error) : [];
    slot.scrollIntoView({ block: "nearest" });
    notes.reverse().forEach((note) => reveal(note.closest("tr") ?? note));
  }
}

/** As `reporting`, for something the user has just asked for: earlier errors go first. */
export function attempt(action, slot) {
  clearProblems();
  return reporting(action, slot);
}
