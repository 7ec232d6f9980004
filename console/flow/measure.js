// SVG neither wraps nor cuts its text, so the picture measures it.

/** No box has room for more, however narrow they are. */
const CHARACTERS_MAX = 100;
const ruler = /** @type {CanvasRenderingContext2D} */ (
  document.createElement("canvas").getContext("2d")
);
const family = getComputedStyle(document.body).fontFamily;

/** As flow.css has them. */
export const fonts = { title: `500 12.5px ${family}`, small: `600 10.5px ${family}` };

/** @param {string} text @param {string} font */
export function widthOf(text, font) {
  ruler.font = font;
  return ruler.measureText(text).width;
}

/** Cuts from the middle, because names often differ only at their ends. @param {string} text @param {string} font @param {number} room */
export function fitted(text, font, room) {
  const characters = [...text];
  let shown = text;
  let kept = Math.min(characters.length, CHARACTERS_MAX);
  for (let width; kept > 2 && (width = widthOf(shown, font)) > room;) {
    kept = Math.max(Math.min(kept - 1, Math.ceil(([...shown].length * room) / width)), 2);
    shown = [
      ...characters.slice(0, Math.ceil(kept / 2)),
      "…",
      ...characters.slice(-Math.floor(kept / 2)),
    ].join("");
  }
  return shown;
}
