// The slider for the least confidence, with the spread of the scores and what a move adds or takes away.

import * as address from "./address.js";
import { $, element, fill } from "./dom.js";
import { number, plural } from "./format.js";

const BARS = 25;
const SETTLE_MILLISECONDS = 80;
const slider = $("#min-score");
let page = null;
let timer = null;

function effect(total, moved) {
  const change = total - page.accepted;
  const weaker = page.at_least[0] - total;
  if (!moved) return weaker ? `${plural(weaker, "weaker candidate")} not shown` : "No weaker candidates";
  if (!change) return "No change";
  const wrong = timer ? 0 : Math.round(page.added_false); // it is known once the server has answered
  const doubt = wrong ? `, ${change > 1 ? `about ${number(wrong)} of them` : "which may be"} wrong` : "";
  return change > 0 ? `Adds ${plural(change, "hit")}${doubt}` : `Hides ${plural(-change, "hit")}`;
}

function draw(moved) {
  const at = slider.valueAsNumber;
  const edge = (bar) => (bar < BARS ? page.at_least[(bar * 100) / BARS] : 0);
  // On a log scale, or the doubtful few would vanish beside the sure many.
  const heights = Array.from({ length: BARS }, (_, bar) => Math.log1p(edge(bar) - edge(bar + 1)));
  const bars = heights.map((height, bar) => {
    const node = element("i", { class: ((bar + 1) * 100) / BARS > at && "taken" });
    node.style.height = `${(100 * height) / Math.max(...heights)}%`;
    return node;
  });
  fill($("#histogram"), bars);
  slider.style.setProperty("--at", `${at}%`);
  $("#threshold-value").textContent = slider.ariaValueText = `${at}%`;
  $("#threshold-effect").textContent = effect(moved ? page.at_least[at] : page.total, moved);
  $("#automatic").hidden = !moved;
}

export function showThreshold(next, state) {
  page = next;
  $("#threshold").hidden = !page?.at_least[0];
  if (!page || timer) return;
  slider.value = Math.round(page.threshold * 100);
  draw(Boolean(state.min_score));
}

export function setUpThreshold() {
  slider.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      timer = null;
      address.change({ min_score: String(slider.value / 100), offset: 0 });
    }, SETTLE_MILLISECONDS);
    draw(true);
  });
  $("#automatic").addEventListener("click", () => {
    slider.focus();
    address.change({ min_score: null, offset: 0 });
  });
}
