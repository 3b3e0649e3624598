// The count for each name of a list. Choosing a name lists only its hits.

import * as address from "./address.js";
import { $, button, fill, table } from "./dom.js";
import { number } from "./format.js";

export function showCounts(page, state) {
  if (!page) return fill($("#counts"));
  const hadFocus = $("#counts").contains(document.activeElement) && document.activeElement.textContent;
  const rows = page.counts.map(({ name, hits, weaker }) => {
    const chosen = name === state.name;
    const choose = () => address.change({ name: chosen ? null : name, offset: 0 });
    const label = button(name, choose, { class: "link", "aria-pressed": String(chosen) });
    if (name === hadFocus) queueMicrotask(() => label.focus({ preventScroll: true }));
    // A zero means nothing until the search has ended.
    return [label, ...[hits, weaker].map((count) => (count || page.complete ? number(count) : "…"))];
  });
  fill($("#counts"), table(["Name", "#Hits", "#Weaker"], rows));
}
