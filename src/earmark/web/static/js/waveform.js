// A few seconds of sound as a picture, with the hit, the selection and the playhead on it.

import { get, latestOnly } from "./api.js";
import { $ } from "./dom.js";
import { clock } from "./format.js";

export const WINDOW_SECONDS = 10;
const PIXELS_A_PEAK = 2.5;
const LEAST_DRAG_PIXELS = 4;
// Quiet speech is drawn as large as loud speech, but silence is not.
const LEAST_FULL_SCALE = 0.005;
const frame = $("#waveform");
const path = $("#waveform path");
let windowStart = 0;

const drawPeaks = latestOnly(
  (id, part) => get(`recordings/${id}/waveform`, part),
  ({ peaks }) => {
    const top = Math.max(LEAST_FULL_SCALE, ...peaks);
    const strokes = peaks.map((peak, at) => `M${(at + 0.5) / peaks.length} ${-peak / top}V${peak / top}`);
    path.setAttribute("d", strokes.join(""));
  },
  () => {}, // the player says why a file cannot be read
);

export function showWaveform(playback, source, start) {
  windowStart = start;
  frame.hidden = Boolean(playback.offline);
  path.removeAttribute("d");
  $("#waveform .from").textContent = clock(start);
  $("#waveform .to").textContent = clock(start + WINDOW_SECONDS);
  const peaks = Math.max(50, Math.round(frame.clientWidth / PIXELS_A_PEAK));
  if (!playback.offline) drawPeaks(playback.recording.id, { start, seconds: WINDOW_SECONDS, peaks, ...source });
}

/** `kind` is "hit-span", "selection" or "playhead". */
export function placeOnWaveform(kind, span) {
  const node = $(`#waveform .${kind}`);
  node.hidden = !span;
  if (!span) return;
  node.style.left = `${(100 * (span.start - windowStart)) / WINDOW_SECONDS}%`;
  node.style.width = `${(100 * (span.end - span.start)) / WINDOW_SECONDS}%`;
}

export function setUpWaveform(onSeek, onSelect) {
  let anchor = null;
  function timeAt({ clientX }) {
    const { left, width } = frame.getBoundingClientRect();
    return windowStart + WINDOW_SECONDS * Math.min(1, Math.max(0, (clientX - left) / width));
  }
  frame.addEventListener("pointerdown", (event) => {
    anchor = { x: event.clientX, time: timeAt(event), dragged: false };
    frame.setPointerCapture(event.pointerId);
  });
  frame.addEventListener("pointermove", (event) => {
    if (!anchor || !(anchor.dragged ||= Math.abs(event.clientX - anchor.x) >= LEAST_DRAG_PIXELS)) return;
    onSelect({ start: Math.min(anchor.time, timeAt(event)), end: Math.max(anchor.time, timeAt(event)) });
  });
  frame.addEventListener("pointerup", () => anchor && !anchor.dragged && onSeek(anchor.time));
  frame.addEventListener("lostpointercapture", () => (anchor = null));
}
