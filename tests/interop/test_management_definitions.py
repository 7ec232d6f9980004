"""Exporting and importing definitions through the management API."""

import json

import pytest
import requests

from management import ALL, GUEST_HASH, Management, can_log_in, path
from operator_api import refusal

QUEUE = {"durable": True, "auto_delete": False}
BINDING = {"source": "x", "destination": "q", "destination_type": "queue", "routing_key": "k"}
POLICY = {"pattern": "^q", "apply-to": "queues", "priority": 1, "definition": {"max-length": 7}}
SHOP = {
    "vhosts": [{"name": "shop", "metadata": {"default_queue_type": "quorum", "tags": ["a"]}}],
    "users": [
        {"name": "boss", "password_hash": GUEST_HASH, "tags": "administrator"},
        {"name": "ann", "password": "wonder", "tags": []},
    ],
    "permissions": [{"user": user, "vhost": "shop"} | ALL for user in ("ann", "boss")],
    "policies": [{"name": "p", "vhost": "shop"} | POLICY],
    "parameters": [{"component": "operator_policy", "name": "o", "vhost": "shop", "value": POLICY}],
    "exchanges": [{"name": "x", "vhost": "shop", "type": "direct"}],
    "queues": [{"name": "q", "vhost": "shop"} | QUEUE],
    "bindings": [{"vhost": "shop"} | BINDING],
}


def load(client, definitions, *host):
    """Gives the number of omissions."""
    response, answer = client.ask("POST", path("definitions", *host), definitions)
    assert response.status == 204, answer
    return int(response.headers["X-Koine-Omissions"])


@pytest.fixture
def boss(broker):
    assert load(Management(broker), SHOP) == 0
    return Management(broker, "boss:guest")


def test_an_import_is_durable_and_its_export_makes_the_same_broker(boss, start_broker):
    boss.broker.kill()
    boss.broker.start()
    assert boss.send("k", "hello", "shop", "x")
    queue = boss.read("queues", "shop", "q")
    assert (queue["type"], queue["policy"], queue["operator_policy"]) == ("quorum", "p", "o")

    exported = boss.read("definitions")
    twin = start_broker()
    assert load(Management(twin), exported) == 0
    assert Management(twin, "boss:guest").read("definitions") == exported
    assert can_log_in(twin, "ann", "wonder", "shop")


def test_one_host_is_exported_and_imported_into_another(boss):
    exported = boss.read("definitions", "shop")
    assert "users" not in exported
    assert "vhost" not in exported["queues"][0]
    assert boss.status("POST", "definitions", "copy", body=exported) == 404
    boss.put("vhosts", "copy")
    assert load(boss, exported, "copy") == 0
    assert boss.read("definitions", "copy") == exported | {"original_vhost_name": "copy"}
    assert load(boss, {"users": [{"name": "extra"}]}, "copy") == 1
    assert boss.names("users") == ["ann", "boss"]


def test_a_file_may_be_loaded_at_the_start_and_posted_too(start_broker, tmp_path):
    file = tmp_path / "definitions.json"
    file.write_text(json.dumps(SHOP))
    broker = start_broker("--definitions", file)
    boss = Management(broker, "boss:guest")
    boss.remove("queues", "shop", "q")
    assert load(boss, SHOP) == 2
    assert "user 'ann': it is configured, and is kept as it is" in broker.log
    assert boss.names("queues") == ["q"]
    assert not (broker.data_dir / "host-").exists()


def test_a_wrong_file_changes_nothing(broker):
    anyone = Management(broker)
    for flaw, advice in (
        (
            {"queues": [{"name": "q", "durable": "maybe"}]},
            "queues[0].durable must be true or false",
        ),
        ({"users": SHOP["users"][1:]}, "The first user"),
    ):
        assert advice in refusal(anyone.call, "POST", path("definitions"), SHOP | flaw).reason
    assert anyone.status("POST", "definitions", body=b"{") == 400
    assert [it.name for it in broker.data_dir.iterdir()] == ["host-%2F"]


def test_a_file_is_uploaded_as_a_form(broker):
    url = "http://{}:{}/api/definitions".format(*broker.address("http"))
    saved = "\ufeff" + json.dumps({"queues": [{"name": "é"}]}, indent=1).replace("\n", "\r\n")
    with requests.Session() as session:
        session.trust_env = False
        assert session.post(url, files={"other": ("file", saved)}).status_code == 400
        uploaded = session.post(url, {"redirect": ""}, files={"file": ("d.json", saved)})
    assert uploaded.status_code == 204
    assert Management(broker).names("queues") == ["é"]


def test_what_no_declaration_makes_is_not_exported(broker, channel, redis):
    channel.queue_declare("plain")
    channel.queue_declare("mine", exclusive=True)
    channel.queue_bind("mine", "amq.direct")
    assert redis("RPUSH", "list", "x") == 1
    exported = Management(broker).read("definitions")
    assert [it["name"] for it in exported["queues"]] == ["plain"]
    assert exported["bindings"] == exported["exchanges"] == []


def test_long_lists_are_whole_and_in_order(broker):
    rabbit = Management(broker)
    names = [f"q{number:04}" for number in range(1500)]
    binding = BINDING | {"source": "amq.topic", "destination": "q0000"}
    load(
        rabbit,
        {
            "queues": [{"name": it} for it in reversed(names)],
            "bindings": [binding | {"routing_key": it} for it in names],
        },
    )
    rabbit.set_policy("all", "", max_length=1)
    assert rabbit.rules("q0000") == {"max-length": 1}
    assert rabbit.names("queues", columns="name") == names
    page = rabbit.read("queues", page=3, page_size=500, columns="name")
    assert [it["name"] for it in page["items"]] == names[1000:]
    bound = rabbit.read("exchanges", "/", "amq.topic", "bindings", "source", columns="routing_key")
    assert [it["routing_key"] for it in bound] == names
