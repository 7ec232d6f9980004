// What is around every page: the way to the others, the virtual host, and the broker's state.
import { h } from "../lib/dom.js";
import { rate, timeOfDay } from "../lib/format.js";
import { authorization, forgetLogin } from "../lib/login.js";
import { currentRoute, href } from "../lib/route.js";
import { untrusted, visible } from "../lib/text.js";
import { isDark, toggleTheme } from "../lib/theme.js";
import { sections } from "../pages/index.js";
import { button, iconButton, select, withValue } from "./controls.js";
import { icon } from "./icons.js";
import { failure, notice } from "./parts.js";

/** @import { ApiError } from "../lib/api.js" */
/** @import { View } from "../lib/dom.js" */
/** @import { Overview } from "../lib/schemas.js" */

/** The last overview. It keeps the switcher, and its focus, while another host's is fetched. */
let known = /** @type {Overview | null} */ (null);

export function focusMain() {
  document.querySelector("main")?.focus({ preventScroll: true });
  scrollTo(0, 0);
}

export function logOut() {
  forgetLogin();
  location.hash = "";
  location.reload();
}

export const logo = () => h("img", { src: "console/icon.svg", alt: "", width: 24, height: 24 });

addEventListener("keydown", (event) => {
  const isTyping = document.activeElement?.matches("input, textarea, select");
  const search = document.querySelector(".search input");
  if (event.key !== "/" || isTyping || !(search instanceof HTMLElement)) return;
  event.preventDefault();
  search.focus();
});

/** @param {Overview} overview */
function hostSwitcher({ vhost, vhosts }) {
  const onchange = withValue(
    (name) => (location.hash = href(currentRoute().page, { vhost: name })),
  );
  const names = [...new Set([...vhosts, vhost])];
  return h(
    "label.host",
    h("span", "Virtual host"),
    select(
      names.map((name) => [name, visible(name)]),
      { value: vhost, onchange },
    ),
  );
}

const navigation = () =>
  h(
    "nav",
    { "aria-label": "Pages" },
    sections
      .filter((it) => it.path !== "cluster" || known?.is_clustered)
      .map((it) =>
        h(
          "a",
          { href: href(it.path), "aria-current": it.path === currentRoute().page && "page" },
          icon(it.icon),
          h("span", it.title),
        ),
      ),
  );

/** @param {Overview} overview @param {boolean} isLost */
const pulse = ({ rates }, isLost) =>
  h(
    "p.pulse",
    h("span.dot", { class: isLost ? "bad" : "good" }),
    isLost ? "Not connected" : `${rate(rates.published)}/s in, ${rate(rates.delivered)}/s out`,
  );

const account = () =>
  h(
    "div.account",
    h(
      "span.who",
      known?.user && !known.is_open ? untrusted(known.user) : known && `Koine ${known.version}`,
    ),
    iconButton(
      isDark() ? "sun" : "moon",
      `Use the ${isDark() ? "light" : "dark"} theme`,
      toggleTheme,
    ),
    authorization() && iconButton("exit", "Log out", logOut),
  );

/** @param {Overview | null} overview @param {ApiError | null} problem @param {View} page */
export function frame(overview, problem, page) {
  known = overview ?? known;
  const isLost = problem?.status === 0;
  return h(
    "div.frame",
    { class: isLost && "lost" },
    button("Skip to the content", focusMain, { class: "skip" }),
    h(
      "aside",
      h("a.brand", { href: href("") }, logo(), "Koine"),
      known && hostSwitcher(known),
      navigation(),
      known && pulse(known, isLost),
      account(),
    ),
    h(
      "main",
      { tabindex: -1 },
      isLost
        ? notice(
            "bad",
            h("strong", "The broker does not answer. "),
            `This is how things stood at ${timeOfDay(known?.now ?? 0)}. Trying again…`,
          )
        : failure(problem?.message ?? ""),
      overview?.is_disk_full &&
        notice(
          "bad",
          h("strong", "The disk is full. "),
          "Nothing can be published until there is room.",
        ),
      page,
    ),
  );
}
