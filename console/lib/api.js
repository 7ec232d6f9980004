import { parseExactly } from "./json.js";
import { authorization } from "./login.js";

/** @import { Progress } from "./schemas.js" */
/** @typedef {Record<string, string | number | boolean | symbol | null | undefined>} Query */

const READ_TIMEOUT_MS = 10_000;
/** How long one call of a long job runs, and so how often its progress moves. */
const SLICE_MS = 250;

export class ApiError extends Error {
  /** @param {number} status 0 if the broker did not answer. @param {string} reason */
  constructor(status, reason) {
    super(reason);
    this.status = status;
  }
}

/** @param {unknown} error */
export const reasonOf = (error) => (error instanceof Error ? error.message : String(error));

/** Stands for empty text that is to be sent. */
export const BLANK = Symbol("blank");

/** Leaves out what is empty or false. @param {Query} query */
export function queryString(query) {
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    value || value === 0
      ? [`${name}=${typeof value === "symbol" ? "" : encodeURIComponent(value)}`]
      : [],
  );
  return pairs.length > 0 ? `?${pairs.join("&")}` : "";
}

/** The HTTP API of one virtual host. Reading ends with `signal`; a change is never cut off. */
export class Api {
  /** @param {string | null} vhost @param {AbortSignal} signal */
  constructor(vhost, signal) {
    this.vhost = vhost;
    this.signal = signal;
  }

  /** @param {string} path @param {Query} query */
  get(path, query = {}) {
    return this.send("GET", path, query);
  }

  /**
   * @param {string} method
   * @param {string} path Percent-encoded, from /api/v1/.
   * @param {Query} query
   * @param {object} [body]
   * @returns {Promise<any>} What docs/openapi.yaml promises. Fails with an `ApiError`.
   */
  async send(method, path, query = {}, body) {
    // A browser would resolve such a name, and so ask for something else.
    if (/(^|\/)(\.|%2e){1,2}(\/|$)/i.test(path)) {
      throw new ApiError(400, "A browser cannot ask for a name that is only dots. Use koine.");
    }
    const headers = new Headers({ "X-Requested-With": "koine-console" });
    const credentials = authorization();
    if (credentials) headers.set("Authorization", credentials);
    if (body) headers.set("Content-Type", "application/json");
    const isRead = method === "GET";
    let response, text;
    try {
      response = await fetch(`api/v1/${path}${queryString({ vhost: this.vhost, ...query })}`, {
        method,
        headers,
        body: JSON.stringify(body),
        cache: "no-store",
        signal: isRead
          ? AbortSignal.any([this.signal, AbortSignal.timeout(READ_TIMEOUT_MS)])
          : null,
      });
      text = await response.text();
    } catch {
      const doubt = isRead ? "" : " It may or may not have done this.";
      throw new ApiError(0, `The broker did not answer.${doubt}`);
    }
    return answerOf(response.status, text);
  }

  /**
   * Does a long job in slices, and yields each one's answer until the last.
   * @template {Progress} Slice
   * @param {string} method
   * @param {string} path
   * @param {() => Query} query Asked again for each slice.
   * @param {string | null} cursor
   * @returns {AsyncGenerator<Slice>}
   */
  async *slices(method, path, query, cursor = null) {
    do {
      /** @type {Slice} */
      const slice = await this.send(method, path, { ...query(), cursor, time_limit_ms: SLICE_MS });
      yield slice;
      cursor = slice.next;
    } while (cursor !== null && !this.signal.aborted);
  }
}

/** @param {number} status @param {string} text */
function answerOf(status, text) {
  if (status === 204) return null;
  let answer;
  try {
    answer = parseExactly(text);
  } catch {
    // A proxy is speaking for a broker that it cannot reach, or for itself.
    throw new ApiError(status >= 500 ? 0 : status, `The answer (${status}) is not the broker's.`);
  }
  if (status >= 400) throw new ApiError(status, answer?.reason ?? `The answer was ${status}.`);
  return answer;
}
