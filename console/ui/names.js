// How queues, groups and clients are named wherever they appear.
import { h } from "../lib/dom.js";
import { doorTitle } from "../lib/doors.js";
import { words } from "../lib/format.js";
import { href, queuePath } from "../lib/route.js";
import { untrusted } from "../lib/text.js";
import { badge } from "./parts.js";

/** @import { Client, Queue } from "../lib/schemas.js" */

export const statusTones = /** @type {const} */ ({
  empty: "plain",
  flowing: "good",
  waiting: "warn",
  stalled: "bad",
});

/** Nobody is expected to consume dead letters, so they are not called stalled. @param {Queue} queue */
export const statusOf = (queue) =>
  queue.takes_dead_letters && queue.status === "stalled" && queue.consumers === 0
    ? { tone: statusTones.waiting, label: "Dead letters" }
    : { tone: statusTones[queue.status], label: words(queue.status) };

/** @param {Queue} queue */
export const statusBadge = (queue) => badge(statusOf(queue).tone, statusOf(queue).label);

/** @param {{name: string, url_name?: string}} queue */
export const queueLink = (queue) =>
  h("a.name", { href: href(queuePath(queue)) }, untrusted(queue.name));

/** @param {string} name */
export const groupName = (name) => (name === "" ? "Work group" : untrusted(name));

/** @param {Client} client */
export const clientName = ({ door, address, user, name }) => [
  name && [untrusted(name), " · "],
  doorTitle(door),
  " · ",
  user && [untrusted(user), "@"],
  untrusted(address),
];
