import { remembered } from "./storage.js";

const choice = remembered("localStorage", "koine.theme");
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

export const isDark = () => (choice.get() ? choice.get() === "dark" : systemIsDark.matches);

export function applyTheme() {
  document.documentElement.dataset.theme = choice.get() ?? "system";
}

/** Going back to what the system shows makes the page follow the system again. */
export function toggleTheme() {
  const wantsDark = !isDark();
  choice.set(wantsDark === systemIsDark.matches ? null : wantsDark ? "dark" : "light");
  applyTheme();
}
