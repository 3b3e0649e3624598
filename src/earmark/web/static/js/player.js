// The panel that plays a hit or a recording, and keeps its waveform and transcript in step.

import * as address from "./address.js";
import { get, latestOnly } from "./api.js";
import { Deck } from "./deck.js";
import { $, fileName, fill, prose, toast } from "./dom.js";
import { clock } from "./format.js";
import { followTranscript, setUpTranscript, showTranscript } from "./transcript.js";
import { placeOnWaveform, setUpWaveform, showWaveform, WINDOW_SECONDS } from "./waveform.js";

const LEAD_SECONDS = 1.5;
const media = $("#media");
const deck = new Deck(media, showProblem);
/** `{playback, source, hit, selection, windowStart}` while the panel is open. */
let open = null;
let animation = null;

function showProblem(message) {
  fill($("#unplayable"), prose(message ?? "")).hidden = !message;
  $("#play").disabled = Boolean(message);
}

function draw() {
  cancelAnimationFrame(animation);
  if (!open) return;
  const { playback, source, hit } = open;
  const { time } = deck;
  if (!(open.windowStart <= time && time < open.windowStart + WINDOW_SECONDS)) {
    open.windowStart = Math.max(0, Math.floor(time - 1));
    showWaveform(playback, source, open.windowStart);
    showTranscript({ id: playback.recording.id, time, source, hit, onShown: draw });
  }
  placeOnWaveform("hit-span", hit);
  placeOnWaveform("selection", open.selection);
  placeOnWaveform("playhead", { start: time, end: time });
  followTranscript(time);
  $("#position").value = time;
  $("#clock").textContent = `${clock(time)} / ${clock(playback.recording.seconds)}`;
  const label = !deck.playing ? "Play" : media.readyState < media.HAVE_CURRENT_DATA ? "Loading" : "Pause";
  if ($("#play").textContent !== label) $("#play").textContent = label;
  $("#more").disabled = !(open.selection ?? hit);
  if (deck.playing) animation = requestAnimationFrame(draw);
}

function seek(time, play) {
  if (!open) return;
  deck.seek(Math.max(0, Math.min(time, open.playback.recording.seconds)), play);
  draw();
}

function select(selection) {
  open.selection = selection;
  draw();
}

/** Without a hit, from the start of the recording. */
export const playHit = latestOnly(
  (recording) => get(`recordings/${recording.id}`),
  (playback, _, hit = null) => {
    const source = { track: hit?.track ?? 0, channel: hit?.channel ?? null };
    open = { playback, source, hit, selection: null, windowStart: NaN };
    $("#player").hidden = false;
    $("#judging").hidden = !hit;
    fill($("#playing"), fileName(playback.recording.name));
    $("#position").max = playback.recording.seconds;
    const next = "Connect its drive and choose the hit again. If it has moved, run `earmark index` on its new folder.";
    showProblem(playback.offline && `${playback.file} is offline: ${playback.offline}. ${next}`);
    deck.load(playback, source);
    seek((hit?.start ?? 0) - LEAD_SECONDS, true);
    if (hit) $(".hit[aria-current]")?.scrollIntoView({ block: "nearest" }); // on a phone the panel may now cover it
  },
  (error) => toast(error.message),
);

export const toggle = () => open && deck.toggle();

export const skip = (seconds) => seek(deck.time + seconds);

export const replay = () => seek(open?.selection?.start ?? (open?.hit?.start ?? 0) - LEAD_SECONDS, true);

/** Moves the "start" or the "end" of the selection to the playhead. */
export function markEdge(edge) {
  if (!open) return;
  const { start, end } = { start: deck.time, end: deck.time, ...open.selection, [edge]: deck.time };
  select(start <= end ? { start, end } : { start: deck.time, end: deck.time });
}

export function moreLikeThis() {
  const span = open?.selection ?? open?.hit;
  if (!span) return;
  media.pause();
  address.go({
    like: open.playback.recording.id,
    start: span.start.toFixed(2),
    end: span.end.toFixed(2),
    sort: "score",
  });
}

export function closePlayer() {
  open = null;
  deck.unload();
  $("#player").hidden = true;
}

export function setUpPlayer() {
  const playFrom = (time) => {
    open.selection = null;
    seek(time, true);
  };
  setUpWaveform(playFrom, select);
  setUpTranscript(playFrom, select);
  for (const type of ["play", "pause", "seeked", "emptied"]) media.addEventListener(type, draw);
  media.addEventListener("click", toggle);
  $("#play").addEventListener("click", toggle);
  $("#more").addEventListener("click", moreLikeThis);
  $("#close").addEventListener("click", closePlayer);
  $("#position").addEventListener("input", ({ target }) => seek(target.valueAsNumber));
}
