// Builds elements. A string always becomes a text node, so no name or query is ever read as markup.

const TOAST_MILLISECONDS = 8000;
let toastTimer;

export const $ = (selector) => document.querySelector(selector);

/** `attributes` named `on…` are listeners. Attributes and children that are false or null are left out. */
export function element(tag, attributes = {}, ...children) {
  const node = ["svg", "line"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  return fill(node, ...children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat().filter((child) => child !== false && child != null));
  return node;
}

export const button = (label, onclick, attributes = {}) =>
  element("button", { type: "button", onclick, ...attributes }, label);

/** A message, with its `commands` set as code. */
export const prose = (text) => text.split("`").map((part, at) => (at % 2 ? element("code", {}, part) : part));

/** A recording's name, with its folder played down. */
export function fileName(name) {
  const cut = Math.max(name.lastIndexOf("/"), name.lastIndexOf("\\")) + 1;
  return element("span", {}, element("span", { class: "folder" }, name.slice(0, cut)), name.slice(cut));
}

/** What stands where there is nothing to list: what happened, and what to do. */
export const state = (title, text, ...actions) =>
  element("div", { class: "state" }, element("h2", {}, title), element("p", {}, prose(text)), ...actions);

export const failure = (error, retry) =>
  error.status === 400
    ? state("That cannot be searched for", error.message)
    : state("That did not work", error.message, button("Try again", retry));

/** A heading that starts with `#` is that of a column of numbers. */
export function table(headings, rows) {
  const kind = (column) => ({ class: headings[column].startsWith("#") && "number" });
  const row = (tag, cells) =>
    element(
      "tr",
      {},
      cells.map((cell, column) => element(tag, kind(column), cell)),
    );
  const head = element(
    "thead",
    {},
    row(
      "th",
      headings.map((heading) => heading.replace("#", "")),
    ),
  );
  return element(
    "table",
    { class: "card" },
    head,
    element(
      "tbody",
      {},
      rows.map((cells) => row("td", cells)),
    ),
  );
}

export function toast(message) {
  fill($("#toast"), message).hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => ($("#toast").hidden = true), TOAST_MILLISECONDS);
}
