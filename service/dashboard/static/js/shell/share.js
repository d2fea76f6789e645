/** Taking a result away: as files, as code, or as a link. */

import * as api from "../api.js";
import { button, hint, html, options } from "../dom.js";
import { METHOD_NAMES } from "../format.js";
import { asPng, asSvg } from "../graph/picture.js";
import { address, linkTo } from "../history.js";
import { state, withKeys } from "../state.js";
import { attemptInSheet, openSheet } from "./dialogs.js";
import { save, saveAnswer } from "./files.js";
import { storedKey } from "./key.js";
import { asCurl, asPython } from "./snippets.js";

/** @typedef {import("../state.js").Analysis} Analysis */

const FORMATS = {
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

const action = (label, act) => button(label, () => attemptInSheet(act));

const group = (title, ...buttons) =>
  html(
    "section",
    { class: "stack", "aria-label": title },
    html("h3", {}, title),
    html("div", { class: "formats" }, buttons),
  );

/** @param {Analysis} analysis */
function openDownloads({ id, kind, label, source, result }, graphs, explorer) {
  const which = html("select", {}, options(graphs));
  const graphOf = (key) => result[key] ?? result.results[key].graph;
  const words = (...more) => [
    label ?? source?.name,
    kind === "discover" ? METHOD_NAMES[result.method.name] : kind,
    ...more,
    id.slice(0, 6),
  ];
  const graphWords = () => words(graphs.length > 1 && which.selectedOptions[0].text);
  const labels = () => {
    const nodes = graphs.length ? graphOf(which.value).nodes : [];
    return JSON.stringify(withKeys(state.labels, (name) => nodes.includes(name)));
  };
  const savePdf = async () => {
    const response = await api.sendJson("v1/graphs/export", {
      format: "pdf",
      ...explorer.exportOf(graphOf(which.value)),
    });
    save(await response.blob(), graphWords(), ".pdf");
  };
  const saveGraph = (format) =>
    saveAnswer(`${api.jobPath(id)}/graph`, { format, which: which.value }, graphWords());
  const saveReport = (format) =>
    saveAnswer(`${api.jobPath(id)}/report`, { format, labels: labels() }, words("report"));
  openSheet(
    "Download",
    explorer?.isDrawn &&
      group(
        "What is on screen",
        action("SVG", () => save(asSvg(explorer.picture()), words(), ".svg")),
        action("PNG", async () => save(await asPng(explorer.picture()), words(), ".png")),
      ),
    group(
      "The analysis",
      action("Report", () => saveReport("html")),
      action("Report as Markdown", () => saveReport("md")),
      action("Result as JSON", () =>
        save(new Blob([JSON.stringify(result)]), words("result"), ".json"),
      ),
    ),
    graphs.length > 1 && html("label", {}, "Graph", which),
    graphs.length > 0 &&
      group(
        "The graph, for other programs",
        explorer.isDrawn && action("PDF, as laid out here", savePdf),
        Object.entries(FORMATS).map(([format, name]) => action(name, () => saveGraph(format))),
      ),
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
  const copier = button("Copy", copy, { "aria-label": `Copy ${title}` });
  return html(
    "section",
    { class: "copyable" },
    html("div", { class: "row" }, html("h3", {}, title), status, copier),
    code,
  );
}

/** @param {Analysis} analysis */
function openCode({ id, kind, request }) {
  const needsKey = storedKey() !== null;
  openSheet(
    "Link and code",
    copyable("Link", api.urlOf(address().includes(`job=${id}`) ? address() : linkTo(id))),
    request
      ? [
          copyable("curl", asCurl(api.urlOf(`v1/${kind}`), request, needsKey)),
          copyable("Python", asPython(api.urlOf("."), kind, request, needsKey)),
        ]
      : hint("This job ran under a release that kept no requests."),
  );
}

/**
 * @param {Analysis} analysis
 * @param {[which: string, label: string][]} graphs The result's graphs that can be exported.
 * @param {import("../graph/explorer.js").Explorer} [explorer] Where they are drawn.
 */
export const shareButtons = (analysis, graphs = [], explorer) =>
  html(
    "div",
    { class: "row" },
    button("Download", () => openDownloads(analysis, graphs, explorer)),
    button("Link and code", () => openCode(analysis)),
  );
