// How well some keywords will work, before they are relied on.

import * as address from "./address.js";
import { get, latestOnly } from "./api.js";
import { $, element, failure, fill, state, table } from "./dom.js";
import { percent } from "./format.js";

const TYPING_MILLISECONDS = 400;

const rowOf = ({ word, verdict, false_per_hour, miss_rate, confusions }) => [
  element("a", { href: address.hash({ q: word }) }, word),
  element("span", { class: `badge ${verdict}` }, verdict),
  false_per_hour < 0.005 ? "under 0.01" : false_per_hour.toFixed(2),
  percent(miss_rate),
  confusions.join(", "),
];

const load = latestOnly(
  (words) => (words.length ? get("advice", { word: words }) : []),
  (advice) => {
    const headings = ["Keyword", "Verdict", "#False hits an hour", "#Missed", "Taken for it"];
    const about = "Earmark predicts how often each will be missed or found falsely, and what will be taken for it.";
    fill(
      $("#verdicts"),
      advice.length ? table(headings, advice.map(rowOf)) : state("Which keyword will work best?", about),
    );
  },
  (error) => fill($("#verdicts"), failure(error, address.announce)),
);

export function setUpAdvice() {
  let timer = null;
  address.watch(({ view, q = "" }) => {
    if (view !== "advice") return;
    if (!timer) $("#keywords").value = q;
    if (!$("#verdicts table")) fill($("#verdicts"), state("Working it out…", ""));
    // Not the comma in 43,000.
    load(
      q
        .split(/;|,(?!\d{3})/)
        .map((word) => word.trim())
        .filter(Boolean),
    );
  });
  $("#keywords").addEventListener("input", ({ target }) => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      timer = null;
      if (address.current().view === "advice") address.change({ q: target.value });
    }, TYPING_MILLISECONDS);
  });
}
