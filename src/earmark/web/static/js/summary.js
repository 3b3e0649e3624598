// The line above the hits: how many, and of what.

import { $, element, fill } from "./dom.js";
import { clock, plural } from "./format.js";

function subject({ example, like, start, end, name }) {
  if (example) return ` like ${example}`;
  if (like) return ` like ${clock(start)}–${clock(Math.ceil(end))}`;
  return name ? ` for ${name}` : "";
}

export function showSummary(page, state) {
  const count = element("b", {}, plural(page.total, state.view ? "kept hit" : "hit"));
  const where = page.total ? ` in ${plural(page.recordings, "recording")}` : "";
  const rest = element("span", { class: "quiet" }, subject(state), where, !page.complete && " so far");
  fill($("#summary"), page.total || page.complete ? [count, rest] : "Searching…");
}
