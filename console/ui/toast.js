// A short word that something was done.
import { h, redraw } from "../lib/dom.js";

const SHOWN_MS = 4000;
let text = "";
let timer = 0;

/** @param {string} news */
export function toast(news) {
  text = news;
  clearTimeout(timer);
  if (news) timer = setTimeout(() => toast(""), SHOWN_MS);
  redraw();
}

export const toastView = () => h("div.toasts", { role: "status" }, text && h("div.toast", text));
