// The words around the playhead, which follow it. A click plays from a word, and words can be selected as an example.

import { get, latestOnly } from "./api.js";
import { $, element, fill } from "./dom.js";

const BEFORE_SECONDS = 15;
const AFTER_SECONDS = 30;
const frame = $("#transcript");
let words = [];
let current = null;

const isOn = (word, { track, channel }) =>
  word.track === track && (word.channel === null || channel === null || word.channel === channel);

export const showTranscript = latestOnly(
  ({ id, time }) =>
    get(`recordings/${id}/words`, { start: Math.max(0, time - BEFORE_SECONDS), end: time + AFTER_SECONDS }),
  (heard, { source, hit, onShown }) => {
    words = heard.filter((word) => isOn(word, source));
    for (const word of words) {
      const middle = (word.start + word.end) / 2;
      word.node = element("span", { class: hit?.start <= middle && middle <= hit?.end && "found" }, word.text);
    }
    current = null;
    fill(frame, words.length ? words.flatMap(({ node }) => [node, " "]) : "No speech was heard here.");
    onShown();
  },
  (error) => fill(frame, error.message),
);

export function followTranscript(time) {
  const at = words.findLastIndex((word) => word.start <= time);
  if (at === current) return;
  current = at;
  words.forEach(({ node }, number) => {
    node.classList.toggle("said", number <= at);
    node.classList.toggle("now", number === at);
  });
  const line = parseFloat(getComputedStyle(frame).lineHeight);
  const above = Math.floor((frame.clientHeight / line - 0.5) / 2);
  frame.scrollTop = line * (Math.floor((words[at]?.node.offsetTop ?? 0) / line) - above);
}

export function setUpTranscript(onSeek, onSelect) {
  frame.addEventListener("click", ({ target }) => {
    const word = words.find(({ node }) => node === target);
    if (word && getSelection().isCollapsed) onSeek(word.start);
  });
  document.addEventListener("selectionchange", () => {
    const selection = getSelection();
    if (selection.isCollapsed || !frame.contains(selection.anchorNode)) return;
    const chosen = words.filter(({ node }) => selection.containsNode(node, true));
    if (chosen.length) onSelect({ start: chosen[0].start, end: chosen.at(-1).end });
  });
}
