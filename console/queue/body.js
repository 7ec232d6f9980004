import { h } from "../lib/dom.js";
import { indented, isJson } from "../lib/json.js";
import { untrustedLines } from "../lib/text.js";

/** @import { View } from "../lib/dom.js" */
/** @import { Message } from "../lib/schemas.js" */

/** JSON of more pieces is indented, but not coloured. */
const COLOURED_PIECES_MAX = 3000;

/** Each is worked out once, and not at every poll. @type {WeakMap<Message, {body: string, view: View}>} */
const drawn = new WeakMap();

/** @param {Message} message @returns {View} */
function draw({ body, body_encoding, is_cut }) {
  if (body_encoding !== "text" || is_cut || !isJson(body)) return untrustedLines(body);
  const pieces = indented(body);
  if (pieces.length > COLOURED_PIECES_MAX)
    return untrustedLines(pieces.map((it) => it.text).join(""));
  return pieces.map(({ kind, text }) =>
    kind === "mark" ? text : h("span", { class: kind }, untrustedLines(text)),
  );
}

/** JSON is indented, and keeps the very digits and escapes that it came with. @param {Message} message */
export function bodyView(message) {
  if (drawn.get(message)?.body !== message.body)
    drawn.set(message, { body: message.body, view: draw(message) });
  return h("pre.body", drawn.get(message)?.view);
}
