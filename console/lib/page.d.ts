import type { Api } from "./api.js";
import type { View } from "./dom.js";
import type { Overview } from "./schemas.js";
import type { TrafficHistory } from "../ui/traffic.js";

/** What a page is opened with. It lasts until the path or the virtual host changes. */
export interface Context {
  api: Api;
  /** That of the whole virtual host. */
  history: TrafficHistory;
  pollNow(): void;
}

export interface Page {
  title(): string;
  /** Fetches what the page shows: at each poll, and when the address changes. */
  refresh?(): Promise<void>;
  view(overview: Overview): View;
}
