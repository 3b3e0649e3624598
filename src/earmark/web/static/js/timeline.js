// Where in a recording its hits are. A click goes to the nearest, which may be on another page.

import { element } from "./dom.js";
import { clock } from "./format.js";

export function timeline({ recording, timeline: marks }, onChoose) {
  const share = (start) => Math.min(1, start / (recording.seconds || 1));
  const ticks = marks.map(([start, , accepted]) => {
    const x = `${100 * share(start)}%`;
    return element("line", { x1: x, x2: x, y1: 3, y2: 15, class: !accepted && "weak" });
  });
  function onclick({ clientX, currentTarget }) {
    const { left, width } = currentTarget.getBoundingClientRect();
    const distance = ([start]) => Math.abs(left + width * share(start) - clientX);
    onChoose(marks.reduce((best, mark) => (distance(mark) < distance(best) ? mark : best))[1]);
  }
  const axis = element("line", { x1: 0, x2: "100%", y1: 9, y2: 9, class: "axis" });
  const picture = element("svg", { role: "img", "aria-label": "Timeline of hits", onclick }, axis, ticks);
  return element("div", { class: "timeline" }, picture, element("span", {}, clock(recording.seconds)));
}
