/** The field that finds a variable by a part of its name. */

import { html, onSubmit, options } from "../dom.js";

let formsMade = 0;

/** @param {(name: string | undefined) => void} onFind */
export function finder(nodes, onFind, onType) {
  const list = html("datalist", { id: `variables-${formsMade++}` }, options(nodes));
  const search = html("input", {
    type: "search",
    list: list.id,
    placeholder: "Find a variable",
    "aria-label": "Find a variable",
  });
  const form = html("form", { role: "search" }, search, list);
  const find = () => {
    const query = search.value.trim().toLowerCase();
    const matches = nodes.filter((name) => name.toLowerCase().includes(query));
    const [closest] = matches.includes(search.value)
      ? [search.value]
      : matches.sort((a, b) => a.length - b.length);
    if (query) onFind(closest);
  };
  onSubmit(form, find);
  // Picking from the list does not submit the form.
  search.oninput = ({ inputType = "insertReplacementText" }) => {
    onType();
    if (inputType === "insertReplacementText") find();
  };
  return form;
}
