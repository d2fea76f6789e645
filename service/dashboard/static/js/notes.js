/** The service returns a job without its request, so this browser keeps a note of each it sends. */

const PREFIX = "sepset.job.";
const MOST_NOTES = 200;

/**
 * @typedef {object} Note
 * @property {object} request
 * @property {string} [label] The data's name.
 * @property {string} [about] What an example's variables are.
 * @property {string} [simulationId] The job that made the data.
 * @property {string} [basisId] The search that it follows.
 */

/** @returns {Note | null} */
export const noteOf = (jobId) => JSON.parse(localStorage.getItem(PREFIX + jobId));

function forgetOldest(keep) {
  const notes = Object.entries(localStorage)
    .filter(([key]) => key.startsWith(PREFIX))
    .map(([key, text]) => ({ key, savedAt: JSON.parse(text).savedAt }))
    .sort((a, b) => b.savedAt - a.savedAt);
  for (const { key } of notes.slice(keep)) localStorage.removeItem(key);
}

/** @param {Note} note */
export function saveNote(jobId, note) {
  const text = JSON.stringify({ ...note, savedAt: Date.now() });
  for (let keep = MOST_NOTES; keep > 0; keep >>= 1) {
    forgetOldest(keep - 1);
    try {
      return localStorage.setItem(PREFIX + jobId, text);
    } catch (error) {
      if (error.name !== "QuotaExceededError") throw error;
    }
  }
}
