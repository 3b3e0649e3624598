// The search box and its options, kept in step with the address.

import * as address from "./address.js";
import { $ } from "./dom.js";

const TYPING_MILLISECONDS = 150;
// A pause so long ends one search, and Back returns to it.
const SETTLED_MILLISECONDS = 2500;
const PROMPTS = {
  "": "Word, name or phrase",
  rank: "Describe a topic",
  names: "Paste names, one a line. Aliases go after a semicolon.",
};
const form = $("#ask");
const box = $("#query");
const { mode, sounds_like, stem, language } = form.elements;
let timer = null;
let changed = -Infinity;

function submit() {
  clearTimeout(timer);
  timer = null;
  const replace = performance.now() - changed < SETTLED_MILLISECONDS;
  changed = performance.now();
  const spelling = { sounds_like: +sounds_like.checked, stem: +stem.checked, language: language.value.trim() };
  return address.go({ q: box.value, mode: mode.value, ...spelling, sort: address.current().sort }, { replace });
}

function fit() {
  box.placeholder = PROMPTS[mode.value];
  box.rows = mode.value === "names" ? 5 : 1;
  $("#spelling").hidden = mode.value === "rank";
}

function show(state) {
  if (state.view || timer) return;
  if (box.value !== (state.q ?? "")) box.value = state.q ?? "";
  ([...mode].find(({ value }) => value === state.mode) ?? mode[0]).checked = true;
  sounds_like.checked = Boolean(state.sounds_like);
  stem.checked = Boolean(state.stem);
  language.value = state.language ?? "";
  fit();
}

/** `onEnter` is called once the hits for what was typed are shown. */
export function setUpForm(onEnter) {
  address.watch(show);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("input", ({ target }) => {
    if (target.type === "file") return;
    if (target === box && !mode.value && box.value.trim().includes("\n")) mode.value = "names";
    if (target.name === "mode" && mode.value !== "names") box.value = box.value.trim().split("\n")[0];
    fit();
    clearTimeout(timer);
    timer = setTimeout(submit, TYPING_MILLISECONDS * (mode.value ? 3 : 1));
  });
  box.addEventListener("keydown", async (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    if (mode.value === "names" && !event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    const typed = box.value;
    await (timer ? submit() : address.announce());
    if (box.value === typed) onEnter();
  });
}
