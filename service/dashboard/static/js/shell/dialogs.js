/** The sheet: one dialog that shows downloads, code or recent jobs. */

import { byId, fill } from "../dom.js";
import { attempt } from "../problems.js";

export function openSheet(title, ...content) {
  fill(byId("sheet-title"), title);
  fill(byId("sheet-problem"));
  fill(byId("sheet-body"), content);
  byId("sheet").showModal();
}

export const closeSheet = () => byId("sheet").close();

/** Run an action whose error belongs in the open sheet. */
export const attemptInSheet = (action) => attempt(action, byId("sheet-problem"));

export function startDialogs() {
  for (const closer of document.querySelectorAll("[data-closes]")) {
    closer.onclick = () => closer.closest("dialog").close();
  }
}
