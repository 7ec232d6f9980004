// The credentials, which are kept for this tab alone.
import { remembered } from "./storage.js";

// Two brokers may stand behind one origin, under different prefixes.
const stored = remembered("sessionStorage", `koine.login ${location.pathname}`);

/** The value of the `Authorization` header, if there has been a login. */
export const authorization = stored.get;

/** @param {string} user @param {string} password */
export function logIn(user, password) {
  const bytes = new TextEncoder().encode(`${user}:${password}`);
  stored.set(`Basic ${btoa(String.fromCharCode(...bytes))}`);
}

export const forgetLogin = () => stored.set(null);
