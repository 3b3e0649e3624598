// Takes a spoken example from the microphone, from a chosen file or from a dropped one.

import * as address from "./address.js";
import { $, toast } from "./dom.js";

const LONGEST_MILLISECONDS = 30_000;
const examples = new Map();
let recorder = null;

/** Examples last as long as the tab: the address can only name them. */
export const exampleNamed = (name) => examples.get(name);

function use(sound, label) {
  const name = examples.has(label) ? `${label} (${examples.size + 1})` : label;
  examples.set(name, sound);
  address.go({ example: name, sort: "score" });
}

function showRecording(active) {
  $("#record").textContent = active ? "Stop" : "Record";
  $("#record").ariaPressed = active;
}

async function record() {
  if (recorder) return recorder.stop();
  if (!navigator.mediaDevices) return toast("Browsers record only on localhost or over HTTPS. Choose a clip instead.");
  let microphone;
  try {
    microphone = await navigator.mediaDevices.getUserMedia({
      audio: { noiseSuppression: false, echoCancellation: false },
    });
  } catch (error) {
    return toast(`The microphone cannot be used (${error.message}). Allow it for this page, or choose a clip.`);
  }
  const release = () => microphone.getTracks().forEach((track) => track.stop());
  if (recorder) return release(); // the button was pressed twice while the browser was asking
  recorder = new MediaRecorder(microphone);
  const timer = setTimeout(() => recorder.stop(), LONGEST_MILLISECONDS);
  recorder.addEventListener("dataavailable", ({ data }) => {
    clearTimeout(timer);
    release();
    recorder = null;
    showRecording(false);
    use(data, "what you said");
  });
  recorder.start();
  showRecording(true);
}

export function setUpExamples() {
  $("#record").addEventListener("click", record);
  $("#choose").addEventListener("click", () => $("#clip").click());
  $("#clip").addEventListener("change", ({ target }) => {
    if (target.files.length) use(target.files[0], target.files[0].name);
    target.value = "";
  });
  for (const type of ["dragover", "dragleave", "drop"]) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      const [file] = event.dataTransfer.files;
      if (type === "drop" && file) use(file, file.name);
    });
  }
}
