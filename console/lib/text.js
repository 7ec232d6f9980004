// Text from the broker is its clients' text. It must not hide, or turn its neighbours around.
import { h } from "./dom.js";

// The joiner inside an emoji is the one invisible character that is let be.
const unseen =
  /((?!(?<=[\p{Extended_Pictographic}\p{Emoji_Modifier}]\uFE0F?)\u200D)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}])/gu;
const unseenInLines = new RegExp(`(?![\\n\\t])${unseen.source}`, "gu");
/** Beyond this many marks, an element for each would make the page slow. */
const MARKS_MAX = 500;

/** @type {Record<string, string>} */
const familiar = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** @param {string} character */
function spell(character) {
  const code = (character.codePointAt(0) ?? 0).toString(16).toUpperCase();
  return familiar[character] ?? `‹U+${code.padStart(4, "0")}›`;
}

/** For where no element can go: an attribute, an option, a picture. @param {string} text */
export const visible = (text) => text.replace(unseen, spell);

/** @param {string} text @param {RegExp} pattern */
function marked(text, pattern) {
  const parts = text.split(pattern);
  if (parts.length > 2 * MARKS_MAX) return text.replace(pattern, spell);
  return parts.map((part, index) => (index % 2 ? h("span.control", spell(part)) : part));
}

/** @param {string} text */
export const untrusted = (text) => h("bdi", marked(text, unseen));

/** The same, but it keeps line breaks and tabs. @param {string} text */
export const untrustedLines = (text) => h("bdi", { dir: "ltr" }, marked(text, unseenInLines));

/** @param {string} text @param {number} length */
export function shortened(text, length) {
  const characters = [...text];
  return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : text;
}
