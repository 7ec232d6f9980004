import { reasonOf } from "../lib/api.js";
import { redraw } from "../lib/dom.js";

/** @import { Api, Query } from "../lib/api.js" */
/** @import { Message, MessagePage } from "../lib/schemas.js" */

const PAGE_SIZE = 25;

/** The search for one page of messages. It goes on in slices until the page is full. */
export class Search {
  /** @type {Message[]} */
  messages = [];
  /** Where the next page starts. @type {string | null} */
  next = null;
  scanned = 0;
  total = 0;
  isRunning = true;
  isStopped = false;
  failure = "";

  /** @param {Api} api @param {string} path @param {Query} conditions @param {string | null} cursor */
  async run(api, path, conditions, cursor) {
    const query = () => ({ ...conditions, limit: PAGE_SIZE - this.messages.length });
    try {
      /** @type {AsyncGenerator<MessagePage>} */
      const slices = api.slices("GET", `${path}/messages`, query, cursor);
      for await (const slice of slices) {
        this.messages.push(...slice.messages);
        this.next = slice.next;
        this.scanned += slice.scanned;
        this.total = slice.total;
        if (this.isStopped || this.messages.length >= PAGE_SIZE) break;
        redraw();
      }
    } catch (error) {
      this.failure = reasonOf(error);
    }
    this.isRunning = false;
    redraw();
  }
}
