/** The API key. It lives in this tab's session, and never in an address or a copied request. */

import { byId } from "../dom.js";

const STORAGE_NAME = "sepset.key";
const dialog = byId("key-dialog");
const form = dialog.querySelector("form");
let answer = null;

export const storedKey = () => sessionStorage.getItem(STORAGE_NAME);

/** @returns {Promise<boolean>} Whether a key was given. Calls that overlap share one dialog. */
export function askForKey({ refused }) {
  answer ??= new Promise((resolve) => {
    byId("key-refused").hidden = !refused;
    byId("forget-key").hidden = storedKey() === null;
    byId("open-key").hidden = false;
    dialog.returnValue = "";
    dialog.showModal();
    dialog.onclose = () => {
      const wasGiven = dialog.returnValue === "use";
      if (wasGiven) sessionStorage.setItem(STORAGE_NAME, form.elements.key.value.trim());
      form.reset();
      answer = null;
      resolve(wasGiven);
    };
  });
  return answer;
}

/** What is on show belongs to the key that fetched it, so another key starts from a clean page. */
function startOver() {
  history.pushState(null, "", location.pathname);
  location.reload();
}

export function startKey() {
  byId("open-key").hidden = storedKey() === null;
  byId("open-key").onclick = async () => {
    const before = storedKey();
    await askForKey({ refused: false });
    if (storedKey() === before) return;
    // With no key before, nothing was fetched, and the address may be waiting for this one.
    if (before === null) location.reload();
    else startOver();
  };
  byId("forget-key").onclick = () => {
    sessionStorage.removeItem(STORAGE_NAME);
    startOver();
  };
}
