/** One line of news above the results, such as what can be undone. */

import { button, byId, fill, html } from "../dom.js";

const clear = () => fill(byId("news"));

export const announce = (text, action) =>
  fill(byId("news"), html("p", {}, text), action, button("Dismiss", clear, { class: "quiet" }));

/** For what `advance` has just replaced. */
export const offerUndo = (text) =>
  announce(
    text,
    button("Undo", () => history.back(), { class: "quiet" }),
  );

export function startAnnouncements() {
  addEventListener("popstate", clear);
  addEventListener("advance", clear);
}
