// What shows instead of the console while it cannot get in.
import { h } from "../lib/dom.js";
import { authorization, logIn } from "../lib/login.js";
import { href } from "../lib/route.js";
import { button, field, form, input, submitButton } from "./controls.js";
import { logOut, logo } from "./frame.js";
import { failure } from "./parts.js";

/** @import { ApiError } from "../lib/api.js" */
/** @import { View } from "../lib/dom.js" */

/** @param {string} title @param {View} help @param {View[]} content */
const entrance = (title, help, ...content) =>
  h(
    "main.entrance",
    { key: title },
    h("div.stack", logo(), h("div", h("h1", title), h("p.subtitle", help)), content),
  );

/** @param {string} reason Why the last try failed. @param {() => void} tryLogin */
export function loginView(reason, tryLogin) {
  /** @param {HTMLElement} element */
  const drawn = (element) => document.activeElement === document.body && element.focus();
  return entrance(
    "Log in to Koine",
    "Use your name and password on the broker.",
    form(
      "form.stack",
      ({ user = "", password = "" }) => {
        logIn(user, password);
        tryLogin();
      },
      field("Name", input("user", { required: true, autocomplete: "username", drawn })),
      field("Password", input("password", { type: "password", autocomplete: "current-password" })),
      failure(reason),
      submitButton("Log in"),
    ),
  );
}

/** @param {ApiError} problem */
export function noEntryView(problem) {
  if (problem.status === 0) {
    return entrance("The broker does not answer", "The console opens as soon as it does.");
  }
  return entrance(
    "This virtual host is closed to you",
    "Name another, or leave the name empty for your own.",
    failure(problem.message),
    form(
      "form.stack",
      ({ vhost }) => (location.hash = href("", { vhost })),
      field("Virtual host", input("vhost")),
      submitButton("Open"),
      authorization() && button("Log out", logOut),
    ),
  );
}
