// JSON whose numbers stay as they were written, which JSON.parse alone does not give.

/** Deeper levels are indented no further, or a body of brackets would grow to its square. */
const INDENT_MAX = 32;
const token = /"(?:[^"\\]+|\\.)*"|[{[]\s*[}\]]|[{}[\],:]|[^\s{}[\],:"]+/g;

/** @typedef {{kind: "key" | "string" | "literal" | "mark", text: string}} Piece */

/**
 * A number that a double cannot hold becomes an object that JSON.stringify writes as it was.
 * @param {string} text
 */
export function parseExactly(text) {
  /** @param {string} _ @param {unknown} value @param {{source?: string}} [context] */
  const revive = (_, value, context) =>
    typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER && context?.source
      ? (JSON.rawJSON?.(context.source) ?? value)
      : value;
  return JSON.parse(text, revive);
}

/** @param {string} text */
export function isJson(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Changes only the white space of valid JSON. @param {string} text @returns {Piece[]} */
export function indented(text) {
  let depth = 0;
  /** @param {number} step */
  const newLine = (step) => `\n${"  ".repeat(Math.min((depth += step), INDENT_MAX))}`;
  return (text.match(token) ?? []).map((it, index, all) => {
    if (it === "{" || it === "[") return { kind: "mark", text: it + newLine(1) };
    if (it === "}" || it === "]") return { kind: "mark", text: newLine(-1) + it };
    if (it === ",") return { kind: "mark", text: it + newLine(0) };
    if (it === ":") return { kind: "mark", text: ": " };
    if (/^[{[]/.test(it)) return { kind: "mark", text: it.replace(/\s/g, "") };
    if (!it.startsWith('"')) return { kind: "literal", text: it };
    return { kind: all[index + 1] === ":" ? "key" : "string", text: it };
  });
}
