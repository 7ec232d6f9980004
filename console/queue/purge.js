import { BLANK } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { count, counted } from "../lib/format.js";
import { queuePath } from "../lib/route.js";
import { untrusted, visible } from "../lib/text.js";
import { checkbox, field, select } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { toast } from "../ui/toast.js";

/** @import { Api } from "../lib/api.js" */
/** @import { QueueDetail } from "../lib/schemas.js" */

/** @param {Api} api @param {QueueDetail} queue @param {() => void} changed */
export function askToPurge(api, queue, changed) {
  /** @type {[string, string][]} */
  const choices = queue.groups.map((it, index) => [
    String(index),
    `${visible(it.name) || "Work group"} (${count(it.ready + it.backing_off)})`,
  ]);
  ask({
    title: ["Purge ", untrusted(queue.name), "?"],
    verb: "Purge",
    destroys: true,
    content: [
      h(
        "p.subtitle",
        "Its ready and backing-off messages are deleted for good. Those in flight stay.",
      ),
      field(
        "Whose messages",
        select([...choices, ["all", "Every group's, and all that is kept"]], { name: "whose" }),
      ),
      queue.delayed > 0 &&
        checkbox("delayed", `Also cancel ${counted(queue.delayed, "delayed message")}`),
    ],
    async act({ whose, delayed }) {
      const name = queue.groups[Number(whose)]?.name;
      const group = name === "" ? BLANK : name;
      const query = { group, all_groups: whose === "all", delayed: Boolean(delayed) };
      const { purged } = await api.send("POST", `${queuePath(queue)}/purge`, query);
      toast(`Purged ${counted(purged, "message")}`);
      changed();
    },
  });
}
