// What stands in place of hits when there are none, and what to do about it.

import * as address from "./address.js";
import { button, element, state } from "./dom.js";
import { duration, plural } from "./format.js";
import { index } from "./status.js";

export function idleState({ example, mode }) {
  if (index?.searchable === 0) {
    return index.indexing || index.states.pending
      ? state("The first recordings are on their way", "Hits will appear here as soon as some of them are indexed.")
      : state("Nothing is indexed yet", "Run `earmark index FOLDER` on your recordings. This page will follow along.");
  }
  if (example) return state("That example is not kept", "Record it again, or drop its file on this page.");
  if (mode === "names") return state("Who is mentioned?", "Paste a column of names to get a count for each.");
  if (mode === "rank") return state("What is it about?", "Describe a topic, and the best passages come first.");
  return state(
    index ? `Search ${duration(index.seconds)} of speech` : "Search speech",
    "Type a name as you think it is spelled. `car|lorry` finds either word, and `photo*` any that begins so. " +
      "For a word that you cannot spell, in any language, record it or drop a clip here.",
  );
}

export function emptyState(page, asked) {
  if (page.total)
    return state(
      "There are no more hits",
      "",
      button("Back to the first", () => address.change({ offset: 0 })),
    );
  if (asked.view)
    return state("Nothing is kept yet", "Press `y` on a hit, or its tick, and it is collected here to export.");
  if (asked.mode === "rank") return state("No passage matches", "Try other words for the topic, or fewer.");
  const weaker = page.at_least[0];
  const typed = !asked.example && !asked.like;
  const actions = [
    weaker > 0 &&
      button(`Show ${plural(weaker, "weaker candidate")}`, () => address.change({ min_score: "0", sort: "score" })),
    typed && !asked.sounds_like && button("Search by sound too", () => address.change({ sounds_like: 1 })),
    typed && !asked.mode && button("Is it a good keyword?", () => address.go({ view: "advice", q: asked.q })),
  ];
  const next = typed
    ? "Try another spelling, a shorter phrase or a spoken example."
    : "Try a longer or clearer example.";
  const waiting = index?.states.pending ? ` ${plural(index.states.pending, "file")} still to be indexed.` : "";
  const searched = index ? `Searched ${duration(index.seconds)}.${waiting} ` : "";
  return state("No hits", searched + next, element("div", { class: "row" }, actions));
}
