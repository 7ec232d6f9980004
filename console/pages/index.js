// The table of pages.
import { currentRoute, href } from "../lib/route.js";
import { queuePage } from "../queue/page.js";
import { linkButton } from "../ui/controls.js";
import { emptyState } from "../ui/parts.js";
import { clusterPage } from "./cluster.js";
import { connectPage } from "./connect.js";
import { deadLettersPage } from "./dead-letters.js";
import { overviewPage } from "./overview.js";
import { publishPage } from "./publish.js";
import { queuesPage } from "./queues.js";
import { storyPage } from "./story.js";

/** @import { Context, Page } from "../lib/page.js" */
/** @import { IconName } from "../ui/icons.js" */

/** @type {{path: string, title: string, icon: IconName, open: (context: Context) => Page}[]} */
export const sections = [
  { path: "", title: "Overview", icon: "pulse", open: overviewPage },
  { path: "queues", title: "Queues", icon: "queue", open: queuesPage },
  { path: "dead-letters", title: "Dead letters", icon: "tray", open: deadLettersPage },
  { path: "trace", title: "Trace", icon: "story", open: storyPage },
  { path: "publish", title: "Publish", icon: "send", open: publishPage },
  { path: "connect", title: "Connect", icon: "plug", open: connectPage },
  { path: "cluster", title: "Cluster", icon: "cluster", open: clusterPage },
];

/** @type {Page} */
const missingPage = {
  title: () => "No such page",
  view: () =>
    emptyState("search", "No such page", "Check the address.", linkButton("Overview", href(""))),
};

/** Opens the one that the address names. @param {Context} context */
export function openPage(context) {
  const { page, queue } = currentRoute();
  if (page === "queues" && queue) return queuePage(context, `queues/${queue}`);
  return sections.find((it) => it.path === page)?.open(context) ?? missingPage;
}
