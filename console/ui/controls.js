// Buttons and forms.
import { copyText } from "../lib/clipboard.js";
import { h } from "../lib/dom.js";
import { icon } from "./icons.js";
import { toast } from "./toast.js";

/** @import { Props, View } from "../lib/dom.js" */
/** @import { IconName } from "./icons.js" */
/** @typedef {Record<string, string | undefined>} Fields */

/**
 * One that is off keeps the focus, which a disabled one would lose.
 * @param {View} label
 * @param {() => unknown} act
 * @param {Props & {icon?: IconName, isOff?: boolean}} options
 */
export const button = (label, act, { icon: name, isOff = false, ...props } = {}) =>
  h(
    "button.button",
    { type: "button", onclick: () => isOff || act(), "aria-disabled": isOff, ...props },
    name && icon(name),
    label,
  );

/** @param {IconName} name @param {string} label @param {() => unknown} act */
export const iconButton = (name, label, act) =>
  button(null, act, { icon: name, class: "quiet", title: label, "aria-label": label });

/** @param {View} label @param {string} href @param {IconName} [name] @param {string} [style] */
export const linkButton = (label, href, name, style) =>
  h("a.button", { href, class: style }, name && icon(name), label);

/** @param {string} what @param {string} text */
export const copyButton = (what, text) =>
  iconButton("copy", `Copy ${what}`, async () =>
    toast((await copyText(text)) ? `Copied ${what}` : "The browser refused to copy"),
  );

/** @param {View} label @param {Props} props */
export const submitButton = (label, props = {}) => h("button.button.primary", props, label);

/**
 * @param {string} selector
 * @param {(fields: Fields) => unknown} submit Gets the fields, and the button that was pressed.
 * @param {View[]} content
 */
export function form(selector, submit, ...content) {
  /** @param {SubmitEvent & {target: HTMLFormElement}} event */
  const onsubmit = (event) => {
    event.preventDefault();
    const fields = Object.fromEntries(new FormData(event.target, event.submitter));
    submit(/** @type {Fields} */ (fields));
  };
  return h(selector, { onsubmit }, content);
}

/** @param {string} name @param {Props} props */
export const input = (name, props = {}) =>
  h("input", { name, autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...props });

/** The key `/` goes to it. @param {string} name @param {string} label @param {Props} props */
export const searchInput = (name, label, props) =>
  h(
    "div.search",
    icon("search"),
    input(name, { type: "search", placeholder: label, "aria-label": label, ...props }),
    h("kbd", { "aria-hidden": true }, "/"),
  );

/** @param {[value: string, label: string][]} options @param {Props} props */
export const select = (options, props) =>
  h(
    "select",
    props,
    options.map(([value, label]) => h("option", { key: value, value }, label)),
  );

/** A listener that is given the control's value. @param {(value: string) => unknown} use */
export const withValue = (use) => (/** @type {{target: HTMLInputElement}} */ event) =>
  use(event.target.value);

/** @param {string} label @param {View} control @param {View} [help] */
export const field = (label, control, help) =>
  h("div.field", h("label", h("span", label), control), help && h("small", help));

/** @param {string} name @param {string} label @param {View} [help] */
export const checkbox = (name, label, help) =>
  h(
    "div.check",
    h("label", h("input", { type: "checkbox", name }), label),
    help && h("small", help),
  );
