// The list of hits: shows a page of them, steps through all, and saves what is decided of each.

import * as address from "./address.js";
import { send } from "./api.js";
import { $, button, element, fileName, fill, toast } from "./dom.js";
import { clock, percent, plural } from "./format.js";
import { PAGE_SIZE } from "./pager.js";
import { playHit } from "./player.js";
import { refreshIndex } from "./status.js";
import { timeline } from "./timeline.js";

let page = null;
let drawn = null;
/** For each hit of the page: `{hit, recording, node}`. */
let rows = [];
let chosenKey = null;
let saving = Promise.resolve();

const keyOf = (hit) => JSON.stringify([hit.recording, hit.query, hit.track, hit.channel, hit.start]);
const chosenRow = () => rows.findIndex(({ hit }) => keyOf(hit) === chosenKey);

function mark({ hit, node }) {
  node.ariaCurrent = keyOf(hit) === chosenKey ? "true" : null;
  node.classList.toggle("discard", hit.decision === "discard");
  for (const judge of node.querySelectorAll(".judge")) judge.ariaPressed = judge.value === hit.decision;
}

function choose(row) {
  chosenKey = keyOf(row.hit);
  rows.forEach(mark);
  playHit(row.recording, row.hit);
  row.node.firstChild.focus({ preventScroll: true });
  row.node.scrollIntoView({ block: "nearest" });
}

/** In the order of the key presses, so that the last one stands. */
function save(row, decision) {
  const before = row.hit.decision;
  row.hit.decision = decision;
  mark(row);
  const saved = { ...row.hit };
  saving = saving
    .then(() => send("PUT", "decisions", saved))
    .then(refreshIndex, (error) => {
      row.hit.decision = before;
      mark(row);
      toast(error.message);
    });
}

function rowOf(hit, recording) {
  const row = { hit, recording };
  const [from, to] = hit.highlight;
  const labels = [
    page.counts.length > 1 && hit.query,
    hit.track > 0 && `track ${hit.track}`,
    hit.channel !== null && `channel ${hit.channel}`,
  ];
  const words = element(
    "span",
    { class: "words" },
    hit.text.slice(0, from),
    element("mark", {}, hit.text.slice(from, to)),
    hit.text.slice(to),
    labels.map((label) => label && element("span", { class: "badge" }, label)),
  );
  const score = element("span", { class: "score", title: "The chance that this hit is right" }, percent(hit.score));
  const listen = button([element("time", {}, clock(hit.start)), words, score], () => choose(row), {
    class: "plain listen",
  });
  const judge = (sign, value, title) =>
    button(sign, () => save(row, hit.decision === value ? null : value), {
      class: "plain judge",
      value,
      title,
      "aria-label": title,
    });
  const judges = [judge("✓", "keep", "Keep"), judge("✕", "discard", "Discard")];
  row.node = element("li", { class: hit.accepted ? "hit" : "hit weak" }, listen, judges);
  mark(row);
  rows.push(row);
  return row.node;
}

function groupOf(group) {
  const { recording, passage, total, hits } = group;
  const about = passage
    ? `${clock(passage.start)}–${clock(passage.end)} · ${passage.terms.join(", ")}`
    : plural(total, "hit");
  const rank = passage && element("span", { class: "badge" }, passage.rank);
  const title = element("h2", {}, rank, fileName(recording.name), " ", element("span", { class: "quiet" }, about));
  const list = element(
    "ol",
    {},
    hits.map((hit) => rowOf(hit, recording)),
  );
  return element("article", { class: "group card" }, element("header", {}, title, timeline(group, goTo)), list);
}

export function showHits(next, otherwise) {
  page = next;
  const content = page?.groups.length ? JSON.stringify([page.id, page.groups]) : null;
  if (content && content === drawn) return;
  const hadFocus = $("#hits").contains(document.activeElement);
  [drawn, rows] = [content, []];
  fill($("#hits"), content ? page.groups.map(groupOf) : otherwise);
  if (hadFocus) rows[chosenRow()]?.node.firstChild.focus({ preventScroll: true });
}

/** Plays the hit at an offset among all pages. */
export async function goTo(offset) {
  if (!page || $("#results").hidden || offset < 0 || offset >= page.total) return;
  if (!rows[offset - page.offset]) await address.change({ offset: offset - (offset % PAGE_SIZE) });
  if (rows[offset - page?.offset]) choose(rows[offset - page.offset]);
}

export const step = (by) => page && goTo(page.offset + (chosenRow() < 0 ? 0 : chosenRow() + by));

/** Of the chosen hit. A decision moves on to the next, and taking one back does not. */
export function decide(decision) {
  const row = rows[chosenRow()];
  if (!row || $("#results").hidden) return;
  save(row, decision);
  if (decision) step(1);
}
