openapi: 3.1.0
info:
  title: Koine
  version: "1"
  description: |
    Looks inside a Koine broker and puts it right. Users, permissions, policies and virtual hosts
    are managed by the routes that RabbitMQ's tools use, which are at the end.

    Times are milliseconds since 1970, and rates are per second over the last 5 to 10 seconds.
    Counts start from 0 when the broker starts. Bytes of a name that are not UTF-8 show as U+FFFD.
  license: { name: MIT, identifier: MIT }
servers:
  - url: http://127.0.0.1:15672
security:
  - basic: []
paths:
  /health:
    get:
      summary: Whether the process answers
      security: []
      responses:
        "200": { $ref: "#/components/responses/Health" }
  /ready:
    get:
      summary: Whether every virtual host can store messages
      description: In a cluster, whether this broker has a lease, and so serves or relays clients.
      security: []
      parameters:
        - { name: vhost, in: query, description: "In a cluster: whether this broker owns that host", schema: { type: string } }
      responses:
        "200": { $ref: "#/components/responses/Health" }
        "503": { $ref: "#/components/responses/Health" }
  /metrics:
    get:
      summary: Metrics for Prometheus, of the hosts and queues that the user may see
      responses:
        "200":
          description: The text format
          content: { text/plain: { schema: { type: string } } }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/openapi.yaml:
    get:
      summary: This document
      security: []
      responses:
        "200":
          description: This document
          content: { application/yaml: { schema: { type: string } } }
  /api/v1/overview:
    get:
      summary: The broker, and the totals of one virtual host
      parameters: [$ref: "#/components/parameters/vhost"]
      responses:
        "200":
          description: The overview
          content: { application/json: { schema: { $ref: "#/components/schemas/Overview" } } }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/cluster:
    get:
      summary: The brokers that share this one's PostgreSQL, and the owner of each virtual host
      description: As this broker last saw them. It answers by itself, also while it has no lease.
      responses:
        "200":
          description: The cluster
          content: { application/json: { schema: { $ref: "#/components/schemas/Cluster" } } }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/flow:
    get:
      summary: How messages flow from doors through exchanges to queues and consumers
      description: Has the 40 busiest queues, and the exchanges that lead to them or have had messages.
      parameters: [$ref: "#/components/parameters/vhost"]
      responses:
        "200":
          description: The edges
          content: { application/json: { schema: { $ref: "#/components/schemas/Flow" } } }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/queues:
    get:
      summary: The queues on which the user has any right
      parameters:
        - $ref: "#/components/parameters/vhost"
        - { name: search, in: query, description: A part of the name, schema: { type: string } }
        - { name: dead_letters, in: query, description: Only those that take dead letters, schema: { type: boolean } }
        - { name: sort, in: query, description: "By name, or the longest or the busiest first", schema: { enum: [name, backlog, rate], default: name } }
        - { name: offset, in: query, schema: { type: integer, minimum: 0, default: 0 } }
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 1000, default: 200 } }
      responses:
        "200":
          description: One page
          content:
            application/json:
              schema:
                type: object
                required: [queues, total]
                properties:
                  queues: { type: array, items: { $ref: "#/components/schemas/Queue" } }
                  total: { type: integer }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/queues/{queue}:
    parameters: [$ref: "#/components/parameters/queue", $ref: "#/components/parameters/vhost"]
    get:
      summary: One queue, with its rules, groups and consumers
      responses:
        "200":
          description: The queue
          content: { application/json: { schema: { $ref: "#/components/schemas/QueueDetail" } } }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/queues/{queue}/why:
    parameters: [$ref: "#/components/parameters/queue", $ref: "#/components/parameters/vhost"]
    get:
      summary: Why the queue's messages do not move. Needs the right to read it
      responses:
        "200":
          description: At least one finding, the most serious first
          content:
            application/json:
              schema:
                type: object
                required: [queue, findings]
                properties:
                  queue: { type: string }
                  findings: { type: array, minItems: 1, items: { $ref: "#/components/schemas/Finding" } }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/queues/{queue}/messages:
    parameters: [$ref: "#/components/parameters/queue", $ref: "#/components/parameters/vhost"]
    get:
      summary: Looks at messages and changes nothing. Needs the right to read the queue
      description: In the order of their offsets, and then the delayed ones, soonest first.
      parameters:
        - $ref: "#/components/parameters/group"
        - { name: state, in: query, description: "States, with commas between", schema: { type: string } }
        - $ref: "#/components/parameters/ref"
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/search"
        - $ref: "#/components/parameters/filter"
        - $ref: "#/components/parameters/selector"
        - $ref: "#/components/parameters/reason"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/time_limit_ms"
        - { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 1000, default: 20 } }
        - name: body_size
          in: query
          description: Bodies are cut to this many bytes. A page ends early once it holds 1 MiB.
          schema: { type: integer, minimum: 0, default: 4096 }
      responses:
        "200":
          description: One page. It may be short, or empty, although `next` is set
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Progress"
                  - required: [messages]
                    properties:
                      messages: { type: array, items: { $ref: "#/components/schemas/Message" } }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/queues/{queue}/messages/{ref}:
    parameters:
      - $ref: "#/components/parameters/queue"
      - $ref: "#/components/parameters/vhost"
      - { name: ref, in: path, required: true, schema: { $ref: "#/components/schemas/Ref" } }
    delete:
      summary: Deletes one message, or cancels a delayed one. Needs the right to read the queue
      parameters:
        - { name: group, in: query, description: "Only for this group, not for all", schema: { type: string } }
      responses:
        "204": { description: It is gone }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/queues/{queue}/dead-letters:
    parameters: [$ref: "#/components/parameters/queue", $ref: "#/components/parameters/vhost"]
    get:
      summary: Counts the queue's ready dead letters by reason and origin
      parameters:
        - $ref: "#/components/parameters/group"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/time_limit_ms"
      responses:
        "200":
          description: The counts of what this call looked at, the largest first. At most 100
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Progress"
                  - required: [reasons]
                    properties:
                      reasons:
                        type: array
                        items:
                          type: object
                          required: [count, reason, from, error, last_at]
                          properties:
                            count: { type: integer }
                            reason: { type: string }
                            from: { type: string }
                            error: { type: [string, "null"], description: That of the latest }
                            last_at: { type: integer }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/queues/{queue}/redrive:
    parameters: [$ref: "#/components/parameters/queue", $ref: "#/components/parameters/vhost"]
    post:
      summary: Returns ready dead letters to where they died, each atomically
      description: |
        Needs the right to read the queue and to write each destination. With no condition it
        takes all, so an empty one is refused. What arrives after the first call is left alone. A
        message that cannot go back stays where it is, and is counted under `skipped`.
      parameters:
        - $ref: "#/components/parameters/group"
        - $ref: "#/components/parameters/ref"
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/search"
        - $ref: "#/components/parameters/filter"
        - $ref: "#/components/parameters/selector"
        - $ref: "#/components/parameters/reason"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/cursor"
        - $ref: "#/components/parameters/time_limit_ms"
        - { name: to, in: query, description: "Sends them here instead, dead letters or not", schema: { type: string } }
        - { name: limit, in: query, description: Stops after moving this many, schema: { type: integer, minimum: 1 } }
        - { name: dry_run, in: query, description: Only counts, schema: { type: boolean } }
        - { name: bypass, in: query, description: "Adds the header `bq-replay-bypass: 1`", schema: { type: boolean } }
      responses:
        "200":
          description: What this call did, once that is durable
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Progress"
                  - required: [moved, destinations, skipped]
                    properties:
                      moved: { type: integer }
                      destinations:
                        type: array
                        items:
                          type: object
                          required: [queue, group, count]
                          properties:
                            queue: { type: string }
                            group: { type: [string, "null"], description: Null for all its groups }
                            count: { type: integer }
                      skipped:
                        type: array
                        items:
                          type: object
                          required: [reason, count]
                          properties:
                            reason: { type: string, description: "Follows \"because\"" }
                            count: { type: integer }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/queues/{queue}/purge:
    parameters: [$ref: "#/components/parameters/queue", $ref: "#/components/parameters/vhost"]
    post:
      summary: Deletes a group's ready and backing-off messages. Needs the right to read the queue
      parameters:
        - { name: group, in: query, description: "By default the work group", schema: { type: string } }
        - { name: all_groups, in: query, description: "Every group's, and what a topic keeps for later readers", schema: { type: boolean } }
        - { name: delayed, in: query, description: Also the delayed messages that were sent straight to it, schema: { type: boolean } }
      responses:
        "200":
          description: How many went. With all groups, that of the group that had most
          content:
            application/json:
              schema: { type: object, required: [purged], properties: { purged: { type: integer } } }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/queues/{queue}/groups/{group}:
    parameters:
      - $ref: "#/components/parameters/queue"
      - $ref: "#/components/parameters/vhost"
      - { name: group, in: path, required: true, schema: { type: string } }
    put:
      summary: Creates a durable group, unless it is there. Needs the right to read the queue
      parameters:
        - { name: start, in: query, schema: { enum: [next, oldest], default: next } }
        - { name: filter, in: query, description: "It gets only what this expression takes. Not with `start=oldest`", schema: { type: string } }
        - { name: selector, in: query, description: The same in SQL, schema: { type: string } }
      responses:
        "204": { description: It is there }
        default: { $ref: "#/components/responses/Error" }
    delete:
      summary: Deletes a group and cancels its consumers. Needs the right to read the queue
      responses:
        "204": { description: It is gone }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/publish:
    post:
      summary: Publishes one message, and answers once it is durable
      parameters: [$ref: "#/components/parameters/vhost"]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Publish" } } }
      responses:
        "200":
          description: It was taken, or had nowhere to go. A refusal by a full queue or a schema is 409
          content:
            application/json:
              schema:
                type: object
                required: [routed, message_id]
                properties:
                  routed: { type: boolean }
                  message_id: { type: string }
        default: { $ref: "#/components/responses/Error" }
  /api/v1/trace:
    get:
      summary: What has happened to a message, in the queues that the user may read
      description: Give `id`, or else `queue` and `ref`.
      parameters:
        - $ref: "#/components/parameters/vhost"
        - { name: id, in: query, description: "A message id, correlation id or trace id", schema: { type: string } }
        - { name: queue, in: query, schema: { type: string } }
        - { name: ref, in: query, schema: { $ref: "#/components/schemas/Ref" } }
      responses:
        "200":
          description: Oldest first
          content:
            application/json:
              schema:
                type: object
                required: [events, history_since, is_cut]
                properties:
                  events: { type: array, items: { $ref: "#/components/schemas/Event" } }
                  history_since: { type: [integer, "null"], description: The time of the oldest event that is remembered }
                  is_cut: { type: boolean, description: "There were more than 1,000 events" }
        default: { $ref: "#/components/responses/Error" }
  # RabbitMQ's management API. A user who lacks a right gets 401, and a conflict is 400.
  /api/overview:
    get:
      summary: Totals of the hosts that the user may enter
      tags: [RabbitMQ]
      responses:
        "200": { $ref: "#/components/responses/RabbitOverview" }
        default: { $ref: "#/components/responses/Error" }
  /api/whoami:
    get:
      summary: The user who asks
      tags: [RabbitMQ]
      responses:
        "200": { $ref: "#/components/responses/RabbitUser" }
        default: { $ref: "#/components/responses/Error" }
  /api/cluster-name:
    get:
      summary: The broker's name
      tags: [RabbitMQ]
      responses:
        "200": { $ref: "#/components/responses/RabbitNamed" }
        default: { $ref: "#/components/responses/Error" }
  /api/nodes:
    get:
      summary: The one node. Monitoring
      tags: [RabbitMQ]
      responses:
        "200": { $ref: "#/components/responses/RabbitNamedList" }
        default: { $ref: "#/components/responses/Error" }
  /api/nodes/{name}:
    parameters: [$ref: "#/components/parameters/pathName"]
    get:
      summary: The one node. Monitoring
      tags: [RabbitMQ]
      responses:
        "200": { $ref: "#/components/responses/RabbitNamed" }
        default: { $ref: "#/components/responses/Error" }
  /api/aliveness-test/{vhost}:
    parameters: [$ref: "#/components/parameters/pathHost"]
    get:
      summary: Whether the host can store messages
      tags: [RabbitMQ]
      responses:
        "200": { $ref: "#/components/responses/Health" }
        "503": { $ref: "#/components/responses/Health" }
        default: { $ref: "#/components/responses/Error" }
  /api/health/checks/{name}:
    parameters: [$ref: "#/components/parameters/pathName"]
    get:
      summary: One of alarms, local-alarms, virtual-hosts, is-in-service, ready-to-serve-clients and node-is-quorum-critical
      tags: [RabbitMQ]
      responses:
        "200": { $ref: "#/components/responses/Health" }
        "503": { $ref: "#/components/responses/Health" }
        default: { $ref: "#/components/responses/Error" }
  /api/health/checks/port-listener/{name}:
    parameters: [$ref: "#/components/parameters/pathName"]
    get:
      summary: Whether a listener has that port
      tags: [RabbitMQ]
      responses:
        "200": { $ref: "#/components/responses/Health" }
        "503": { $ref: "#/components/responses/Health" }
        default: { $ref: "#/components/responses/Error" }
  /api/health/checks/protocol-listener/{name}:
    parameters: [$ref: "#/components/parameters/pathName"]
    get:
      summary: Whether listeners have those protocols
      tags: [RabbitMQ]
      responses:
        "200": { $ref: "#/components/responses/Health" }
        "503": { $ref: "#/components/responses/Health" }
        default: { $ref: "#/components/responses/Error" }
  /api/connections:
    get:
      summary: The user's connections to any door, or all for monitoring
      tags: [RabbitMQ]
      parameters: &listing
        - $ref: "#/components/parameters/columns"
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/use_regex"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/sort_reverse"
        - $ref: "#/components/parameters/page"
        - $ref: "#/components/parameters/page_size"
      responses:
        "200": { $ref: "#/components/responses/RabbitConnectionList" }
        default: { $ref: "#/components/responses/Error" }
  /api/connections/username/{name}:
    parameters: [$ref: "#/components/parameters/pathName"]
    get:
      summary: One user's connections
      tags: [RabbitMQ]
      parameters: *listing
      responses:
        "200": { $ref: "#/components/responses/RabbitConnectionList" }
        default: { $ref: "#/components/responses/Error" }
    delete:
      summary: Closes a user's connections. Administrator, or that user
      tags: [RabbitMQ]
      responses:
        "204": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Error" }
  /api/connections/{name}:
    parameters: [$ref: "#/components/parameters/pathName"]
    get:
      summary: One connection
      tags: [RabbitMQ]
      responses:
        "200": { $ref: "#/components/responses/RabbitConnection" }
        default: { $ref: "#/components/responses/Error" }
    delete:
      summary: Closes a connection. Administrator, or its user
      tags: [RabbitMQ]
      responses:
        "204": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Error" }
  /api/consumers:
    get:
      summary: The consumers that the user may see
      tags: [RabbitMQ]
      parameters: *listing
      responses:
        "200": { $ref: "#/components/responses/RabbitConsumerList" }
        default: { $ref: "#/components/responses/Error" }
  /api/consumers/{vhost}:
    parameters: [$ref: "#/components/parameters/pathHost"]
    get:
      summary: The consumers of one host
      tags: [RabbitMQ]
      parameters: *listing
      responses:
        "200": { $ref: "#/components/responses/RabbitConsumerList" }
        default: { $ref: "#/components/responses/Error" }
  /api/queues:
    get:
      summary: The queues that the user may see
      tags: [RabbitMQ]
      parameters: *listing
      responses:
        "200": { $ref: "#/components/responses/RabbitQueueList" }
        default: { $ref: "#/components/responses/Error" }
  /api/queues/{vhost}:
    parameters: [$ref: "#/components/parameters/pathHost"]
    get:
      summary: The queues of one host
      tags: [RabbitMQ]
      parameters: *listing
      responses:
        "200": { $ref: "#/components/responses/RabbitQueueList" }
        default: { $ref: "#/components/responses/Error" }
  /api/queues/{vhost}/{name}:
    parameters: [$ref: "#/components/parameters/pathHost", $ref: "#/components/parameters/pathName"]
    get:
      summary: One queue, with its consumers
      tags: [RabbitMQ]
      responses:
        "200": { $ref: "#/components/responses/RabbitQueue" }
        default: { $ref: "#/components/responses/Error" }
    put:
      summary: Declares a queue
      tags: [RabbitMQ]
      requestBody:
        content:
          application/json: { schema: { $ref: "#/components/schemas/RabbitDeclaration" } }
      responses:
        "201": { $ref: "#/components/responses/Created" }
        "204": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Error" }
    delete:
      summary: Deletes a queue
      tags: [RabbitMQ]
      parameters: [$ref: "#/components/parameters/if-empty", $ref: "#/components/parameters/if-unused"]
      responses:
        "204": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Error" }
  /api/queues/{vhost}/{name}/contents:
    parameters: [$ref: "#/components/parameters/pathHost", $ref: "#/components/parameters/pathName"]
    delete:
      summary: Purges a queue
      tags: [RabbitMQ]
      responses:
        "204": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Error" }
  /api/queues/{vhost}/{name}/bindings:
    parameters: [$ref: "#/components/parameters/pathHost", $ref: "#/components/parameters/pathName"]
    get:
      summary: The bindings to a queue
      tags: [RabbitMQ]
      parameters: *listing
      responses:
        "200": { $ref: "#/components/responses/RabbitBindingList" }
        default: { $ref: "#/components/responses/Error" }
  /api/queues/{vhost}/{name}/get:
    parameters: [$ref: "#/components/parameters/pathHost", $ref: "#/components/parameters/pathName"]
    post:
      summary: Takes messages, and settles them as `ackmode` says
      tags: [RabbitMQ]
      requestBody:
        content:
          application/json: { schema: { $ref: "#/components/schemas/RabbitGet" } }
      responses:
        "200": { $ref: "#/components/responses/RabbitMessages" }
        default: { $ref: "#/components/responses/Error" }
  /api/exchanges:
    get:
      summary: The exchanges that the user may see
      tags: [RabbitMQ]
      parameters: *listing
      responses:
        "200": { $ref: "#/components/responses/RabbitExchangeList" }
        default: { $ref: "#/components/responses/Error" }
  /api/exchanges/{vhost}:
    parameters: [$ref: "#/components/parameters/pathHost"]
    get:
      summary: The exchanges of one host
      tags: [RabbitMQ]
      parameters: *listing
      responses:
        "200": { $ref: "#/components/responses/RabbitExchangeList" }
        default: { $ref: "#/components/responses/Error" }
  /api/exchanges/{vhost}/{name}:
    parameters: [$ref: "#/components/parameters/pathHost", $ref: "#/components/parameters/pathName"]
    get:
      summary: One exchange. The default one is `amq.default`
      tags: [RabbitMQ]
      responses:
        "200": { $ref: "#/components/responses/RabbitExchange" }
        default: { $ref: "#/components/responses/Error" }
    put:
      summary: Declares an exchange
      tags: [RabbitMQ]
      requestBody:
        content:
          application/json: { schema: { $ref: "#/components/schemas/RabbitDeclaration" } }
      responses:
        "201": { $ref: "#/components/responses/Created" }
        "204": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Error" }
    delete:
      summary: Deletes an exchange
      tags: [RabbitMQ]
      parameters: [$ref: "#/components/parameters/if-unused"]
      responses:
        "204": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Error" }
  /api/exchanges/{vhost}/{name}/bindings/source:
    parameters: [$ref: "#/components/parameters/pathHost", $ref: "#/components/parameters/pathName"]
    get:
      summary: The bindings from an exchange
      tags: [RabbitMQ]
      parameters: *listing
      responses:
        "200": { $ref: "#/components/responses/RabbitBindingList" }
        default: { $ref: "#/components/responses/Error" }
  /api/exchanges/{vhost}/{name}/bindings/destination:
    parameters: [$ref: "#/components/parameters/pathHost", $ref: "#/components/parameters/pathName"]
    get:
      summary: The bindings to an exchange
      tags: [RabbitMQ]
      parameters: *listing
      responses:
        "200": { $ref: "#/components/responses/RabbitBindingList" }
        default: { $ref: "#/components/responses/Error" }
  /api/exchanges/{vhost}/{name}/publish:
    parameters: [$ref: "#/components/parameters/pathHost", $ref: "#/components/parameters/pathName"]
    post:
      summary: Publishes a message
      tags: [RabbitMQ]
      requestBody:
        content:
          application/json: { schema: { $ref: "#/components/schemas/RabbitPublish" } }
      responses:
        "200": { $ref: "#/components/responses/RabbitRouted" }
        default: { $ref: "#/components/responses/Error" }
  /api/bindings:
    get:
      summary: The bindings that the user may see
      tags: [RabbitMQ]
      parameters: *listing
      responses:
        "200": { $ref: "#/components/responses/RabbitBindingList" }
        default: { $ref: "#/components/responses/Error" }
  /api/bindings/{vhost}:
    parameters: [$ref: "#/components/parameters/pathHost"]
    get:
      summary: The bindings of one host
      tags: [RabbitMQ]
      parameters: *listing
      responses:
        "200": { $ref: "#/components/responses/RabbitBindingList" }
        default: { $ref: "#/components/responses/Error" }
  /api/bindings/{vhost}/e/{source}/{kind}/{name}:
    parameters: [$ref: "#/components/parameters/pathHost", $ref: "#/components/parameters/pathSource", $ref: "#/components/parameters/pathKind", $ref: "#/components/parameters/pathName"]
    get:
      summary: The bindings between an exchange and a queue or an exchange
      tags: [RabbitMQ]
      parameters: *listing
      responses:
        "200": { $ref: "#/components/responses/RabbitBindingList" }
        default: { $ref: "#/components/responses/Error" }
    post:
      summary: Binds. `Location` ends in the properties key
      tags: [RabbitMQ]
      requestBody:
        content:
          application/json: { schema: { $ref: "#/components/schemas/RabbitBind" } }
      responses:
        "201": { $ref: "#/components/responses/Created" }
        default: { $ref: "#/components/responses/Error" }
  /api/bindings/{vhost}/e/{source}/{kind}/{name}/{key}:
    parameters: [$ref: "#/components/parameters/pathHost", $ref: "#/components/parameters/pathSource", $ref: "#/components/parameters/pathKind", $ref: "#/components/parameters/pathName", $ref: "#/components/parameters/pathKey"]
    get:
      summary: One binding, by its `properties_key`
      tags: [RabbitMQ]
      responses:
        "200": { $ref: "#/components/responses/RabbitBinding" }
        default: { $ref: "#/components/responses/Error" }
    delete:
      summary: Unbinds
      tags: [RabbitMQ]
      responses:
        "204": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Error" }
  /api/vhosts:
    get:
      summary: The hosts that the user may enter, or all for monitoring
      tags: [RabbitMQ]
      parameters: *listing
      responses:
        "200": { $ref: "#/components/responses/RabbitHostList" }
        default: { $ref: "#/components/responses/Error" }
  /api/vhosts/{vhost}:
    parameters: [$ref: "#/components/parameters/pathHost"]
    get:
      summary: One host. Monitoring
      tags: [RabbitMQ]
      responses:
        "200": { $ref: "#/components/responses/RabbitHost" }
        default: { $ref: "#/components/responses/Error" }
    put:
      summary: Creates or changes a host. Administrator
      tags: [RabbitMQ]
      requestBody:
        content:
          application/json: { schema: { $ref: "#/components/schemas/RabbitHost" } }
      responses:
        "201": { $ref: "#/components/responses/Created" }
        "204": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Error" }
    delete:
      summary: Deletes a host, with its data. Administrator
      tags: [RabbitMQ]
      responses:
        "204": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Error" }
  /api/vhosts/{vhost}/permissions:
    parameters: [$ref: "#/components/parameters/pathHost"]
    get:
      summary: The permissions in a host. Administrator
      tags: [RabbitMQ]
      parameters: *listing
      responses:
        "200": { $ref: "#/components/responses/RabbitPermissionsList" }
        default: { $ref: "#/components/responses/Error" }
  /api/vhosts/{vhost}/connections:
    parameters: [$ref: "#/components/parameters/pathHost"]
    get:
      summary: The connections to a host
      tags: [RabbitMQ]
      parameters: *listing
      responses:
        "200": { $ref: "#/components/responses/RabbitConnectionList" }
        default: { $ref: "#/components/responses/Error" }
  /api/users:
    get:
      summary: All users. Administrator
      tags: [RabbitMQ]
      parameters: *listing
      responses:
        "200": { $ref: "#/components/responses/RabbitUserList" }
        default: { $ref: "#/components/responses/Error" }
  /api/users/without-permissions:
    get:
      summary: The users that may enter no host. Administrator
      tags: [RabbitMQ]
      parameters: *listing
      responses:
        "200": { $ref: "#/components/responses/RabbitUserList" }
        default: { $ref: "#/components/responses/Error" }
  /api/users/bulk-delete:
    post:
      summary: Deletes users. Administrator
      tags: [RabbitMQ]
      requestBody:
        content:
          application/json: { schema: { $ref: "#/components/schemas/RabbitUserNames" } }
      responses:
        "204": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Error" }
  /api/users/{name}:
    parameters: [$ref: "#/components/parameters/pathName"]
    get:
      summary: One user. Administrator
      tags: [RabbitMQ]
      responses:
        "200": { $ref: "#/components/responses/RabbitUser" }
        default: { $ref: "#/components/responses/Error" }
    put:
      summary: Creates a user, or changes the fields that are given. Administrator
      tags: [RabbitMQ]
      requestBody:
        content:
          application/json: { schema: { $ref: "#/components/schemas/RabbitUser" } }
      responses:
        "201": { $ref: "#/components/responses/Created" }
        "204": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Error" }
    delete:
      summary: Deletes a user, and closes its connections. Administrator
      tags: [RabbitMQ]
      responses:
        "204": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Error" }
  /api/users/{name}/permissions:
    parameters: [$ref: "#/components/parameters/pathName"]
    get:
      summary: A user's permissions. Administrator
      tags: [RabbitMQ]
      parameters: *listing
      responses:
        "200": { $ref: "#/components/responses/RabbitPermissionsList" }
        default: { $ref: "#/components/responses/Error" }
  /api/permissions:
    get:
      summary: All permissions. Administrator
      tags: [RabbitMQ]
      parameters: *listing
      responses:
        "200": { $ref: "#/components/responses/RabbitPermissionsList" }
        default: { $ref: "#/components/responses/Error" }
  /api/permissions/{vhost}/{name}:
    parameters: [$ref: "#/components/parameters/pathHost", $ref: "#/components/parameters/pathName"]
    get:
      summary: A user's permissions in a host. Administrator
      tags: [RabbitMQ]
      responses:
        "200": { $ref: "#/components/responses/RabbitPermissions" }
        default: { $ref: "#/components/responses/Error" }
    put:
      summary: Sets them. A change closes the user's connections there. Administrator
      tags: [RabbitMQ]
      requestBody:
        content:
          application/json: { schema: { $ref: "#/components/schemas/RabbitPermissions" } }
      responses:
        "201": { $ref: "#/components/responses/Created" }
        "204": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Error" }
    delete:
      summary: Takes them away. Administrator
      tags: [RabbitMQ]
      responses:
        "204": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Error" }
  /api/policies:
    get:
      summary: The policies of the user's hosts
      tags: [RabbitMQ]
      parameters: *listing
      responses:
        "200": { $ref: "#/components/responses/RabbitPolicyList" }
        default: { $ref: "#/components/responses/Error" }
  /api/policies/{vhost}:
    parameters: [$ref: "#/components/parameters/pathHost"]
    get:
      summary: The policies of one host
      tags: [RabbitMQ]
      parameters: *listing
      responses:
        "200": { $ref: "#/components/responses/RabbitPolicyList" }
        default: { $ref: "#/components/responses/Error" }
  /api/policies/{vhost}/{name}:
    parameters: [$ref: "#/components/parameters/pathHost", $ref: "#/components/parameters/pathName"]
    get:
      summary: One policy
      tags: [RabbitMQ]
      responses:
        "200": { $ref: "#/components/responses/RabbitPolicy" }
        default: { $ref: "#/components/responses/Error" }
    put:
      summary: Sets it, and answers once every queue has it. Policymaker
      tags: [RabbitMQ]
      requestBody:
        content:
          application/json: { schema: { $ref: "#/components/schemas/RabbitPolicy" } }
      responses:
        "201": { $ref: "#/components/responses/Created" }
        "204": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Error" }
    delete:
      summary: Deletes it, which brings back a configured one of its name. Policymaker
      tags: [RabbitMQ]
      responses:
        "204": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Error" }
  /api/operator-policies:
    get:
      summary: The operator policies of the user's hosts
      tags: [RabbitMQ]
      parameters: *listing
      responses:
        "200": { $ref: "#/components/responses/RabbitPolicyList" }
        default: { $ref: "#/components/responses/Error" }
  /api/operator-policies/{vhost}:
    parameters: [$ref: "#/components/parameters/pathHost"]
    get:
      summary: The operator policies of one host
      tags: [RabbitMQ]
      parameters: *listing
      responses:
        "200": { $ref: "#/components/responses/RabbitPolicyList" }
        default: { $ref: "#/components/responses/Error" }
  /api/operator-policies/{vhost}/{name}:
    parameters: [$ref: "#/components/parameters/pathHost", $ref: "#/components/parameters/pathName"]
    get:
      summary: One operator policy
      tags: [RabbitMQ]
      responses:
        "200": { $ref: "#/components/responses/RabbitPolicy" }
        default: { $ref: "#/components/responses/Error" }
    put:
      summary: Sets it, and answers once every queue has it. Administrator
      tags: [RabbitMQ]
      requestBody:
        content:
          application/json: { schema: { $ref: "#/components/schemas/RabbitPolicy" } }
      responses:
        "201": { $ref: "#/components/responses/Created" }
        "204": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Error" }
    delete:
      summary: Deletes it, which brings back a configured one of its name. Administrator
      tags: [RabbitMQ]
      responses:
        "204": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Error" }
  /api/definitions:
    get:
      summary: Exports all definitions. Administrator
      tags: [RabbitMQ]
      responses:
        "200": { $ref: "#/components/responses/RabbitDefinitions" }
        default: { $ref: "#/components/responses/Error" }
    post:
      summary: Imports all definitions. Administrator
      tags: [RabbitMQ]
      requestBody:
        content:
          application/json: { schema: { $ref: "#/components/schemas/RabbitDefinitions" } }
          multipart/form-data: { schema: { type: object, required: [file], properties: { file: { $ref: "#/components/schemas/RabbitDefinitions" } } } }
      responses:
        "204": { $ref: "#/components/responses/Imported" }
        default: { $ref: "#/components/responses/Error" }
  /api/definitions/{vhost}:
    parameters: [$ref: "#/components/parameters/pathHost"]
    get:
      summary: Exports one host's definitions. Administrator
      tags: [RabbitMQ]
      responses:
        "200": { $ref: "#/components/responses/RabbitDefinitions" }
        default: { $ref: "#/components/responses/Error" }
    post:
      summary: Imports one host's definitions. Administrator
      tags: [RabbitMQ]
      requestBody:
        content:
          application/json: { schema: { $ref: "#/components/schemas/RabbitDefinitions" } }
          multipart/form-data: { schema: { type: object, required: [file], properties: { file: { $ref: "#/components/schemas/RabbitDefinitions" } } } }
      responses:
        "204": { $ref: "#/components/responses/Imported" }
        default: { $ref: "#/components/responses/Error" }
components:
  securitySchemes:
    basic:
      type: http
      scheme: basic
      description: |
        A user of the broker. None is needed while none is defined. A request that has the header
        `X-Requested-With` gets a 401 without a challenge, so that a browser shows no dialog.
  parameters:
    vhost: { name: vhost, in: query, description: "By default the user's own, else `/`", schema: { type: string } }
    queue: { name: queue, in: path, required: true, description: Percent-encoded, schema: { type: string } }
    group:
      name: group
      in: query
      description: Whose view of the queue. By default the work group's, or without one all that is retained
      schema: { type: string }
    ref: { name: ref, in: query, description: Only these. Repeatable, schema: { type: array, items: { $ref: "#/components/schemas/Ref" } } }
    id: { name: id, in: query, description: "Only these message ids, or `meta.id` of envelopes. Repeatable", schema: { type: array, items: { type: string } } }
    search: { name: search, in: query, description: "Text to find, in any case, in the body, the headers or the properties", schema: { type: string } }
    filter: { name: filter, in: query, description: "An expression on headers, such as `region == \"eu\"`", schema: { type: string } }
    selector: { name: selector, in: query, description: "A SQL selector, such as `region = 'eu'`", schema: { type: string } }
    reason: { name: reason, in: query, description: Only dead letters with this reason, schema: { type: string } }
    from: { name: from, in: query, description: Only dead letters of this queue, schema: { type: string } }
    cursor: { name: cursor, in: query, description: "`next` of the last answer", schema: { type: string } }
    time_limit_ms:
      name: time_limit_ms
      in: query
      description: Answers after about this long, with `next` to go on from. Without it, the work is finished first
      schema: { type: integer, minimum: 1 }
    pathHost: { name: vhost, in: path, required: true, description: "Percent-encoded, so `/` is `%2F`", schema: { type: string } }
    pathName: { name: name, in: path, required: true, description: Percent-encoded, schema: { type: string } }
    pathSource: { name: source, in: path, required: true, description: An exchange, schema: { type: string } }
    pathKind: { name: kind, in: path, required: true, description: Whether it leads to a queue or an exchange, schema: { enum: [q, e] } }
    pathKey: { name: key, in: path, required: true, schema: { type: string } }
    columns: { name: columns, in: query, description: "Only these fields, such as `name,message_stats.publish`", schema: { type: string } }
    name: { name: name, in: query, description: "Only names that hold this, in any case", schema: { type: string } }
    use_regex: { name: use_regex, in: query, description: "`name` is a regular expression", schema: { type: boolean } }
    sort: { name: sort, in: query, description: A field to sort by, schema: { type: string } }
    sort_reverse: { name: sort_reverse, in: query, schema: { type: boolean } }
    page: { name: page, in: query, description: The answer is then a page and not a list, schema: { type: integer, minimum: 1 } }
    page_size: { name: page_size, in: query, schema: { type: integer, minimum: 1, maximum: 500, default: 100 } }
    if-empty: { name: if-empty, in: query, schema: { type: boolean } }
    if-unused: { name: if-unused, in: query, schema: { type: boolean } }
  responses:
    Error:
      description: 400 bad request, 401 no login, 403 no right or another origin, 404, 405, 409 conflict, 507 disk full
      content:
        application/json:
          schema:
            type: object
            required: [error, reason]
            properties:
              error: { type: string, description: A word for programs }
              reason: { type: string, description: A sentence for people }
    Health:
      description: The state
      content:
        application/json:
          schema:
            type: object
            required: [status]
            properties:
              status: { enum: [ok, failed] }
              reason: { type: string }
              broker: { type: string, description: "In a cluster: this broker's name" }
              owns: { type: integer, description: "In a cluster: how many virtual hosts it owns" }
              owner: { type: [string, "null"], description: "In a cluster, with `vhost`: that host's owner" }
    Created: { description: Created }
    Done: { description: Done }
    Imported:
      description: Done
      headers:
        X-Koine-Omissions: { description: How many things were not honoured. The log names each, schema: { type: integer } }
    RabbitBinding:
      description: The answer
      content: { application/json: { schema: { $ref: "#/components/schemas/RabbitBinding" } } }
    RabbitBindingList:
      description: A list, or a page of it
      content:
        application/json:
          schema:
            oneOf:
              - { type: array, items: { $ref: "#/components/schemas/RabbitBinding" } }
              - { $ref: "#/components/schemas/RabbitPage", properties: { items: { items: { $ref: "#/components/schemas/RabbitBinding" } } } }
    RabbitConnection:
      description: The answer
      content: { application/json: { schema: { $ref: "#/components/schemas/RabbitConnection" } } }
    RabbitConnectionList:
      description: A list, or a page of it
      content:
        application/json:
          schema:
            oneOf:
              - { type: array, items: { $ref: "#/components/schemas/RabbitConnection" } }
              - { $ref: "#/components/schemas/RabbitPage", properties: { items: { items: { $ref: "#/components/schemas/RabbitConnection" } } } }
    RabbitConsumerList:
      description: A list, or a page of it
      content:
        application/json:
          schema:
            oneOf:
              - { type: array, items: { $ref: "#/components/schemas/RabbitConsumer" } }
              - { $ref: "#/components/schemas/RabbitPage", properties: { items: { items: { $ref: "#/components/schemas/RabbitConsumer" } } } }
    RabbitDefinitions:
      description: The answer
      content: { application/json: { schema: { $ref: "#/components/schemas/RabbitDefinitions" } } }
    RabbitExchange:
      description: The answer
      content: { application/json: { schema: { $ref: "#/components/schemas/RabbitExchange" } } }
    RabbitExchangeList:
      description: A list, or a page of it
      content:
        application/json:
          schema:
            oneOf:
              - { type: array, items: { $ref: "#/components/schemas/RabbitExchange" } }
              - { $ref: "#/components/schemas/RabbitPage", properties: { items: { items: { $ref: "#/components/schemas/RabbitExchange" } } } }
    RabbitHost:
      description: The answer
      content: { application/json: { schema: { $ref: "#/components/schemas/RabbitHost" } } }
    RabbitHostList:
      description: A list, or a page of it
      content:
        application/json:
          schema:
            oneOf:
              - { type: array, items: { $ref: "#/components/schemas/RabbitHost" } }
              - { $ref: "#/components/schemas/RabbitPage", properties: { items: { items: { $ref: "#/components/schemas/RabbitHost" } } } }
    RabbitMessages:
      description: The answer
      content: { application/json: { schema: { $ref: "#/components/schemas/RabbitMessages" } } }
    RabbitNamed:
      description: The answer
      content: { application/json: { schema: { $ref: "#/components/schemas/RabbitNamed" } } }
    RabbitNamedList:
      description: A list, or a page of it
      content:
        application/json:
          schema:
            oneOf:
              - { type: array, items: { $ref: "#/components/schemas/RabbitNamed" } }
              - { $ref: "#/components/schemas/RabbitPage", properties: { items: { items: { $ref: "#/components/schemas/RabbitNamed" } } } }
    RabbitOverview:
      description: The answer
      content: { application/json: { schema: { $ref: "#/components/schemas/RabbitOverview" } } }
    RabbitPermissions:
      description: The answer
      content: { application/json: { schema: { $ref: "#/components/schemas/RabbitPermissions" } } }
    RabbitPermissionsList:
      description: A list, or a page of it
      content:
        application/json:
          schema:
            oneOf:
              - { type: array, items: { $ref: "#/components/schemas/RabbitPermissions" } }
              - { $ref: "#/components/schemas/RabbitPage", properties: { items: { items: { $ref: "#/components/schemas/RabbitPermissions" } } } }
    RabbitPolicy:
      description: The answer
      content: { application/json: { schema: { $ref: "#/components/schemas/RabbitPolicy" } } }
    RabbitPolicyList:
      description: A list, or a page of it
      content:
        application/json:
          schema:
            oneOf:
              - { type: array, items: { $ref: "#/components/schemas/RabbitPolicy" } }
              - { $ref: "#/components/schemas/RabbitPage", properties: { items: { items: { $ref: "#/components/schemas/RabbitPolicy" } } } }
    RabbitQueue:
      description: The answer
      content: { application/json: { schema: { $ref: "#/components/schemas/RabbitQueue" } } }
    RabbitQueueList:
      description: A list, or a page of it
      content:
        application/json:
          schema:
            oneOf:
              - { type: array, items: { $ref: "#/components/schemas/RabbitQueue" } }
              - { $ref: "#/components/schemas/RabbitPage", properties: { items: { items: { $ref: "#/components/schemas/RabbitQueue" } } } }
    RabbitRouted:
      description: The answer
      content: { application/json: { schema: { $ref: "#/components/schemas/RabbitRouted" } } }
    RabbitUser:
      description: The answer
      content: { application/json: { schema: { $ref: "#/components/schemas/RabbitUser" } } }
    RabbitUserList:
      description: A list, or a page of it
      content:
        application/json:
          schema:
            oneOf:
              - { type: array, items: { $ref: "#/components/schemas/RabbitUser" } }
              - { $ref: "#/components/schemas/RabbitPage", properties: { items: { items: { $ref: "#/components/schemas/RabbitUser" } } } }
  schemas:
    Ref:
      type: string
      description: "A message's place in its queue: `17` is an offset, `2:17` one in partition 2, and `d17` a delayed message"
      pattern: "^(d|[0-9]+:)?[0-9]+$"
    Progress:
      type: object
      required: [next, scanned, total]
      properties:
        next: { type: [string, "null"], description: Null at the end }
        scanned: { type: integer, description: The messages that this call looked at }
        total: { type: integer, description: About how many there are to look at in all }
    Counts:
      type: object
      required: [published, delivered, redelivered, settled, failed, dead_lettered, dropped, refused, duplicates, invalid, redriven]
      additionalProperties: { type: integer }
    Rates:
      type: object
      required: [published, delivered, settled]
      additionalProperties: { type: number }
    Depth:
      type: object
      required: [ready, in_flight, backing_off, deferred, consumers]
      properties:
        ready: { type: integer }
        in_flight: { type: integer }
        backing_off: { type: integer }
        deferred: { type: integer }
        consumers: { type: integer }
    Overview:
      type: object
      required: [version, started_at, now, user, is_open, vhost, vhosts, listeners, queues, exchanges, connections, delayed, is_disk_full, is_clustered, counts, rates]
      allOf: [$ref: "#/components/schemas/Depth"]
      properties:
        version: { type: string }
        started_at: { type: integer }
        now: { type: integer }
        user: { type: [string, "null"] }
        is_open: { type: boolean, description: No user is defined }
        vhost: { type: string }
        vhosts: { type: array, items: { type: string }, description: Those that the user may enter }
        listeners:
          type: array
          items:
            type: object
            required: [name, port, url]
            properties:
              name: { type: string }
              port: { type: integer }
              url: { type: string, description: With the address that it is bound to }
        queues: { type: integer }
        exchanges: { type: integer }
        connections: { type: object, description: By door, additionalProperties: { type: integer } }
        delayed: { type: integer }
        is_disk_full: { type: boolean }
        is_clustered: { type: boolean }
        counts: { $ref: "#/components/schemas/Counts" }
        rates: { $ref: "#/components/schemas/Rates" }
    Cluster:
      type: object
      required: [is_clustered, broker, has_lease, has_standby, brokers, hosts]
      properties:
        is_clustered: { type: boolean, description: False for a broker whose journal is in files }
        broker: { type: [string, "null"], description: This broker's name }
        has_lease: { type: boolean, description: Without one it serves no client }
        has_standby: { type: boolean, description: PostgreSQL's commits wait for a synchronous standby }
        brokers:
          type: array
          description: Those that have a lease
          items:
            type: object
            required: [name, address, is_taking]
            properties:
              name: { type: string }
              address: { type: string, description: Where the others reach it }
              is_taking: { type: boolean, description: "It may be given hosts: it is neither starting nor stopping" }
        hosts:
          type: array
          description: Those that the user may enter
          items:
            type: object
            required: [name, owner, epoch, is_here, lag_bytes]
            properties:
              name: { type: string }
              owner: { type: [string, "null"], description: A broker's name }
              epoch: { type: integer, description: Rises each time that the host is claimed }
              is_here: { type: boolean, description: This broker serves it }
              lag_bytes: { type: integer, description: The part of its journal that this broker has yet to read }
    Flow:
      type: object
      required: [edges, queues, omitted_queues]
      properties:
        edges:
          type: array
          items:
            type: object
            required: [from, to, count]
            properties:
              from: { $ref: "#/components/schemas/Node" }
              to: { $ref: "#/components/schemas/Node" }
              count: { type: [integer, "null"], description: Messages so far. Null for a binding or a dead-letter rule }
              label: { type: string, description: A binding's keys }
              consumers: { type: integer, description: On an edge to consumers }
              is_for_dead_letters: { type: boolean }
        queues: { type: array, items: { $ref: "#/components/schemas/Queue" } }
        omitted_queues: { type: integer }
    Node:
      type: object
      required: [kind, name]
      properties:
        kind: { enum: [door, exchange, queue, consumers] }
        name: { type: string, description: Consumers are named by their door }
    Queue:
      type: object
      description: Its depth is that of the work group or, if that is not in use, of the group that is furthest behind
      required: [name, url_name, kind, durable, status, partitions, group_count, delayed, takes_dead_letters, policy, counts, rates]
      allOf: [$ref: "#/components/schemas/Depth"]
      properties:
        name: { type: string }
        url_name: { type: string, description: "The name for a path, whatever bytes it has" }
        kind: { enum: [queue, topic, stream, list] }
        durable: { type: boolean }
        status:
          enum: [empty, flowing, waiting, stalled]
          description: "`waiting`: all its messages are delayed, backing off, deferred or dying. `stalled`: nothing has left for 10 s, or nobody consumes"
        partitions: { type: integer }
        group_count: { type: integer }
        delayed: { type: integer, description: Those that were sent straight to it }
        takes_dead_letters: { type: boolean }
        policy: { type: [string, "null"] }
        counts: { $ref: "#/components/schemas/Counts" }
        rates: { $ref: "#/components/schemas/Rates" }
    QueueDetail:
      allOf: [$ref: "#/components/schemas/Queue"]
      required: [rules, groups, bindings]
      properties:
        rules:
          type: object
          description: What holds, whether declared or by a policy, under a policy's names. Times are milliseconds
          additionalProperties: { type: [string, number, boolean] }
        groups: { type: array, maxItems: 200, items: { $ref: "#/components/schemas/Group" } }
        bindings:
          type: array
          maxItems: 200
          items:
            type: object
            required: [exchange, key]
            properties: { exchange: { type: string }, key: { type: string } }
    Group:
      type: object
      required: [name, durable, filters, last_active_at, members]
      allOf: [$ref: "#/components/schemas/Depth"]
      properties:
        name: { type: string, description: Empty for the work group }
        durable: { type: boolean }
        filters: { type: array, items: { type: string } }
        last_active_at: { type: [integer, "null"], description: When a client last asked for or settled a message }
        members: { type: array, maxItems: 200, items: { $ref: "#/components/schemas/Consumer" } }
    Client:
      type: object
      required: [door, address, user, name]
      properties:
        door: { type: string }
        address: { type: string }
        user: { type: string }
        name: { type: string, description: What the client calls itself. May be empty }
    Consumer:
      type: object
      required: [name, client, state, priority, prefetch, unsettled, filter, delivered, since]
      properties:
        name: { type: string }
        client: { $ref: "#/components/schemas/Client" }
        state: { enum: [ready, full, no_credit, not_reading, resting, standby] }
        priority: { type: integer }
        prefetch: { type: [integer, "null"], description: Null for no limit of its own }
        unsettled: { type: integer }
        filter: { type: [string, "null"] }
        delivered: { type: integer }
        since: { type: integer }
    Finding:
      type: object
      required: [cause, severity, text, advice, group, consumer, count, since, until]
      properties:
        cause:
          enum: [disk_full, publishers_blocked, dropping, invalid_messages, dead_letters_blocked, no_consumer,
                 idle_group, prefetch_full, no_credit, not_reading, resting, no_filter_matches, strict_priority,
                 single_active, key_blocked, unsettled, backing_off, delayed, deferred, pulled, no_subscription, flowing, empty]
        severity: { enum: [stuck, waiting, fine] }
        text: { type: string, description: What is the case, in plain sentences }
        advice: { type: string, description: What to do. May be empty }
        group: { type: [string, "null"] }
        consumer: { oneOf: [{ $ref: "#/components/schemas/Consumer" }, { type: "null" }] }
        count: { type: integer, description: The messages that it concerns }
        since: { type: [integer, "null"] }
        until: { type: [integer, "null"] }
    Message:
      type: object
      required: [ref, state, id, trace_id, format, exchange, routing_key, stored_at, deliveries, failures, due_at, holder, ordering_key, dead_letter, properties, headers, body, body_encoding, body_size, is_cut]
      properties:
        ref: { $ref: "#/components/schemas/Ref" }
        state:
          enum: [ready, in_flight, backing_off, deferred, dying, delayed, retained]
          description: "`dying`: on its way to a dead-letter queue. `retained`: kept for other groups or later readers"
        id: { type: [string, "null"], description: "An envelope's `meta.id`, or else the message id" }
        trace_id: { type: [string, "null"] }
        format: { enum: [amqp, amqp10, stomp, bmq, redis, sqs, kafka, pulsar], description: How it came in }
        exchange: { type: string }
        routing_key: { type: string }
        stored_at: { type: integer }
        deliveries: { type: integer }
        failures: { type: integer }
        due_at: { type: [integer, "null"], description: When its delay or its backoff ends }
        holder: { oneOf: [{ $ref: "#/components/schemas/Client" }, { type: "null" }] }
        ordering_key: { type: [string, "null"] }
        dead_letter:
          type: [object, "null"]
          required: [reason, from, group, error, at]
          properties:
            reason: { type: string, description: "`rejected`, `expired`, `maxlen`, `delivery_limit`, `invalid`, or a BabelQueue worker's" }
            from: { type: string }
            group: { type: [string, "null"] }
            error: { type: [string, "null"] }
            at: { type: integer }
        properties: { type: object, description: "Those that it has, such as `content_type`" }
        headers: { type: object }
        body: { type: string }
        body_encoding: { enum: [text, base64] }
        body_size: { type: integer }
        is_cut: { type: boolean }
    Publish:
      type: object
      description: Give `queue`, which needs the right to write it, or `exchange`
      required: [body]
      additionalProperties: false
      properties:
        queue: { type: string, description: It is created if it is missing }
        exchange: { type: string }
        routing_key: { type: string }
        body: { type: string }
        body_encoding: { enum: [text, base64], default: text }
        headers: { type: object }
        message_id: { type: string, description: A new one by default }
        correlation_id: { type: string }
        content_type: { type: string }
        priority: { type: integer, minimum: 0, maximum: 255 }
        delay_ms: { type: integer, minimum: 0 }
        ttl_ms: { type: integer, minimum: 0 }
    Event:
      type: object
      required: [at, kind, text, queue, group, ref, id, client]
      properties:
        at: { type: integer }
        kind:
          enum: [published, delayed, arrived, duplicate, refused, delivered, fetched, released, failed, backing_off,
                 deferred, settled, dead_lettered, dropped, purged, deleted, redriven]
        text: { type: string, description: The event as a sentence }
        queue: { type: string }
        group: { type: [string, "null"] }
        ref: { oneOf: [{ $ref: "#/components/schemas/Ref" }, { type: "null" }] }
        id: { type: [string, "null"] }
        client: { oneOf: [{ $ref: "#/components/schemas/Client" }, { type: "null" }] }
    # A field of these may be missing, since `columns` can leave out any.
    RabbitPage:
      type: object
      required: [items, total_count, filtered_count, item_count, page, page_size, page_count]
      properties:
        items: { type: array }
        total_count: { type: integer }
        filtered_count: { type: integer }
        item_count: { type: integer }
        page: { type: integer }
        page_size: { type: integer }
        page_count: { type: integer }
    RabbitNamed:
      type: object
      properties:
        name: { type: string }
    RabbitOverview:
      type: object
      properties:
        product_name: { type: string }
        product_version: { type: string }
        rabbitmq_version: { type: string }
        cluster_name: { type: string }
        node: { type: string }
        listeners: { type: array }
        exchange_types: { type: array }
        object_totals: { type: object }
        queue_totals: { type: object }
        message_stats: { $ref: "#/components/schemas/RabbitStats" }
    RabbitStats:
      type: object
      properties:
        publish: { type: integer }
        publish_details: { $ref: "#/components/schemas/RabbitRate" }
        deliver_get: { type: integer }
        deliver_get_details: { $ref: "#/components/schemas/RabbitRate" }
        ack: { type: integer }
        ack_details: { $ref: "#/components/schemas/RabbitRate" }
        redeliver: { type: integer }
    RabbitRate:
      type: object
      required: [rate]
      properties:
        rate: { type: number }
    RabbitConnection:
      type: object
      properties:
        name: { type: string }
        vhost: { type: string }
        user: { type: string }
        protocol: { type: string, description: The door }
        peer_host: { type: string }
        peer_port: { type: integer }
        connected_at: { type: integer }
        user_provided_name: { type: string }
    RabbitConsumer:
      type: object
      properties:
        consumer_tag: { type: string }
        queue: { type: object }
        group: { type: string }
        channel_details: { type: object }
        ack_required: { type: boolean }
        exclusive: { type: boolean }
        prefetch_count: { type: integer }
        active: { type: boolean }
        activity_status: { enum: [up, single_active, waiting] }
    RabbitDeclaration:
      type: object
      properties:
        type: { type: string, default: direct, description: Of an exchange }
        durable: { type: boolean, default: false }
        auto_delete: { type: boolean }
        internal: { type: boolean, description: Of an exchange }
        arguments: { type: object }
    RabbitQueue:
      type: object
      properties:
        name: { type: string }
        vhost: { type: string }
        type: { enum: [classic, quorum, stream] }
        durable: { type: boolean }
        auto_delete: { type: boolean }
        exclusive: { type: boolean }
        arguments: { type: object }
        policy: { type: [string, "null"] }
        operator_policy: { type: [string, "null"] }
        effective_policy_definition: { type: object }
        consumers: { type: integer }
        messages: { type: integer }
        messages_ready: { type: integer }
        messages_unacknowledged: { type: integer }
        message_stats: { $ref: "#/components/schemas/RabbitStats" }
        consumer_details: { type: array, maxItems: 200, items: { $ref: "#/components/schemas/RabbitConsumer" } }
    RabbitExchange:
      type: object
      properties:
        name: { type: string }
        vhost: { type: string }
        type: { type: string }
        durable: { type: boolean }
        auto_delete: { type: boolean }
        internal: { type: boolean }
        arguments: { type: object }
        policy: { type: string }
    RabbitBind:
      type: object
      properties:
        routing_key: { type: string }
        arguments: { type: object }
    RabbitBinding:
      type: object
      properties:
        vhost: { type: string }
        source: { type: string }
        destination: { type: string }
        destination_type: { enum: [queue, exchange] }
        routing_key: { type: string }
        arguments: { type: object }
        properties_key: { type: string }
    RabbitPublish:
      type: object
      required: [routing_key, payload, payload_encoding]
      properties:
        routing_key: { type: string }
        payload: { type: string }
        payload_encoding: { enum: [string, base64] }
        properties: { type: object, description: Those of AMQP 0-9-1 }
    RabbitRouted:
      type: object
      required: [routed]
      properties:
        routed: { type: boolean }
    RabbitGet:
      type: object
      required: [count, ackmode, encoding]
      properties:
        count: { type: integer, minimum: 0 }
        ackmode: { enum: [ack_requeue_true, ack_requeue_false, reject_requeue_true, reject_requeue_false] }
        encoding: { enum: [auto, base64] }
        truncate: { type: integer, description: The most bytes of a payload }
    RabbitMessage:
      type: object
      required: [payload, payload_encoding, payload_bytes, properties]
      properties:
        payload: { type: string }
        payload_encoding: { enum: [string, base64] }
        payload_bytes: { type: integer }
        properties: { type: object }
        exchange: { type: string }
        routing_key: { type: string }
        redelivered: { type: boolean }
        message_count: { type: integer, description: How many were ready behind it }
    RabbitHost:
      type: object
      properties:
        name: { type: string, readOnly: true }
        description: { type: string }
        tags: { type: [array, string], items: { type: string }, description: A request may give text with commas }
        default_queue_type: { enum: [classic, quorum, stream] }
        source: { enum: [configuration, api], readOnly: true }
    RabbitUser:
      type: object
      properties:
        name: { type: string, readOnly: true }
        password: { type: string, writeOnly: true }
        password_hash: { type: string, description: "Argon2id, one of RabbitMQ's, or empty" }
        hashing_algorithm: { type: string }
        tags: { type: [array, string], items: { type: string }, description: A request may give text with commas }
        full_rights: { type: boolean }
        default_host: { type: string }
        source: { enum: [configuration, api], readOnly: true }
    RabbitUserNames:
      type: object
      required: [users]
      properties:
        users: { type: array, items: { type: string } }
    RabbitPermissions:
      type: object
      properties:
        user: { type: string, readOnly: true }
        vhost: { type: string, readOnly: true }
        configure: { type: string }
        write: { type: string }
        read: { type: string }
    RabbitPolicy:
      type: object
      properties:
        name: { type: string, readOnly: true }
        vhost: { type: string, readOnly: true }
        pattern: { type: string }
        apply-to: { enum: [all, exchanges, queues, classic_queues, quorum_queues, streams] }
        priority: { type: integer }
        definition: { type: object, description: "The rules of docs/configuration.md, with hyphens and times in milliseconds" }
        source: { enum: [configuration, api], readOnly: true }
    RabbitDefinitions:
      type: object
      properties:
        vhosts: { type: array, items: { $ref: "#/components/schemas/RabbitHost" } }
        users: { type: array, items: { $ref: "#/components/schemas/RabbitUser" } }
        permissions: { type: array, items: { $ref: "#/components/schemas/RabbitPermissions" } }
        policies: { type: array, items: { $ref: "#/components/schemas/RabbitPolicy" } }
        exchanges: { type: array, items: { $ref: "#/components/schemas/RabbitExchange" } }
        queues: { type: array, items: { $ref: "#/components/schemas/RabbitQueue" } }
        bindings: { type: array, items: { $ref: "#/components/schemas/RabbitBinding" } }
        parameters: { type: array, description: Operator policies }
    RabbitMessages: { type: array, items: { $ref: "#/components/schemas/RabbitMessage" } }
