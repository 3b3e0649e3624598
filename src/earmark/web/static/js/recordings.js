// The files of the index: those that failed and why, those that wait, and those that can be played.

import * as address from "./address.js";
import { get, latestOnly } from "./api.js";
import { $, button, element, failure, fill, state, table } from "./dom.js";
import { idleState } from "./empty.js";
import { download, formatOptions } from "./exports.js";
import { clock, number } from "./format.js";
import { PAGE_SIZE, showPager } from "./pager.js";
import { playHit } from "./player.js";
import { index, watchIndex } from "./status.js";

function rowOf(recording) {
  const { id, name, seconds, problem } = recording;
  const title = seconds ? button(name, () => playHit(recording), { class: "link" }) : name;
  const cause = problem && element("p", { class: recording.state === "failed" ? "bad" : "quiet" }, problem);
  const save = ({ target }) =>
    download(target, () => [`recordings/${id}/export`, { format: $("#transcript-format").value }]);
  return [
    [title, cause],
    element("span", { class: `badge ${recording.state}` }, recording.state),
    seconds > 0 && clock(seconds),
    seconds > 0 && button("Save", save, { class: "link", "aria-label": `Save the transcript of ${name}` }),
  ];
}

const load = latestOnly(
  ({ q, offset }) => get("recordings", { match: q, offset, limit: PAGE_SIZE }),
  ({ total, recordings }, { q, offset }) => {
    const nothing = q ? state("No file has that in its name", "Try a shorter part of it.") : idleState({});
    fill($("#files"), total ? table(["File", "State", "#Length", "#Transcript"], recordings.map(rowOf)) : nothing);
    showPager($("#files-pager"), { total, offset: Number(offset ?? 0) }, (next) => address.change({ offset: next }));
  },
  (error) => fill($("#files"), failure(error, address.announce)),
);

function show(asked) {
  if (asked.view !== "recordings") return;
  $("#match").value = asked.q ?? "";
  load(asked);
}

export function setUpRecordings() {
  address.watch(show);
  watchIndex((before) => {
    if (!before) fill($("#transcript-format"), formatOptions()).value = "srt";
    const counts = Object.entries(index.states).filter(([, count]) => count);
    const retry = index.states.failed ? ". Mend or replace those that failed, and index them again." : "";
    fill($("#states"), counts.map(([name, count]) => `${number(count)} ${name}`).join(", "), retry);
    show(address.current());
  });
  $("#match").addEventListener("input", ({ target }) => address.change({ q: target.value, offset: 0 }));
}
