// One message's story, as a timeline.
import { relativeTime } from "../lib/clock.js";
import { h } from "../lib/dom.js";
import { counted, dateAndTime, duration, exactTime, words } from "../lib/format.js";
import { href, parameter } from "../lib/route.js";
import { untrusted } from "../lib/text.js";
import { form, searchInput, submitButton } from "../ui/controls.js";
import { icon } from "../ui/icons.js";
import { queueLink } from "../ui/names.js";
import { card, emptyState, pageHeader } from "../ui/parts.js";

/** @import { Context, Page } from "../lib/page.js" */
/** @import { Story, StoryEvent } from "../lib/schemas.js" */
/** @import { IconName } from "../ui/icons.js" */
/** @import { Tone } from "../ui/parts.js" */

/** @type {Record<string, [IconName, Tone]>} */
const looks = {
  published: ["send", "info"],
  delayed: ["clock", "warn"],
  arrived: ["door", "info"],
  duplicate: ["copy", "warn"],
  refused: ["cross", "bad"],
  delivered: ["arrow", "plain"],
  fetched: ["arrow", "plain"],
  released: ["back", "warn"],
  failed: ["cross", "bad"],
  backing_off: ["clock", "warn"],
  deferred: ["clock", "warn"],
  settled: ["tick", "good"],
  dead_lettered: ["tray", "bad"],
  dropped: ["bin", "bad"],
  purged: ["bin", "bad"],
  deleted: ["bin", "bad"],
  redriven: ["back", "info"],
};

/** @param {StoryEvent} event @param {StoryEvent | undefined} before @param {boolean} showsId */
function step(event, before, showsId) {
  const [name, tone] = looks[event.kind] ?? ["arrow", "plain"];
  const gapMs = before ? event.at - before.at : 0;
  return h(
    "li",
    h("span.marker", { class: tone }, icon(name)),
    h(
      "div",
      h(
        "p",
        h("strong", words(event.kind)),
        event.queue && queueLink({ name: event.queue }),
        event.group && h("span.tag", untrusted(event.group)),
        showsId && event.id && h("code.faint", untrusted(event.id)),
      ),
      h("p.subtitle", untrusted(event.text)),
    ),
    h(
      "p.when",
      { title: dateAndTime(event.at) },
      exactTime(event.at),
      gapMs > 0 && h("span.faint", `+${duration(gapMs)}`),
    ),
  );
}

/** @param {Story} story */
function timeline({ events, history_since, is_cut }) {
  const [first, last] = [events[0], events.at(-1)];
  if (!first || !last) {
    const help =
      history_since === null
        ? "The broker remembers no events yet. Its history starts again when it does."
        : [
            "Check the id. The oldest event that the broker remembers was ",
            relativeTime(history_since),
            ".",
          ];
    return h("section.card", emptyState("search", "Nothing is known of this message", help));
  }
  const hasManyIds = new Set(events.map((it) => it.id).filter(Boolean)).size > 1;
  return card(
    `${counted(events.length, "event")} in ${duration(last.at - first.at)}`,
    h("span.faint", "The latest was ", relativeTime(last.at)),
    h(
      "ol.timeline",
      events.map((event, index) => step(event, events[index - 1], hasManyIds)),
    ),
    is_cut &&
      h("footer", "There are more events than can be shown. A message id narrows them down."),
  );
}

const invitation = () =>
  h(
    "section.card",
    emptyState(
      "story",
      "Follow a message",
      "Enter its id, or open it in a queue and choose Trace. Clients need no change for this.",
    ),
  );

/** @param {Context} context @returns {Page} */
export function storyPage({ api }) {
  /** @type {{story: Story, address: string} | null} */
  let shown = null;
  const isAsked = () => Boolean(parameter("id") || parameter("ref"));
  return {
    title: () => "Trace",
    async refresh() {
      const address = location.hash;
      const query = { id: parameter("id"), queue: parameter("queue"), ref: parameter("ref") };
      if (isAsked()) shown = { story: await api.get("trace", query), address };
    },
    view: () => [
      pageHeader("Trace", "One message's story, across every door."),
      form(
        "form.toolbar",
        ({ id }) => (location.hash = href("trace", { id: id?.trim() })),
        searchInput("id", "Message id, correlation id or trace id", { value: parameter("id") }),
        submitButton("Trace"),
      ),
      isAsked() ? shown?.address === location.hash && timeline(shown.story) : invitation(),
    ],
  };
}
