// The keyboard, and the legend that lists it.

import { $, element, fill } from "./dom.js";
import { decide, step } from "./hits.js";
import { closePlayer, markEdge, moreLikeThis, replay, skip, toggle } from "./player.js";

const SKIP_SECONDS = 2;
const ACTIONS = {
  next: () => step(1),
  previous: () => step(-1),
  keep: () => decide("keep"),
  discard: () => decide("discard"),
};
const LEGEND = [
  ["next, previous hit", { j: ACTIONS.next, k: ACTIONS.previous }],
  ["play, pause", { space: toggle }],
  ["keep, discard", { y: ACTIONS.keep, n: ACTIONS.discard }],
  ["hear it again", { r: replay }],
  ["clear decision", { u: () => decide(null) }],
  ["back, forward", { "←": () => skip(-SKIP_SECONDS), "→": () => skip(SKIP_SECONDS) }],
  ["select from, to", { i: () => markEdge("start"), o: () => markEdge("end") }],
  ["more like this", { m: moreLikeThis }],
  ["search box", { "/": focusBox }],
  ["leave box, close", { esc: closePlayer }],
];
const BOUND = new Map(LEGEND.flatMap(([, keys]) => Object.entries(keys)));
const NAMES = { " ": "space", ArrowLeft: "←", ArrowRight: "→", Escape: "esc" };

function focusBox() {
  const box = [...document.querySelectorAll(".box > :first-child")].find((one) => one.offsetParent);
  box?.focus();
  box?.select();
}

/** Whether the control with the focus has its own use for the key. */
function isTaken(target, key) {
  if (target.matches("textarea, select, input:not([type=range], [type=radio], [type=checkbox])")) return true;
  if (key === "space") return target.matches("input, button:not(.listen)");
  return (key === "←" || key === "→") && target.matches("input:not(#position)");
}

export function setUpKeys() {
  const legend = LEGEND.flatMap(([meaning, keys]) => [
    element(
      "dt",
      {},
      Object.keys(keys).map((key) => element("kbd", {}, key)),
    ),
    element("dd", {}, meaning),
  ]);
  fill($("#keys"), legend);
  $("#judging").addEventListener("click", ({ target }) => ACTIONS[target.dataset.action]?.());
  addEventListener("keydown", (event) => {
    const { target } = event;
    // Up and down scroll the page, except in the list of hits.
    const inList = target.matches(".hit *") && { ArrowDown: "j", ArrowUp: "k" }[event.key];
    const key = inList || NAMES[event.key] || event.key?.toLowerCase();
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (isTaken(target, key)) return key === "esc" && target.blur();
    if (!BOUND.has(key) || (key === "space" && $("#player").hidden)) return;
    event.preventDefault();
    if (!(event.repeat && "yn".includes(key))) BOUND.get(key)(); // a held key must not judge hits unheard
  });
}
