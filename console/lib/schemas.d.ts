// The answers of the HTTP API, as far as the console reads them. See docs/openapi.yaml.

export interface Depth {
  ready: number;
  in_flight: number;
  backing_off: number;
  deferred: number;
  consumers: number;
}

/** What a virtual host and a queue have in common. */
export interface Traffic extends Depth {
  delayed: number;
  counts: Record<string, number>;
  rates: { published: number; delivered: number; settled: number };
}

export interface Listener {
  name: string;
  port: number;
  url: string;
}

export interface Overview extends Traffic {
  version: string;
  started_at: number;
  now: number;
  user: string | null;
  is_open: boolean;
  vhost: string;
  vhosts: string[];
  listeners: Listener[];
  queues: number;
  exchanges: number;
  connections: Record<string, number>;
  is_disk_full: boolean;
  is_clustered: boolean;
}

export interface Cluster {
  is_clustered: boolean;
  broker: string;
  has_standby: boolean;
  brokers: { name: string; address: string; is_taking: boolean }[];
  hosts: {
    name: string;
    owner: string | null;
    epoch: number;
    is_here: boolean;
    lag_bytes: number;
  }[];
}

export interface Queue extends Traffic {
  name: string;
  url_name: string;
  kind: "queue" | "topic" | "stream" | "list";
  durable: boolean;
  status: "empty" | "flowing" | "waiting" | "stalled";
  partitions: number;
  group_count: number;
  takes_dead_letters: boolean;
  policy: string | null;
}

export interface QueueList {
  queues: Queue[];
  total: number;
}

export interface QueueDetail extends Queue {
  rules: Record<string, string | number | boolean>;
  groups: Group[];
  bindings: { exchange: string; key: string }[];
}

export interface Group extends Depth {
  name: string;
  durable: boolean;
  filters: string[];
  last_active_at: number | null;
  members: Consumer[];
}

export interface Client {
  door: string;
  address: string;
  user: string;
  name: string;
}

export interface Consumer {
  name: string;
  client: Client;
  state: "ready" | "full" | "no_credit" | "not_reading" | "resting" | "standby";
  priority: number;
  prefetch: number | null;
  unsettled: number;
  filter: string | null;
  delivered: number;
  since: number;
}

export interface Finding {
  cause: string;
  severity: "stuck" | "waiting" | "fine";
  text: string;
  advice: string;
  group: string | null;
  consumer: Consumer | null;
}

export interface FlowNode {
  kind: "door" | "exchange" | "queue" | "consumers";
  name: string;
}

export interface FlowEdge {
  from: FlowNode;
  to: FlowNode;
  count: number | null;
  label?: string;
  consumers?: number;
  is_for_dead_letters?: boolean;
}

export interface Flow {
  edges: FlowEdge[];
  queues: Queue[];
  omitted_queues: number;
}

export interface Progress {
  next: string | null;
  scanned: number;
  total: number;
}

export interface Message {
  ref: string;
  state: "ready" | "in_flight" | "backing_off" | "deferred" | "dying" | "delayed" | "retained";
  id: string | null;
  trace_id: string | null;
  format: string;
  exchange: string;
  routing_key: string;
  stored_at: number;
  deliveries: number;
  failures: number;
  due_at: number | null;
  holder: Client | null;
  ordering_key: string | null;
  dead_letter: {
    reason: string;
    from: string;
    group: string | null;
    error: string | null;
    at: number;
  } | null;
  properties: Record<string, unknown>;
  headers: Record<string, unknown>;
  body: string;
  body_encoding: "text" | "base64";
  body_size: number;
  is_cut: boolean;
}

export interface MessagePage extends Progress {
  messages: Message[];
}

export interface DeathCount {
  count: number;
  reason: string;
  from: string;
  error: string | null;
  last_at: number;
}

export interface DeathCounts extends Progress {
  reasons: DeathCount[];
}

export interface Redriven extends Progress {
  moved: number;
  destinations: { queue: string; group: string | null; count: number }[];
  skipped: { reason: string; count: number }[];
}

export interface StoryEvent {
  at: number;
  kind: string;
  text: string;
  queue: string;
  group: string | null;
  ref: string | null;
  id: string | null;
  client: Client | null;
}

export interface Story {
  events: StoryEvent[];
  history_since: number | null;
  is_cut: boolean;
}
