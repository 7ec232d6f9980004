// One modal dialog at a time. The browser keeps the focus inside it, and gives it back afterwards.
import { reasonOf } from "../lib/api.js";
import { h, redraw } from "../lib/dom.js";
import { button, form, submitButton } from "./controls.js";
import { failure } from "./parts.js";

/** @import { View } from "../lib/dom.js" */
/** @import { Fields } from "./controls.js" */

/** @type {{key: number, title: View, view: () => View, closing: AbortController} | null} */
let current = null;
let openedCount = 0;

/** @param {View} title @param {() => View} view @returns {AbortSignal} Tells of its closing. */
export function openDialog(title, view) {
  current = { key: ++openedCount, title, view, closing: new AbortController() };
  return current.closing.signal;
}

export function closeDialog() {
  current?.closing.abort();
  current = null;
  document.querySelector("dialog")?.close();
  redraw();
}

export function dialogView() {
  if (!current) return null;
  const { key, title, view } = current;
  const props = {
    key,
    tabindex: -1,
    "aria-labelledby": "dialog-title",
    oncancel: closeDialog,
    drawn: (/** @type {HTMLDialogElement} */ element) => element.open || element.showModal(),
  };
  return h("dialog", props, h("h2", { id: "dialog-title" }, title), view());
}

/**
 * Asks before a change. The dialog stays, and says why, if the change fails.
 * @param {object} question
 * @param {View} question.title
 * @param {View} question.content
 * @param {string} question.verb
 * @param {boolean} [question.destroys] Enter then does not agree by default.
 * @param {(fields: Fields) => Promise<void>} question.act
 */
export function ask({ title, content, verb, destroys = false, act }) {
  let isBusy = false;
  let reason = "";

  /** @param {Fields} fields */
  async function submit(fields) {
    if (isBusy) return;
    isBusy = true;
    try {
      await act(fields);
      if (!closed.aborted) closeDialog();
    } catch (error) {
      reason = reasonOf(error);
    }
    isBusy = false;
    redraw();
  }

  const closed = openDialog(title, () =>
    form(
      "form.stack",
      submit,
      content,
      failure(reason),
      h(
        "footer.actions",
        button("Close", closeDialog, { autofocus: destroys }),
        submitButton(verb, { class: destroys && "danger", "aria-disabled": isBusy }),
      ),
    ),
  );
}
