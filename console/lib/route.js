// The address after the "#": a page, perhaps a queue, and a query that holds the virtual host.
import { queryString } from "./api.js";

/** @import { Query } from "./api.js" */

export function currentRoute() {
  const [path = "", ...query] = location.hash.slice(1).split("?");
  const [, page = "", queue = ""] = path.split("/");
  return {
    path: path.slice(1),
    page,
    // It stays encoded, since a name may be any bytes, and holds nothing that could end a segment.
    queue: queue.replace(/[^\w%.~-]/gu, encodeURIComponent),
    query: new URLSearchParams(query.join("?")),
  };
}

/** @param {string} name */
export const parameter = (name) => currentRoute().query.get(name) ?? "";

/** A link within the current virtual host. @param {string} path @param {Query} query */
export const href = (path, query = {}) =>
  `#/${path}${queryString({ vhost: parameter("vhost"), ...query })}`;

/** The current address with these parameters changed. @param {Query} changes */
export function hrefWith(changes) {
  const { path, query } = currentRoute();
  return href(path, { ...Object.fromEntries(query), ...changes });
}

/** Where a queue is, both in the console and in the API. @param {{name: string, url_name?: string}} queue */
export const queuePath = (queue) => `queues/${queue.url_name ?? encodeURIComponent(queue.name)}`;
