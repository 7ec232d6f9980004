"""The sections of BabelQueue's suite on Artemis and Service Bus, checked on the wire."""

import json

from azure.servicebus import ServiceBusClient
from proton import byte, float32, int32, short, ubyte, uint, ulong, ushort

from babelqueue_suite import MANIFEST, cases, fixture
from broker import PATIENCE_SECONDS, wait_until
from sdk_probe import envelope
from service_bus_config import KEY_NAME, connection_string

pytest_plugins = ["sdk_amqp10_fixtures"]

INTEGER_TYPES = [byte, ubyte, short, ushort, int32, uint, int, ulong]


@cases("artemis", "property_projection")
def test_artemis_projection(probe, artemis, case):
    body = fixture(case["envelope_file"])
    probe.open(artemis.url).send(artemis.queue, body)
    message = artemis.take()
    assert message.body == body.decode()
    assert message.annotations == {case["jms_type_annotation"]: case["jms_type"]}
    assert message.correlation_id == case["correlation_id"]
    assert message.creation_time * 1000 == json.loads(body)["meta"]["created_at"]
    assert message.properties == case["properties"]
    assert (message.durable, message.id, message.group_id) == (True, None, None)


@cases("asb", "property_projection")
def test_service_bus_projection(probe, bus, case):
    body = fixture(case["envelope_file"])
    probe.open(bus.url).send(bus.queue, body)
    text = connection_string(bus.broker, "admin").replace(KEY_NAME, "admin")
    with (
        ServiceBusClient.from_connection_string(text) as client,
        client.get_queue_receiver(bus.queue) as receiver,
    ):
        (message,) = receiver.receive_messages(max_wait_time=PATIENCE_SECONDS)
    assert (message.body_type.value, b"".join(message.body)) == ("data", body)
    assert {name: getattr(message, name) for name in case["message"]} == case["message"]
    # That SDK gives every string as bytes.
    assert {
        name.decode(): value.decode() if isinstance(value, bytes) else value
        for name, value in message.application_properties.items()
    } == case["application_properties"]


def attempts_seen(probe, stage, in_body, failure_count):
    stage.put(envelope(attempts=in_body).decode())
    stage.fail(failure_count)
    probe("work", url=stage.url, queue=stage.queue, deliveries=1)
    return probe.next_job()["attempts"]


@cases("artemis", "attempts_reconciliation")
def test_artemis_attempts(probe, artemis, case):
    seen = attempts_seen(probe, artemis, case["body_attempts"], case["delivery_count"])
    assert seen == case["expected_attempts"]


@cases("asb", "attempts_reconciliation")
def test_service_bus_attempts(probe, bus, case):
    # DeliveryCount is one more than the count on the wire, which cannot be negative.
    seen = attempts_seen(probe, bus, case["body_attempts"], max(case["delivery_count"] - 1, 0))
    assert seen == case["expected_attempts"]


def typed_forms(value):
    """The value in each AMQP type that can hold it."""
    types = {int: INTEGER_TYPES, float: [float32, float]}.get(type(value))
    return [kind(value) for kind in types] if types else [value]


def check_gate(probe, stage, section, case):
    gate = MANIFEST[section]["schema_version_gate"]
    forms = typed_forms(case.get("value"))
    for value in forms:
        properties = {} if case.get("absent") else {gate["property"]: value}
        stage.put(fixture(gate["fixture"]).decode(), properties=properties)
    probe("work", url=stage.url, queue=stage.queue, dead_letter=True, deliveries=len(forms))
    assert probe.done() == len(forms)
    is_decoded = {"decode": True, "reject": False}[case["expect"]]
    assert len(probe.rest("job")) == len(forms) * is_decoded
    assert stage.bodies(".dlq") == [fixture(gate["fixture"])] * len(forms) * (not is_decoded)


@cases("artemis", "schema_version_gate")
def test_artemis_gate(probe, artemis, case):
    check_gate(probe, artemis, "artemis", case)


@cases("asb", "schema_version_gate")
def test_service_bus_gate(probe, bus, case):
    check_gate(probe, bus, "asb", case)


def check_settlement(probe, stage, section, properties, case):
    outcome = case["expect"]["outcome"]
    bodies = [it["body"].encode() for it in MANIFEST[section]["incoming_bodies"]]
    # The worker pauses after each write that fails.
    bodies = bodies[:1] if outcome == "unsettled" else bodies
    stage.put(*bodies, inferred=True, properties=properties)
    probe(
        "work",
        url=stage.url_as("no-dead-letters:secret")
        if case.get("dlq_write") == "fails"
        else stage.url,
        queue=stage.queue,
        deliveries=len(bodies),
        dead_letter=case["dead_letter"] == "on",
        on_unknown_urn=case.get("on_unknown_urn", "fail"),
    )
    if outcome == "unsettled":
        wait_until(lambda: any("could not be settled" in it for it in probe.warnings))
        probe("stop")
    assert probe.done() == len(bodies)
    assert probe.rest("job") == []
    places = {"unsettled": "", "dlq_raw": ".dlq"}
    if stage.transport == "sb":
        places["native"] = "/$DeadLetterQueue"
    assert outcome in {*places, "ack"}
    found = {name: stage.bodies(suffix) for name, suffix in places.items()}
    assert found == {name: bodies if name == outcome else [] for name in places}


def attempts_property(name, case):
    return {name: case["bq_attempts"]} if "bq_attempts" in case else {}


@cases("version_gate_artemis")
def test_artemis_settlement(probe, artemis, case):
    properties = {"bq_schema_version": "2"} | attempts_property("bq_attempts", case)
    check_settlement(probe, artemis, "version_gate_artemis", properties, case)


@cases("version_gate_asb")
def test_service_bus_settlement(probe, bus, case):
    properties = {"bq-schema-version": int32(2)} | attempts_property("bq-attempts", case)
    check_settlement(probe, bus, "version_gate_asb", properties, case)
