// The page's state lives after the # of its address, which has room for a long list and is never sent anywhere.

const listeners = [];

export const current = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export const hash = (state) => `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}`;

/** With `replace`, Back will not stop at the state that is left. */
export function go(state, { replace = false } = {}) {
  if (hash(state) !== hash(current())) history[replace ? "replaceState" : "pushState"](null, "", hash(state));
  return announce();
}

export const change = (changes) => go({ ...current(), ...changes }, { replace: true });

export const watch = (listener) => listeners.push(listener);

/** Resolves when the page shows the state. */
export const announce = () => Promise.all(listeners.map((listener) => listener(current())));

addEventListener("hashchange", announce);
