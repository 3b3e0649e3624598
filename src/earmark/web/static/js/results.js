// Runs the search that the address asks for, and hands each page to the parts that show it.

import * as address from "./address.js";
import { $, element, failure, fill } from "./dom.js";
import { emptyState, idleState } from "./empty.js";
import { download } from "./exports.js";
import { showHits } from "./hits.js";
import { showCounts } from "./names.js";
import { PAGE_SIZE, showPager } from "./pager.js";
import { questionOf, Search } from "./search.js";
import { index, watchIndex } from "./status.js";
import { showSummary } from "./summary.js";
import { showThreshold } from "./threshold.js";

const section = $("#results");
let search = null;
let asked = null;
let viewed = null;
let shown = Promise.resolve();
let page = null;

const selectionOf = ({ min_score, name, sort }) => ({ min_score, name, sort });

function show(next, state) {
  page = next;
  section.ariaBusy = !page.complete;
  section.classList.remove("outdated");
  showSummary(page, state);
  showThreshold(state.view || state.mode === "rank" ? null : page, state);
  showCounts(state.mode === "names" ? page : null, state);
  fill(
    $("#notes"),
    page.notes.map((note) => element("p", { class: "notice" }, note)),
  );
  $("#tools").hidden = !page.total;
  $("#sort").hidden = state.mode === "rank";
  $("#sort").value = state.sort ?? "";
  showHits(page, page.complete && emptyState(page, state));
  showPager($("#pager"), page, (offset) => address.change({ offset }).then(() => scrollTo(0, 0)));
}

function showInstead(content) {
  page = null;
  section.ariaBusy = false;
  section.classList.remove("outdated");
  for (const part of ["#summary", "#notes", "#pager"]) fill($(part));
  $("#tools").hidden = true;
  showThreshold(null);
  showCounts(null);
  showHits(null, content);
}

function again() {
  asked = null;
  return address.announce();
}

/** Resolves when there is something to see. */
function follow(state) {
  const { min_score, name, sort, offset, ...question } = state;
  if (state.view && state.view !== "kept") return;
  const view = { ...selectionOf(state), offset, limit: PAGE_SIZE };
  if (index?.searchable === 0) {
    search?.close();
    asked = search = null;
  } else if (address.hash(question) !== asked) {
    const ask = questionOf(question);
    search?.close();
    [asked, viewed, search] = [address.hash(question), null, ask && new Search(ask)];
    $("#stale").hidden = true;
    section.classList.add("outdated");
    fill($("#summary"), state.example ? "Listening to the example…" : "Searching…");
  }
  if (!search) return showInstead(idleState(state));
  if (address.hash(view) === viewed) return shown;
  viewed = address.hash(view);
  section.ariaBusy = true;
  const { promise, resolve } = Promise.withResolvers();
  const onPage = (next) => {
    show(next, state);
    if (next.groups.length) resolve();
  };
  search.follow(view, onPage, (error) => showInstead(failure(error, again))).then(resolve);
  return (shown = promise);
}

export function setUpResults() {
  address.watch(follow);
  watchIndex((before) => {
    if (!search || index.searchable === 0) return follow(address.current());
    if (!before || before.seconds === index.seconds) return;
    // Hits that are being gone through should not move under the reader.
    if (page?.total || section.ariaBusy === "true") $("#stale").hidden = Boolean(address.current().view);
    else again();
  });
  $("#stale button").addEventListener("click", again);
  $("#sort").addEventListener("change", ({ target }) => address.change({ sort: target.value, offset: 0 }));
  $("#export").addEventListener("click", ({ target }) => {
    const selection = { ...selectionOf(address.current()), format: $("#format").value };
    download(target, async () => [`results/${await search.id()}/export`, selection]);
  });
}
