// Previous and Next under a long list. Only one page is ever in the document, however long the list.

import { button, fill } from "./dom.js";
import { number } from "./format.js";

export const PAGE_SIZE = 50;

export function showPager(node, { offset, total }, onTurn) {
  const range = `${number(offset + 1)}–${number(Math.min(offset + PAGE_SIZE, total))} of ${number(total)}`;
  if (total <= PAGE_SIZE || offset >= total) return fill(node);
  if (!node.firstChild) fill(node, button("Previous"), "", button("Next"));
  // The buttons stay in place, and so keep the focus while a search is still counting.
  const [previous, label, next] = node.childNodes;
  label.data = range;
  Object.assign(previous, { disabled: !offset, onclick: () => onTurn(Math.max(0, offset - PAGE_SIZE)) });
  Object.assign(next, { disabled: offset + PAGE_SIZE >= total, onclick: () => onTurn(offset + PAGE_SIZE) });
}
