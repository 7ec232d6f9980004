// What to give a client, for each door that is open.
import { h } from "../lib/dom.js";
import { doorTitle } from "../lib/doors.js";
import { counted } from "../lib/format.js";
import { copyButton } from "../ui/controls.js";
import { badge, card, pageHeader } from "../ui/parts.js";

/** @import { Page } from "../lib/page.js" */
/** @import { Listener, Overview } from "../lib/schemas.js" */
/** @typedef {{url: string, address: string, vhost: string, isTls: boolean}} Place */
/** @typedef {{clients: string, ways?: (place: Place) => [label: string, text: string][]}} Guide */

/** @type {Record<string, Guide>} */
const guides = {
  amqp: {
    clients: "RabbitMQ, Qpid, Artemis and Azure Service Bus clients",
    ways: ({ url, vhost }) => [
      ["URL", vhost === "/" ? url : `${url}/${encodeURIComponent(vhost)}`],
    ],
  },
  stomp: { clients: "STOMP 1.0 to 1.2 clients" },
  sqs: { clients: "The AWS SDKs and CLI", ways: ({ url }) => [["Endpoint", url]] },
  redis: { clients: "Redis clients and job libraries such as BullMQ and RQ" },
  kafka: {
    clients: "Kafka producers and consumers",
    ways: ({ address }) => [["Bootstrap server", address]],
  },
  pulsar: { clients: "Pulsar clients" },
  pulsar_http: { clients: "Pulsar's admin API, lookups and WebSockets" },
  bmq: { clients: "BlazingMQ clients" },
  http: {
    clients: "The koine command, Prometheus, and STOMP over WebSocket",
    ways: ({ url, address, isTls }) => [
      ["URL", url],
      ["WebSocket", `${isTls ? "wss" : "ws"}://${address}/ws`],
    ],
  },
};

/** A wildcard is no address to connect to, but the name that reached this page is. @param {string} url */
const reachable = (url) => url.replace(/(?<=:\/\/)(0\.0\.0\.0|\[::\])(?=:)/, location.hostname);

/** @param {Listener} listener @param {Overview} overview */
function doorCard(listener, { vhost, connections }) {
  // A TLS listener is its door's name and an "s".
  const isTls = !(listener.name in guides) && listener.name.endsWith("s");
  const door = isTls ? listener.name.slice(0, -1) : listener.name;
  const url = reachable(listener.url);
  const place = { url, address: url.replace(/^.*:\/\//, ""), vhost, isTls };
  const ways = guides[door]?.ways?.(place) ?? [["URL", url]];
  const title = doorTitle(door);
  const connectionCount = connections[door] ?? 0;
  return card(
    [title, isTls && h("span.tag", "TLS")],
    connectionCount > 0 && badge("good", counted(connectionCount, "connection")),
    h(
      "div.door",
      h("p.subtitle", guides[door]?.clients),
      ways.map(([label, text]) =>
        h(
          "div.address",
          h("span.faint", label),
          h("code", text),
          copyButton(`${title} ${label}`, text),
        ),
      ),
    ),
  );
}

/** @returns {Page} */
export const connectPage = () => ({
  title: () => "Connect",
  view: (overview) => [
    pageHeader(
      "Connect",
      `Every door leads to the same queues. ${
        overview.is_open
          ? "No user is defined, so any name and password will do."
          : "Clients log in as the broker's users."
      }`,
    ),
    h(
      "div.doors",
      overview.listeners.map((it) => doorCard(it, overview)),
    ),
  ],
});
