"""The operators' API as a whole: who may call it, bad requests, metrics, logs and overviews."""

import base64
import json
import re
from contextlib import closing
from pathlib import Path

import pika
import pytest
import redis
from prometheus_client.parser import text_string_to_metric_families

from amqp_pika import Consumer, fill, get, numbered
from broker import wait_until
from door_clients import DOORS
from faulty_disk import fill_disk
from logins import amqp_login
from management import Management
from operator_api import DESCRIPTION, DESCRIPTION_FILE, HOUR_MS, Api, each, queue_path, refusal
from sdk_probe import envelope

pytest_plugins = ["operator_fixtures"]

# A queue's name starts with the rights that `app` has on it.
USERS = """
virtual_hosts = ["shop"]

[users.admin]
password = "admin"
full_rights = true

[users.app]
password = "pä:ss"
permissions."/" = { configure = "^c-", write = "^r?w-", read = "^rw?-" }

[users.clerk]
password = "clerk"
default_host = "shop"
permissions.shop = { configure = ".*", write = ".*", read = ".*" }
"""
HOSTILE_NAMES = [
    b'quote" backslash\\ brace} comma,',
    b"line\nbreak\r\x1b[31m\x00",
    b"<img src=x onerror=alert(1)>",
    b"a/b?c=%2F&d#e+f",
    b"not utf-8 \xff",
    b"not utf-8 \xfe",
    b"not utf-8 \\xff",
    "日本語 \u2028".encode(),
]
# Every request that names a queue and needs the right to read it.
READS = [
    ("GET", ("why",)),
    ("GET", ("messages",)),
    ("GET", ("dead-letters",)),
    ("POST", ("redrive",)),
    ("PUT", ("groups", "g")),
    ("DELETE", ("groups", "g")),
    ("DELETE", ("messages", "0")),
    ("POST", ("purge",)),
]


def described_routes():
    """The method and path of each, with the names of its query's parameters."""
    routes = {}
    for path, item in DESCRIPTION["paths"].items():
        if path.startswith("/api/") and not path.startswith("/api/v1/"):
            continue
        for method in item.keys() & {"get", "put", "post", "delete"}:
            parameters = [
                DESCRIPTION["components"]["parameters"][it["$ref"].rpartition("/")[2]]
                if "$ref" in it
                else it
                for it in item.get("parameters", []) + item[method].get("parameters", [])
            ]
            names = {it["name"] for it in parameters if it["in"] == "query"}
            routes[method.upper(), re.sub(r"\{\w+\}", "{}", path)] = names
    return routes


ROUTES = described_routes()
PUBLIC = {"/health", "/ready", "/api/v1/openapi.yaml"}
GUARDED = [(method, path.replace("{}", "0")) for method, path in ROUTES if path not in PUBLIC]


@pytest.fixture
def guarded(start_broker):
    """A broker with `USERS`, in which each kind of queue has a message with its name as the id."""
    broker = start_broker(config=USERS)
    for queue in ("r-q", "w-q", "rw-q", "c-q", "hidden-q"):
        Api(broker, "admin:admin").publish(queue, "secret", message_id=queue)
    return broker


def samples(api):
    families = text_string_to_metric_families(api.get("/metrics"))
    found = [it for family in families for it in family.samples]
    by_key = {
        (it.name, *(it.labels[label] for label in sorted(it.labels))): it.value for it in found
    }
    assert len(by_key) == len(found)
    return by_key


def test_the_routes_and_their_parameters_are_those_that_are_described(api):
    source = (Path(__file__).parents[2] / "src/admin/api/routes.cpp").read_text()
    served = {
        (method, path): set("".join(re.findall(r'"([^"]*)"', rest)).split())
        for method, path, rest in re.findall(r'Route\{"(\w+)", "([^"]+)",([^}]*)\}', source)
    }
    assert served | {("GET", "/api/v1/openapi.yaml"): set()} == ROUTES
    assert api.get("/api/v1/openapi.yaml") == DESCRIPTION_FILE.read_text()


def test_every_route_but_the_public_ones_needs_a_login(guarded):
    for path in PUBLIC:
        assert Api(guarded).ask("GET", path)[0].status == 200
    for login in (None, "admin:wrong", "nobody:admin", "admin"):
        for method, path in GUARDED:
            response, _ = Api(guarded, login).ask(method, path)
            assert response.status == 401, (login, path)
            assert response.getheader("WWW-Authenticate").startswith("Basic ")
    for headers in ({"Authorization": "Basic !!"}, {"Authorization": "Bearer admin"}):
        assert refusal(Api(guarded, headers=headers).queues).status == 401
    response, _ = Api(guarded, headers={"X-Requested-With": "x"}).ask("GET", "/api/v1/queues")
    assert (response.status, response.getheader("WWW-Authenticate")) == (401, None)


def test_a_user_sees_nothing_of_a_queue_that_it_has_no_right_on(guarded):
    with amqp_login(guarded, "admin", "admin") as connection:
        channel = connection.channel()
        channel.exchange_declare("hidden-x")
        channel.queue_bind("r-q", "hidden-x", "hidden-key")
        channel.basic_publish("hidden-x", "hidden-key", b"")
    api = Api(guarded, "app:pä:ss")
    assert list(api.queues()) == ["c-q", "r-q", "rw-q", "w-q"]
    overview = api.get("/api/v1/overview")
    assert overview.items() >= {"queues": 4, "ready": 5, "vhosts": ["/"], "user": "app"}.items()
    for path in ("/api/v1/flow", "/metrics", "/api/v1/queues", queue_path("r-q")):
        assert "hidden" not in json.dumps(api.get(path)), path
    assert {refusal(api.queue, it).status for it in ("hidden-q", "hidden-missing")} == {403}


def test_messages_need_the_right_to_read_and_publishing_the_right_to_write(guarded):
    api, admin = Api(guarded, "app:pä:ss"), Api(guarded, "admin:admin")
    for queue in ("w-q", "c-q", "hidden-q"):
        for method, parts in READS:
            assert refusal(api.call, method, queue_path(queue, *parts)).status == 403
        assert refusal(api.trace, queue=queue, ref=0).status == 403
        assert api.trace(queue) == []
        assert admin.bodies(queue) == ["secret"]
    assert each("kind", api.trace("r-q")) == ["published"]
    for method, parts in READS:
        api.call(method, queue_path("r-q", *parts))

    api.publish("w-q", "allowed")
    for queue in ("r-q", "c-q", "c-new", "w-new"):
        assert refusal(api.publish, queue, "refused").status == 403
    by_default_exchange = {"exchange": "", "routing_key": "w-q", "body": ""}
    assert refusal(api.call, "POST", "/api/v1/publish", by_default_exchange).status == 403
    assert admin.queues(search="new") == {}


def test_cancelling_at_an_exchange_needs_the_right_to_configure_it(guarded):
    with amqp_login(guarded, "admin", "admin") as connection:
        channel = connection.channel()
        channel.confirm_delivery()
        kind = {"x-delayed-type": "fanout"}
        channel.exchange_declare("hidden-later", "x-delayed-message", arguments=kind)
        channel.queue_bind("r-q", "hidden-later")
        later = pika.BasicProperties(headers={"x-delay": 3_600_000})
        channel.basic_publish("hidden-later", "", b"", later)
    api = Api(guarded, "app:pä:ss")
    [message] = api.messages("r-q", state="delayed")
    path = queue_path("r-q", "messages", message["ref"])
    assert refusal(api.call, "DELETE", path).status == 403
    Api(guarded, "admin:admin").call("DELETE", path)


@pytest.mark.parametrize(
    "fields",
    [{"message_id": "x" * 256}, {"content_type": "x" * 256}, {"headers": {"a": [0] * 5000}}],
)
def test_a_message_that_cannot_be_stored_as_it_is_given_is_refused(api, name, fields):
    assert refusal(api.publish, name, "body", **fields).status == 400


def test_a_redrive_needs_the_right_to_write_where_it_goes(guarded):
    api = Api(guarded, "app:pä:ss")
    for to in ("rw-missing", "hidden-q", "hidden-missing"):
        [skipped] = api.redrive("r-q", to=to)["skipped"]
        assert ("needs a right" in skipped["reason"]) == to.startswith("hidden")
    assert api.redrive("r-q", to="w-q")["moved"] == 1


def test_a_redrive_makes_no_list_that_its_user_may_not_write(guarded):
    block = {"reason": "failed", "original_queue": "c-list", "failed_at": 1, "attempts": 1}
    with closing(redis.Redis(*guarded.address("redis"), username="admin", password="admin")) as it:
        it.rpush("r-list", envelope(dead_letter=block))
    for dry_run in (True, False):
        assert Api(guarded, "app:pä:ss").redrive("r-list", dry_run=dry_run)["moved"] == 0
    assert "c-list" not in Api(guarded, "admin:admin").queues()


def test_virtual_hosts_are_apart_and_a_user_starts_in_its_own(guarded):
    clerk, admin = Api(guarded, "clerk:clerk"), Api(guarded, "admin:admin")
    clerk.publish("r-q", "shop's", message_id="sold")
    assert clerk.bodies("r-q") == admin.bodies("r-q", vhost="shop") == ["shop's"]
    assert (admin.bodies("r-q"), admin.trace("sold")) == (["secret"], [])
    assert refusal(clerk.queues, vhost="/").status == 403
    assert refusal(admin.queues, vhost="missing").status == 404
    assert {key[1] for key in samples(clerk) if key[0] == "koine_queues"} == {"shop"}
    assert {key[1] for key in samples(admin) if key[0] == "koine_queues"} == {"/", "shop"}


@pytest.mark.parametrize("login", [None, "admin:admin"])
def test_a_page_of_another_origin_cannot_call(start_broker, login):
    broker = start_broker(*(["--user", login] if login else []))
    own = "http://{}:{}".format(*broker.address("http"))
    for headers in (
        {"Origin": "https://evil.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Mode": "no-cors"},
    ):
        for method, path in [*GUARDED, ("OPTIONS", "/api/v1/publish")]:
            response, _ = Api(broker, login, headers).ask(method, path)
            assert response.status == 403, (headers, path)
            assert response.getheader("Access-Control-Allow-Origin") is None
    Api(broker, login, {"Origin": own, "Sec-Fetch-Site": "same-origin"}).publish("q", "")
    rebound = {"Host": "evil.example", "Sec-Fetch-Site": "same-origin"}
    assert Api(broker, login, rebound).ask("GET", "/api/v1/queues")[0].status == (
        200 if login else 403
    )


def test_an_unknown_path_method_or_parameter_is_refused(api, name):
    api.publish(name, "kept")
    assert refusal(api.get, "/api/v1/nothing").status == 404
    assert refusal(api.get, queue_path(name, "purge")).status == 405
    for method, path in GUARDED:
        if path != "/metrics":
            error = refusal(api.call, method, path.replace("0", name, 1), dryrun="true")
            assert (error.status, "'dryrun'" in error.reason) == (400, True)
    assert api.bodies(name) == ["kept"]


@pytest.mark.parametrize(
    "query",
    [
        {"limit": 0},
        {"limit": "-1"},
        {"limit": "9" * 30},
        {"ref": ""},
        {"ref": "-1"},
        {"ref": "1:"},
        {"ref": "d"},
        {"ref": "1024:0"},
        {"id": ""},
        {"cursor": "nonsense"},
        {"cursor": "0.0.0.0.0.0"},
        {"filter": "a =="},
        {"selector": "a IN"},
        {"filter": "a == 1", "selector": "a = 1"},
        {"search": b"\xff"},
        {"search": "x" * 1025},
        {"time_limit_ms": "soon"},
    ],
    ids=lambda it: str(it)[:40],
)
def test_a_bad_condition_is_refused_and_moves_nothing(api, name, query):
    api.publish(name, "kept")
    assert refusal(api.page, name, **query).status == 400
    assert refusal(api.redrive, name, to="elsewhere", **query).status == 400


@pytest.mark.parametrize("condition", ["filter", "selector", "search", "to"])
def test_an_empty_condition_does_not_redrive_everything(api, name, condition):
    api.publish(name, "kept")
    assert refusal(api.redrive, name, **{condition: ""}).status == 400


def test_a_cursor_that_is_made_up_finds_nothing_new(api, name):
    api.publish(name, "ready")
    api.publish(name, "delayed", delay_ms=HOUR_MS)
    far, late = "9" * 18, "9" * 15
    for cursor in (f"9999.{far}.{far}.{late}.{late}", f"0.{far}.1.0.0", f"1024.{far}.0.{late}.0"):
        assert set(each("body", api.page(name, cursor=cursor)["messages"])) <= {"delayed"}
        assert api.redrive(name, cursor=cursor)["moved"] == 0


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (b"", "body"),
        (b"{", "JSON"),
        (b"[]", "JSON object"),
        (b'{"queue": "q", "body": "\xff"}', "not valid JSON"),
        (b'{"queue": "q", "body": "", "headers": ' + b'{"a":' * 5000 + b"1" + b"}" * 5001, "body"),
        ({"queue": "q"}, "body"),
        ({"body": ""}, "either a queue or an exchange"),
        ({"queue": "q", "exchange": "x", "body": ""}, "either a queue or an exchange"),
        ({"queue": "q", "routing_key": "k", "body": ""}, "routing_key"),
        ({"queue": "", "body": ""}, "empty"),
        ({"queue": "q" * 256, "body": ""}, "255"),
        ({"exchange": "", "routing_key": "k" * 256, "body": ""}, "255"),
        *[
            ({"queue": "q", "body": "", field: value}, field)
            for field, value in [
                ("body", 1),
                ("delay", 1),
                ("delay_ms", -1),
                ("ttl_ms", "1"),
                ("priority", 256),
                ("headers", "text"),
                ("headers", {"h" * 256: 1}),
                ("headers", {"inner": {"h" * 256: 1}}),
                ("headers", {"long": "x" * 70_000}),
                ("body_encoding", "hex"),
            ]
        ],
        ({"queue": "q", "body": "*", "body_encoding": "base64"}, "not base64"),
    ],
    ids=lambda it: ascii(it)[-40:],
)
def test_a_malformed_message_is_refused_with_its_cause(api, body, words):
    error = refusal(api.call, "POST", "/api/v1/publish", body)
    assert (error.status, words in error.reason) == (400, True), error
    assert "q" not in api.queues()


def test_a_published_message_reaches_a_client_as_it_was_given(api, amqp, name):
    properties = {"message_id": "m", "correlation_id": "c", "content_type": "a/b", "priority": 7}
    headers = {"text": "é", "number": 2**40, "flag": True, "list": [1, "a"], "table": {"a": None}}
    body = {"body": base64.b64encode(b"\0\xff").decode(), "body_encoding": "base64"}
    message = (
        {"exchange": "amq.direct", "routing_key": name, "headers": headers} | body | properties
    )
    assert api.call("POST", "/api/v1/publish", message) == {"routed": False, "message_id": "m"}
    fill(amqp, name, [])
    amqp.queue_bind(name, "amq.direct")
    assert api.call("POST", "/api/v1/publish", b"\xef\xbb\xbf" + json.dumps(message).encode())[
        "routed"
    ]
    delivery = get(amqp, name, auto_ack=True)
    assert (delivery.body, delivery.properties.headers) == (b"\0\xff", headers)
    assert vars(delivery.properties).items() >= properties.items()
    missing = message | {"exchange": "missing"}
    assert refusal(api.call, "POST", "/api/v1/publish", missing).status == 404


def test_a_broker_with_a_full_disk_is_healthy_and_not_ready(start_broker, faults):
    broker = start_broker()
    api = Api(broker)
    assert api.get("/health") == api.get("/ready") == {"status": "ok"}
    api.publish("other", "")
    fill_disk(broker, faults, "q")
    response, answer = api.ask("GET", "/ready")
    assert (response.status, answer["reason"]) == (503, "The disk is full.")
    assert api.get("/health") == {"status": "ok"}
    assert api.get("/api/v1/overview")["is_disk_full"]
    assert samples(api)["koine_disk_full", "/"] == 1
    assert refusal(api.publish, "q", "x" * 2**20).status == 507
    assert each("reason", api.redrive("q", to="other")["skipped"]) == ["the disk is full"]
    (faults / "full").unlink()
    wait_until(lambda: api.ask("GET", "/ready")[0].status == 200, "the broker to be ready")
    api.publish("q", "there is room again")


def test_metrics_count_what_clients_did(broker, confirmed):
    api = Api(broker)
    fill(confirmed, "q", [])
    api.create_group("q", "audit")
    for body in numbered(5):
        confirmed.basic_publish("", "q", body)
    api.publish("q", "", delay_ms=HOUR_MS)
    confirmed.basic_ack(get(confirmed, "q").tag)
    confirmed.basic_nack(get(confirmed, "q").tag)
    get(confirmed, "q")
    found = samples(api)
    for kind, count in {"published": 5, "delivered": 3, "redelivered": 1, "settled": 1}.items():
        assert found[f"koine_messages_{kind}_total", "/"] == count
        assert found[f"koine_queue_messages_{kind}_total", "q", "/"] == count
    for state, count in {"ready": 3, "in_flight": 1, "delayed": 1, "backing_off": 0}.items():
        assert found["koine_messages", state, "/"] == count
        assert found["koine_queue_messages", "q", state, "/"] == count
    assert found["koine_group_backlog", "audit", "q", "/"] == 5
    assert found["koine_connections", "amqp", "/"] == 1


def test_hostile_names_stay_apart_and_stay_text(broker):
    api = Api(broker)
    with closing(redis.Redis(*broker.address("redis"))) as client:
        for count, queue in enumerate(HOSTILE_NAMES, 1):
            client.rpush(queue, *[queue] * count)
            api.create_group(queue, queue)

    listed = api.get("/api/v1/queues", sort="backlog")["queues"][::-1]
    assert each("name", listed) == [it.decode(errors="replace") for it in HOSTILE_NAMES]
    for count, queue in enumerate(listed, 1):
        path = f"/api/v1/queues/{queue['url_name']}"
        assert len(api.get(f"{path}/messages", group="")["messages"]) == count
        sentences = each("text", api.get(f"{path}/why")["findings"])
        sentences += each("text", api.trace(queue=HOSTILE_NAMES[count - 1], ref=0))
        assert not re.search(r"[\x00-\x1f]", "".join(sentences))
    published = {
        key[1]: count
        for key, count in samples(api).items()
        if key[0] == "koine_queue_messages_published_total"
    }
    assert sorted(published.values()) == list(range(1, len(HOSTILE_NAMES) + 1))
    assert published.keys() >= {'quote" backslash\\\\ brace} comma,', "not utf-8 \\xff"}
    assert len(api.get("/api/v1/flow")["queues"]) == len(HOSTILE_NAMES)


def test_every_line_of_a_json_log_parses(start_broker):
    broker = start_broker("--log-format", "json", "--user", "a:b", config='log_level = "debug"')
    for user in HOSTILE_NAMES:
        with (
            closing(
                redis.Redis(*broker.address("redis"), username=user, password="x", retry=None)
            ) as it,
            pytest.raises(redis.AuthenticationError),
        ):
            it.ping()
    broker.stop()
    lines = [
        json.loads(line) for line in (broker.directory / "broker.log").read_text().splitlines()
    ]
    assert {tuple(line) for line in lines} == {("time", "level", "message")}
    failures = [it["message"] for it in lines if "failed to log in" in it["message"]]
    assert len(failures) >= len(HOSTILE_NAMES)
    assert any('quote" backslash\\' in it for it in failures)
    assert not re.search(r"[\x00-\x1f]", "".join(failures))


def test_queues_are_searched_sorted_and_paged(api, amqp, name):
    for suffix, count in (("b", 3), ("c", 1), ("a", 2)):
        fill(amqp, f"{name}-{suffix}", numbered(count))

    def suffixes(**query):
        return "".join(it[-1] for it in api.queues(search=name.upper(), **query))

    assert (suffixes(), suffixes(sort="backlog"), suffixes(offset=1, limit=1)) == (
        "abc",
        "bac",
        "b",
    )
    assert (suffixes(offset=3), sorted(suffixes(sort="rate"))) == ("", list("abc"))
    assert api.get("/api/v1/queues", search=name, limit=1)["total"] == 3
    assert refusal(api.queues, sort="size").status == 400


def test_the_overview_and_the_flow_show_doors_exchanges_queues_and_consumers(broker, confirmed):
    api = Api(broker)
    confirmed.exchange_declare("events", "topic")
    fill(confirmed, "dead", [])
    rules = {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": "dead"}
    fill(confirmed, "orders", [], arguments=rules)
    confirmed.queue_bind("orders", "events", "order.*")
    for _ in range(2):
        confirmed.basic_publish("events", "order.new", b"")
    with closing(DOORS["Stomp"](broker)) as stomp:
        stomp.send(b"", {})
        Consumer(confirmed, "orders").take(3)
        overview = api.get("/api/v1/overview")

    expected = {"queues": 2, "in_flight": 3, "consumers": 1, "is_open": True, "vhost": "/"}
    assert overview.items() >= expected.items()
    assert overview["connections"] == {"amqp": 1, "stomp": 1}
    assert {it["name"]: it["port"] for it in overview["listeners"]} == broker.ports
    assert (overview["counts"]["published"], overview["rates"]["published"] > 0) == (3, True)
    edges = {
        tuple(" ".join(it.pop(end).values()) for end in ("from", "to")): it
        for it in api.get("/api/v1/flow")["edges"]
    }
    assert edges == {
        ("door amqp", "exchange events"): {"count": 2},
        ("exchange events", "queue orders"): {"count": None, "label": "order.*"},
        ("door stomp", "queue orders"): {"count": 1},
        ("queue orders", "consumers amqp"): {"count": 3, "consumers": 1},
        ("queue orders", "queue dead"): {"count": None, "is_for_dead_letters": True},
    }


def test_many_queues_are_all_counted_and_the_flow_has_the_busiest(broker):
    api = Api(broker)
    with closing(redis.Redis(*broker.address("redis"))) as client:
        pipeline = client.pipeline(transaction=False)
        for number in range(300):
            pipeline.rpush(f"q{number}", *["x"] * (9 if number == 200 else 1))
        pipeline.execute()
    flow = api.get("/api/v1/flow")
    assert (len(flow["queues"]), flow["omitted_queues"]) == (40, 260)
    assert "q200" in each("name", flow["queues"])
    assert len(api.queues(limit=1000)) == samples(api)["koine_queues", "/"] == 300
    assert api.get("/api/v1/overview")["ready"] == 308


def test_metrics_count_what_is_synced(broker):
    api = Api(broker)
    Management(broker).put("queues", "/", "q", durable=True)
    before = samples(api)
    api.publish("q", "x" * 50_000)
    after = samples(api)
    assert after["koine_commits_total", "/"] > before["koine_commits_total", "/"]
    size = after["koine_committed_bytes_total", "/"] - before["koine_committed_bytes_total", "/"]
    assert 50_000 < size < 51_000
    assert after["koine_damaged_total", "/"] == 0
