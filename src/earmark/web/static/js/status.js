// Follows what the index holds, and shows how far indexing has come.

import { get, latestOnly } from "./api.js";
import { $, element, fill, prose } from "./dom.js";
import { duration, number, percent, plural } from "./format.js";

const POLL_MILLISECONDS = 2000;
const listeners = [];

/** The latest answer of `/api/status`. */
export let index = null;

/** The listener is called when it changes, with what it was before. */
export const watchIndex = (listener) => listeners.push(listener);

function showBanner(message, share) {
  const bar = $("#indexing progress");
  $("#indexing").hidden = !message;
  fill($("#indexing span"), prose(message ?? ""));
  bar.hidden = share === undefined;
  if (share) bar.value = share;
  else bar.removeAttribute("value");
}

function showProgress({ indexing, problem, states: { indexed, pending } }) {
  if (problem) return showBanner(`Indexing stopped: ${problem}`);
  if (indexing) {
    const share = indexing.total ? indexing.done / indexing.total : 0;
    return showBanner(`${indexing.step}${share ? `: ${percent(share)}` : "…"}`, share);
  }
  if (!pending) return showBanner(null);
  const done = `${number(indexed)} of ${plural(indexed + pending, "file")} indexed.`;
  showBanner(`${done} If this stands still, run \`earmark index\` on them again.`, indexed / (indexed + pending));
}

export const refreshIndex = latestOnly(
  () => get("status"),
  (next) => {
    const before = index;
    index = next;
    showProgress(index);
    if (JSON.stringify(before) === JSON.stringify(index)) return;
    const failed = index.states.failed > 0 && [
      " · ",
      element("span", { class: "bad" }, `${number(index.states.failed)} failed`),
    ];
    fill($("#holdings"), `${duration(index.seconds)} in ${plural(index.searchable, "recording")}`, failed);
    fill($("#kept-count"), number(index.kept)).hidden = !index.kept;
    for (const listener of listeners) listener(before);
  },
  (error) => showBanner(error.message),
);

export async function pollIndex() {
  if (!index || !document.hidden) await refreshIndex();
  setTimeout(pollIndex, POLL_MILLISECONDS);
}
