// Starts each part of the page, and shows the section that the address names.

import * as address from "./address.js";
import { setUpAdvice } from "./advice.js";
import { $ } from "./dom.js";
import { setUpExamples } from "./example.js";
import { setUpExports } from "./exports.js";
import { setUpForm } from "./form.js";
import { goTo } from "./hits.js";
import { setUpKeys } from "./keys.js";
import { setUpPlayer } from "./player.js";
import { setUpRecordings } from "./recordings.js";
import { setUpResults } from "./results.js";
import { pollIndex } from "./status.js";
import { setUpThreshold } from "./threshold.js";

address.watch((state) => {
  const view = state.view ?? "search";
  for (const part of document.querySelectorAll("[data-views]"))
    part.hidden = !part.dataset.views.split(" ").includes(view);
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.dataset.view === view ? "page" : null;
  if (!state.view) $("nav a").href = address.hash(state);
  document.title = state.q ? `${state.q.slice(0, 60)} – Earmark` : "Earmark";
});
setUpForm(() => goTo(0));
setUpExamples();
setUpResults();
setUpThreshold();
setUpExports();
setUpPlayer();
setUpRecordings();
setUpAdvice();
setUpKeys();
address.announce();
pollIndex();
