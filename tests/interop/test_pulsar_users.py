"""Logins and rights at Pulsar's binary protocol, its admin API and its WebSocket API."""

import hmac
import json
import uuid
from base64 import b64encode, urlsafe_b64encode
from contextlib import closing

import pulsar
import pytest
import websocket
from pulsar import AuthenticationBasic, AuthenticationToken

from broker import Broker
from logins import amqp_login
from pulsar_clients import NAMESPACE, Topic, ask_http, take_one
from pulsar_socket import Command, Error
from pulsar_websocket import payloads

pytest_plugins = ["pulsar_fixtures"]

CONFIG = """
virtual_hosts = ["shop"]
log_level = "debug"

[users.app]
password = "app:secret"
access_keys = { APPKEY = "key secret" }
permissions."/" = { configure = "^own", write = "^(own|inbox)", read = "^(own|outbox)" }

[users.shop]
password = "shop secret"
default_host = "shop"
full_rights = true
"""
ADMIN, APP = "admin:admin secret", "app:app:secret"
YEAR_2100 = 4_102_444_800
LIST = f"/admin/v2/persistent/{NAMESPACE}"


def jwt(secret="key secret", algorithm="HS256", **claims):
    def part(text):
        return urlsafe_b64encode(text).rstrip(b"=")

    halves = [{"alg": algorithm}, {"sub": "APPKEY", **claims}]
    signed = b".".join(part(json.dumps(half).encode()) for half in halves)
    signature = b"" if secret is None else hmac.digest(secret.encode(), signed, "sha256")
    return (signed + b"." + part(signature)).decode()


GOOD_TOKENS = {
    "password": APP,
    "JWT": jwt(),
    "JWT in its time": jwt(nbf=1, exp=YEAR_2100),
    "JWT of --user": jwt("admin secret", sub="admin"),
}
BAD_TOKENS = {
    "wrong password": "app:app",
    "unknown user": "nobody:app:secret",
    "key as password": "APPKEY:key secret",
    "no colon": "app",
    "wrong secret": jwt("other"),
    "password as secret": jwt("app:secret", sub="app"),
    "unknown key": jwt("", sub="NOKEY"),
    "subject that is no text": jwt(sub=7),
    "expired": jwt(exp=1),
    "not yet valid": jwt(nbf=YEAR_2100),
    "unsigned": jwt(None, "none"),
    "no signature": jwt(None),
    "another algorithm": jwt(algorithm="RS256"),
    "not JSON": "a.b.c",
}


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def status_of(broker, token, method, path):
    return ask_http(broker, method, f"{LIST}/{path}", headers=bearer(token))[0]


def refusal_of(open_socket, *at, **query):
    with pytest.raises(websocket.WebSocketBadStatusException) as refusal:
        open_socket(*at, **query)
    return refusal.value.status_code


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    with closing(
        Broker(tmp_path_factory.mktemp("users"), "--user", ADMIN, config=CONFIG)
    ) as broker:
        broker.start()
        for name in ("inbox", "outbox"):
            assert status_of(broker, ADMIN, "PUT", name) == 204
        yield broker


@pytest.fixture
def topic_as(broker, connect_pulsar):
    """`topic_as(token, name)` returns a `Topic`; by default a new one that `app` may use."""

    def log_in(token, name=None, listener="pulsar"):
        name = name or f"own-{uuid.uuid4()}"
        login = AuthenticationToken(token) if isinstance(token, str) else token
        return Topic(broker, connect_pulsar(broker, listener, authentication=login), name)

    return log_in


@pytest.mark.parametrize("listener", ["pulsar", "pulsar_http"])
@pytest.mark.parametrize(
    "login",
    [*GOOD_TOKENS.values(), AuthenticationBasic("app", "app:secret")],
    ids=[*GOOD_TOKENS, "basic"],
)
def test_a_client_logs_in(topic_as, login, listener):
    topic = topic_as(login, listener=listener)
    topic.send([b"in"])
    assert take_one(topic.subscribe()).data() == b"in"


def is_refused(raw, fields):
    """pulsar-client hides this answer, and tries again until its time is up."""
    answer = raw.ask(Command.CONNECT, {1: "tests", 4: 21, **fields}, Command.ERROR)
    return answer[2] == Error.AUTHENTICATION and raw.until_closed() == []


@pytest.mark.parametrize(
    "fields",
    [{}, {5: "basic", 3: "app:wrong"}, {5: "athenz", 3: APP}],
    ids=["none", "wrong password", "unknown method"],
)
def test_a_bad_login_is_refused(broker, pulsar_socket, fields):
    assert is_refused(pulsar_socket(broker), fields)


@pytest.mark.parametrize("token", BAD_TOKENS.values(), ids=BAD_TOKENS.keys())
def test_a_bad_token_is_refused_everywhere(broker, pulsar_socket, json_socket, token):
    assert is_refused(pulsar_socket(broker), {5: "token", 3: token})
    assert ask_http(broker, "GET", LIST, headers=bearer(token))[0] == 401
    assert refusal_of(json_socket, Topic(broker, None, "own"), "producer", token=token) == 401


def test_a_request_sent_behind_a_bad_login_is_not_carried_out(broker, pulsar_socket):
    raw = pulsar_socket(broker)
    with broker.paused():
        raw.write(Command.CONNECT, {1: "tests", 3: "admin:wrong", 4: 21, 5: "token"})
        raw.write(Command.PRODUCER, {1: Topic(broker, None, "sneaked").url, 2: 1, 3: 1})
    assert raw.until_closed() == [Command.ERROR]
    assert status_of(broker, ADMIN, "GET", "sneaked/stats") == 404


def test_http_needs_a_login(broker, json_socket):
    for path in (LIST, f"{LIST}/inbox/stats", f"/lookup/v2/topic/persistent/{NAMESPACE}/inbox"):
        assert ask_http(broker, "GET", path)[0] == 401
        assert ask_http(broker, "GET", path, headers=bearer(ADMIN))[0] == 200
    basic = {"Authorization": f"Basic {b64encode(ADMIN.encode()).decode()}"}
    assert ask_http(broker, "GET", LIST, headers=basic)[0] == 200
    for role in ("producer", "consumer", "reader"):
        assert refusal_of(json_socket, Topic(broker, None, "own"), role) == 401


@pytest.mark.parametrize("token", [APP, jwt()], ids=["password", "JWT"])
def test_a_websocket_logs_in_by_its_query_or_by_a_header(topic_as, json_socket, token):
    topic = topic_as(APP)
    consumer = json_socket(topic, "consumer", token=token)
    json_socket(topic, "producer", bearer(token)).send(b"in")
    assert payloads(consumer.take(1)) == [b"in"]


@pytest.mark.parametrize("token", [APP, jwt()], ids=["password", "JWT"])
def test_producing_needs_write_and_consuming_needs_read(topic_as, token):
    inbox, outbox = topic_as(token, "inbox"), topic_as(token, "outbox")
    inbox.send([b"allowed"])
    outbox.subscribe().unsubscribe()
    outbox.reader().close()
    for refused in (outbox.producer, inbox.subscribe, inbox.reader):
        with pytest.raises(pulsar.AuthorizationError):
            refused()


def test_a_websocket_meets_the_same_checks(broker, json_socket):
    inbox, outbox = Topic(broker, None, "inbox"), Topic(broker, None, "outbox")
    json_socket(inbox, "producer", token=APP).send(b"allowed")
    for topic, role in [(outbox, "producer"), (inbox, "consumer"), (inbox, "reader")]:
        assert refusal_of(json_socket, topic, role, token=APP) in {401, 403}


def test_dead_letters_go_only_where_the_consumer_may_write(broker, json_socket):
    own, outbox = Topic(broker, None, "own-failing"), Topic(broker, None, "outbox")
    query = {"subscriptionType": "Shared", "maxRedeliverCount": 1, "deadLetterTopic": outbox.url}
    assert refusal_of(json_socket, own, "consumer", token=APP, **query) in {401, 403}


def test_making_a_topic_on_use_needs_configure(broker, topic_as):
    for name, use in [("inbox-new", Topic.producer), ("outbox-new", Topic.subscribe)]:
        with pytest.raises(pulsar.AuthorizationError):
            use(topic_as(APP, name))
        assert status_of(broker, ADMIN, "GET", f"{name}/stats") == 404


def test_the_admin_api_meets_the_same_checks(broker):
    assert status_of(broker, APP, "PUT", "own-made") == 204
    assert status_of(broker, APP, "DELETE", "own-made") == 204
    assert status_of(broker, ADMIN, "PUT", "inbox/subscription/kept") == 204
    for method, path in [
        ("PUT", "inbox-made"),
        ("DELETE", "outbox"),
        ("PUT", "inbox/subscription/s"),
        ("DELETE", "inbox/subscription/kept"),
    ]:
        assert status_of(broker, APP, method, path) in {401, 403}


def test_a_user_works_in_its_default_host(broker, topic_as):
    topic_as("shop:shop secret", "till").send([b"sale"])
    assert status_of(broker, ADMIN, "GET", "till/stats") == 404
    with amqp_login(broker, "shop", "shop secret", "shop") as connection:
        assert connection.channel().basic_get("till")[2] == b"sale"


def test_no_secret_is_logged(broker, topic_as, json_socket):
    topic = topic_as(jwt())
    topic.send([b"in"])
    json_socket(topic, "producer", token=jwt())
    for token in ("app:guessed", "guessed", jwt("other")):
        assert refusal_of(json_socket, topic, "producer", token=token) == 401
    assert "failed to log in as 'app'" in broker.log
    for secret in ("guessed", jwt().rpartition(".")[2], jwt("other").rpartition(".")[2]):
        assert secret not in broker.log


def test_with_no_user_defined_any_token_passes(pulsar_server, connect_pulsar):
    client = connect_pulsar(pulsar_server, authentication=AuthenticationToken(jwt("anything")))
    assert len(Topic(pulsar_server, client).send([b"in"])) == 1
