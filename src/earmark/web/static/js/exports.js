// The formats on offer, and saving a file that the server makes.

import { request, url } from "./api.js";
import { $, element, fill, toast } from "./dom.js";
import { index, watchIndex } from "./status.js";

const LABELS = {
  csv: "Spreadsheet (CSV)",
  srt: "Subtitles (SRT)",
  vtt: "Subtitles (WebVTT)",
  audacity: "Audacity labels",
  textgrid: "Praat TextGrid",
  eaf: "ELAN",
  ctm: "NIST CTM",
  edl: "Edit list (EDL)",
  fcpxml: "Final Cut, Resolve",
  xmeml: "Premiere",
  otio: "OpenTimelineIO",
  jsonl: "JSON Lines",
};
const KEEP_MILLISECONDS = 60_000;

export const formatOptions = () => index.formats.map((value) => element("option", { value }, LABELS[value] ?? value));

/** `locate` gives the path and the parameters. The `control` is disabled meanwhile. */
export async function download(control, locate) {
  control.disabled = true;
  try {
    const response = await request(url(...(await locate())));
    const name = decodeURIComponent(response.headers.get("content-disposition").replace(/.*?''/, ""));
    const href = URL.createObjectURL(await response.blob());
    element("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEEP_MILLISECONDS);
  } catch (error) {
    toast(error.message);
  }
  control.disabled = false;
}

export const setUpExports = () => watchIndex((before) => before || fill($("#format"), formatOptions()));
