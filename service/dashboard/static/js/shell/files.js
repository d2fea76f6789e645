/** Saving a file from the page. */

import * as api from "../api.js";
import { html } from "../dom.js";

/** @param {(string | null | undefined)[]} words What the file's name says. */
export function save(blob, words, suffix) {
  const stem = words
    .filter(Boolean)
    .map((word) => word.replace(/(\.[a-z]{2,7})+$/i, "").slice(0, 60))
    .join("-")
    .replace(/[^\p{L}\p{N}_]+/gu, "-")
    .replace(/^-|-$/g, "");
  const href = URL.createObjectURL(blob);
  html("a", { href, download: stem + suffix }).click();
  URL.revokeObjectURL(href);
}

/** Save what the service answers, under the suffix that it gives. */
export async function saveAnswer(path, query, words) {
  const response = await api.send(api.withQuery(path, query));
  const [, suffix] = response.headers.get("Content-Disposition").match(/filename="[^.]*(.*)"/);
  save(await response.blob(), words, suffix);
}
