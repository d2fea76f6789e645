/** Light or dark: the system's choice, until the reader makes another. */

import { byId } from "../dom.js";

const STORAGE_NAME = "sepset.theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

const current = () =>
  localStorage.getItem(STORAGE_NAME) ?? (systemIsDark.matches ? "dark" : "light");

function apply() {
  document.documentElement.dataset.theme = current();
  byId("theme").textContent = current() === "dark" ? "Light theme" : "Dark theme";
}

export function startTheme() {
  byId("theme").onclick = () => {
    localStorage.setItem(STORAGE_NAME, current() === "dark" ? "light" : "dark");
    apply();
  };
  systemIsDark.addEventListener("change", apply);
  apply();
}
