// One search on the server: starts it, follows it to its end, and fetches its pages.

import { get, send } from "./api.js";
import { exampleNamed } from "./example.js";

const WAIT_SECONDS = 0.3;
const GONE = 410;

/** A function that starts the search that a state of the address asks for, or null if it asks for none. */
export function questionOf({ view, q = "", mode, like, start, end, example, sounds_like, stem, language }) {
  if (view === "kept") return (page) => get("kept", page);
  if (like) return (page) => get("like", { recording: like, start, end, ...page });
  if (example) return exampleNamed(example) && ((page) => send("POST", "like", exampleNamed(example), page));
  if (!q.trim()) return null;
  if (mode === "rank") return (page) => get("rank", { q, ...page });
  const spelling = { sounds_like, stem, language };
  if (mode === "names") return (page) => send("POST", "names", { text: q }, { ...spelling, ...page });
  return (page) => get("find", { q: q.trim(), ...spelling, ...page });
}

export class Search {
  #ask;
  #started = null;
  #turn = 0;

  constructor(ask) {
    this.#ask = ask;
  }

  /** Calls `onPage` with the hits so far until they are complete, or until another view is asked for. */
  async follow(view, onPage, onError) {
    const turn = ++this.#turn;
    try {
      for (let wait = this.#started ? 0 : WAIT_SECONDS; ; wait = WAIT_SECONDS) {
        const page = await this.#page({ ...view, wait }, turn);
        if (turn !== this.#turn) return;
        onPage(page);
        if (page.complete) return;
      }
    } catch (error) {
      if (turn === this.#turn) onError(error);
    }
  }

  /** The id of its result, which is made again if the server has forgotten it. */
  async id() {
    return (await this.#page({ limit: 1, wait: 0 }, this.#turn)).id;
  }

  close() {
    this.#turn++;
    this.#started?.then(({ id }) => send("DELETE", `results/${id}`)).catch(() => {});
  }

  async #page(view, turn) {
    if (!this.#started) return (this.#started = this.#ask(view));
    const { id } = await this.#started;
    try {
      return await get(`results/${id}`, view);
    } catch (error) {
      if (error.status !== GONE || turn !== this.#turn) throw error;
      return (this.#started = this.#ask(view));
    }
  }
}
