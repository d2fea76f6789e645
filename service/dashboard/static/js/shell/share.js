/** Taking a result away: as files, as code, or as a link. */

import { linkTo } from "../address.js";
import * as api from "../api.js";
import { button, hint, html, options } from "../dom.js";
import { attemptInSheet, openSheet } from "./dialogs.js";
import { storedKey } from "./key.js";
import { asCurl, asPython } from "./snippets.js";

/** @typedef {import("../state.js").Analysis} Analysis */

const FORMATS = {
  svg: "SVG",
  png: "PNG",
  csv: "CSV edge list",
  dot: "Graphviz DOT",
  graphml: "GraphML",
  gml: "GML",
  node_link: "NetworkX JSON",
  cytoscape: "Cytoscape",
  mermaid: "Mermaid",
  dagitty: "DAGitty",
  tetrad: "Tetrad",
  pcalg: "pcalg",
};

function save(blob, fileName) {
  const href = URL.createObjectURL(blob);
  html("a", { href, download: fileName }).click();
  URL.revokeObjectURL(href);
}

async function saveGraph(id, format, which) {
  const response = await api.send(
    `${api.jobPath(id)}/graph?${new URLSearchParams({ format, which })}`,
  );
  const [, suffix] = response.headers.get("Content-Disposition").match(/filename="[^.]*(.*)"/);
  save(await response.blob(), `sepset-${which}${suffix}`);
}

function openDownloads({ id, kind, result }, graphs) {
  const which = html("select", {}, options(graphs));
  const formats = Object.entries(FORMATS).map(([format, label]) =>
    button(label, () => attemptInSheet(() => saveGraph(id, format, which.value))),
  );
  const saveResult = () =>
    save(new Blob([JSON.stringify(result)], { type: "application/json" }), `sepset-${kind}.json`);
  openSheet(
    "Download",
    graphs.length > 1 && html("label", {}, "Graph", which),
    graphs.length > 0 && html("div", { class: "formats" }, formats),
    button("The whole result, as JSON", saveResult),
  );
}

function copyable(title, text) {
  const code = html("pre", { tabindex: 0, role: "group", "aria-label": title }, text);
  const status = html("span", { class: "hint", role: "status" });
  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      status.textContent = "Copied";
    } catch {
      // Browsers keep the clipboard from pages that come over plain HTTP.
      getSelection().selectAllChildren(code);
      status.textContent = "Selected: copy it with your keyboard";
    }
  }
  const action = button("Copy", copy, { "aria-label": `Copy ${title}` });
  return html(
    "section",
    { class: "copyable" },
    html("div", { class: "row" }, html("h3", {}, title), status, action),
    code,
  );
}

/** @param {Analysis} analysis */
function openCode({ id, kind, request }) {
  const needsKey = storedKey() !== null;
  openSheet(
    "Link and code",
    copyable("Link", api.urlOf(linkTo(id))),
    request
      ? [
          copyable("curl", asCurl(api.urlOf(`v1/${kind}`), request, needsKey)),
          copyable("Python", asPython(api.urlOf("."), kind, request, needsKey)),
        ]
      : hint("This job was sent from elsewhere, so its request is not known here."),
  );
}

/**
 * @param {Analysis} analysis
 * @param {[which: string, label: string][]} graphs The result's graphs that can be exported.
 */
export const shareButtons = (analysis, graphs = []) =>
  html(
    "div",
    { class: "row" },
    button("Download", () => openDownloads(analysis, graphs)),
    button("Link and code", () => openCode(analysis)),
  );
