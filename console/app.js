// Opens the page that the address names, and keeps it fresh.
import { Api, ApiError, reasonOf } from "./lib/api.js";
import { setClock } from "./lib/clock.js";
import { h, mount, redraw } from "./lib/dom.js";
import { authorization, forgetLogin } from "./lib/login.js";
import { startPolling } from "./lib/poller.js";
import { currentRoute } from "./lib/route.js";
import { visible } from "./lib/text.js";
import { applyTheme } from "./lib/theme.js";
import { openPage } from "./pages/index.js";
import { closeDialog, dialogView } from "./ui/dialog.js";
import { loginView, noEntryView } from "./ui/entrance.js";
import { focusMain, frame } from "./ui/frame.js";
import { toastView } from "./ui/toast.js";
import { TrafficHistory } from "./ui/traffic.js";

/** @import { Page } from "./lib/page.js" */
/** @import { Overview } from "./lib/schemas.js" */

/** @type {Overview | null} */
let overview = null;
/** @type {ApiError | null} */
let problem = null;
/** @type {"none" | "needed" | "refused"} */
let login = "none";
let history = new TrafficHistory();
/** @type {{path: string, api: Api, page: Page, leave: () => void} | null} */
let visit = null;
let pollNow = () => {};

/** @param {Api} api @param {Page} page */
async function poll(api, page) {
  // The broker logs each refused login, so nothing is asked until there is a new one.
  if (login !== "none" && !authorization()) return;
  try {
    /** @type {Overview} */
    const latest = await api.get("overview");
    overview = latest;
    login = "none";
    setClock(latest.now);
    history.add(latest);
    await page.refresh?.();
    problem = null;
  } catch (error) {
    if (api.signal.aborted) return;
    if (!(error instanceof ApiError)) throw error;
    problem = error;
    if (error.status === 401) askForLogin();
    else if (error.status !== 0) login = "none";
  } finally {
    redraw();
  }
}

function askForLogin() {
  login = authorization() ? "refused" : "needed";
  overview = problem = null;
  history = new TrafficHistory();
  forgetLogin();
  // The next user must not see what this one has loaded.
  enter();
}

function enter() {
  const { path, query } = currentRoute();
  const leaving = new AbortController();
  const api = new Api(query.get("vhost"), leaving.signal);
  if (api.vhost !== visit?.api.vhost) {
    overview = null;
    history = new TrafficHistory();
  }
  if (problem?.status !== 0) problem = null;
  visit?.leave();
  closeDialog();
  const page = openPage({ api, history, pollNow: () => pollNow() });
  visit = { path, api, page, leave: () => leaving.abort() };
  pollNow = startPolling(() => poll(api, page), leaving.signal);
}

function followAddress() {
  const { path, query } = currentRoute();
  if (path === visit?.path && query.get("vhost") === visit.api.vhost) {
    pollNow();
  } else {
    if (path !== visit?.path) focusMain();
    enter();
  }
  redraw();
}

function screen() {
  if (login !== "none") {
    document.title = "Log in · Koine";
    const refusal = login === "refused" ? "The name or the password is wrong." : "";
    return loginView(problem ? reasonOf(problem) : refusal, () => pollNow());
  }
  if (!overview && problem) return noEntryView(problem);
  document.title = `${visible(visit?.page.title() ?? "")} · Koine`;
  const content = overview && visit?.page.view(overview);
  return frame(overview, problem, h("div.page", { key: visit?.path }, content));
}

applyTheme();
enter();
mount(/** @type {Element} */ (document.getElementById("app")), () => [
  screen(),
  dialogView(),
  toastView(),
]);
addEventListener("hashchange", followAddress);
addEventListener("resize", redraw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
