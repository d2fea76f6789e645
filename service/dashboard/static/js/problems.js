/** Showing an error beside the field or column at fault. */

import { Problem } from "./api.js";
import { byId, button, html, worded } from "./dom.js";

const MOST_MARKED = 20;
let notesMade = 0;

export function clearProblems() {
  for (const note of document.querySelectorAll(".problem, .field-note")) note.remove();
  for (const field of document.querySelectorAll("[aria-invalid]")) {
    field.removeAttribute("aria-invalid");
    field.removeAttribute("aria-describedby");
  }
}

/** Open the folded sections around an element, and bring it into view. */
export function reveal(element) {
  for (let above = element; above; above = above.parentElement) {
    if (above instanceof HTMLDetailsElement) above.open = true;
  }
  element.scrollIntoView({ block: "nearest" });
}

function mark(field, message) {
  const note = html("span", { class: "fault field-note", id: `fault-${notesMade++}` }, message);
  field.setAttribute("aria-invalid", "true");
  field.setAttribute("aria-describedby", note.id);
  field.closest("label").after(note);
  return note;
}

/** Each field is named by its path in the request. A method's option has another in a list of methods. */
function fieldAt(path) {
  const fields = document.querySelectorAll(
    `[name="${CSS.escape(path)}"], [data-path="${CSS.escape(path)}"]`,
  );
  return [...fields].find((field) => !field.closest("[hidden]"));
}

/** The control that stands for a column: the design field that names it, or else its tick box. */
function fieldOfColumn(name) {
  const fields = document.querySelectorAll("#design select, #columns input:checked");
  return [...fields].findLast((field) => field.value === name);
}

/** @returns {Element[]} The notes that were placed. */
function markFaults({ code, title, message, errors, variables }) {
  if (code.endsWith("_knowledge")) {
    const note = html("p", { class: "fault field-note" }, worded({ message, variables }));
    byId("rules").after(note);
    return [note];
  }
  const faults = [
    ...errors.map((error) => [fieldAt(error.field), error.message]),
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
    if (error.name === "AbortError") return;
    if (!(error instanceof Problem)) throw error;
    clearProblems();
    const dismiss = button("Dismiss", clearProblems, { class: "quiet" });
    slot.append(
      html(
        "div",
        { class: "problem", "data-code": error.code, role: "alert" },
        html("p", {}, worded(error)),
        dismiss,
      ),
    );
    const notes = slot === byId("problem") ? markFaults(error) : [];
    [slot, ...notes.reverse().map((note) => note.closest("tr") ?? note)].forEach(reveal);
  }
}

/** As `reporting`, for something the user has just asked for: earlier errors go first. */
export function attempt(action, slot) {
  clearProblems();
  return reporting(action, slot);
}
