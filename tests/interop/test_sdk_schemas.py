"""Payload schemas and field encryption, with the published Python SDK as the judge."""

import base64
import json
import os

import pytest
from babelqueue import gdpr
from babelqueue.schema import validate_schema
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from sdk_probe import URN, SdkError, envelope, in_base64
from sdk_stores import KEY, PERSON, encrypting, write_registry

ORDER = {
    "type": "object",
    "required": ["order_id", "amount"],
    "properties": {
        "order_id": {"type": "integer", "minimum": 1},
        "amount": {"type": "number", "minimum": 0},
        "currency": {"enum": ["USD", "EUR", "TRY"]},
    },
    "additionalProperties": False,
}
SECRET = {"x-gdpr-sensitive": True}
CUSTOMER = {
    "type": "object",
    "properties": {
        "email": {"x-gdpr-sensitive": "email"},
        "card": SECRET,
        "note": {"x-gdpr-sensitive": False},
        "profile": {"type": "object", "properties": {"full_name": SECRET}},
        "phones": {"type": "array", "items": SECRET},
        "addresses": {"type": "array", "items": {"type": "object", "properties": {"line": SECRET}}},
    },
}
ALICE = {
    "email": "alice@example.com",
    "card": {"number": 4111111111111111, "code": [1, {"z": None, "a": 2.5}]},
    "note": "plain",
    "profile": {"full_name": "Ålice 🙂", "age": 30},
    "phones": ["", None, 7],
    "addresses": [{"line": "1 Main St", "city": "Oslo"}, {"city": "Rome"}, "unknown"],
}


class PythonCipher:
    def __init__(self, key=KEY):
        self.aes = AESGCM(key)

    def encrypt(self, plaintext):
        nonce = os.urandom(12)
        return in_base64(nonce + self.aes.encrypt(nonce, plaintext, None))

    def decrypt(self, ciphertext):
        sealed = base64.b64decode(ciphertext, validate=True)
        return self.aes.decrypt(sealed[:12], sealed[12:], None)


@pytest.fixture
def ask(probe, tmp_path):
    """`ask(op, schema, data)`, where `data` is JSON text or what becomes it."""

    def ask(op, schema, data, key=KEY, urn=URN):
        text = data if isinstance(data, str) else json.dumps(data)
        schemas = write_registry(tmp_path, schema)
        return probe(op, schemas=schemas, urn=urn, data=text, key=in_base64(key))

    return ask


def test_every_rule_gives_pythons_verdict(ask):
    values = [None, True, False, 0, 1, -1, 1.0, 2.5, 2**63, 2**63 + 1, 1e300, "", "1", "ğü", "abc"]
    values += [[], [1], [1.0], [1, "a"], {}, {"a": 1}, {"a": "x"}, {"a": 1, "b": 2}]
    types = ["object", "array", "string", "integer", "number", "boolean", "null", "float"]
    rules = [{"type": it} for it in [*types, ["string", "null"]]]
    rules += [{"const": it} for it in [None, False, 1, 1.0, "1", 2**63, [1], {"b": 2, "a": 1}]]
    rules += [{"enum": []}, {"enum": [1, "abc", None]}, {"enum": [2.5, 1], "const": 1}]
    rules += [{"type": "integer", "minimum": 1}, {"type": "number", "minimum": 0.5}, {"minimum": 1}]
    rules += [{"type": "string", "minLength": 3, "maxLength": 1}, {"required": ["a"]}]
    rules += [{"type": "array", "items": it} for it in [{"type": "number"}, [{"type": "null"}]]]
    rules += [{"type": "object", "required": ["a"], "properties": {"a": {"type": "integer"}}}]
    rules += [{"type": "object", "properties": {"a": {}}, "additionalProperties": False}]
    for rule in rules:
        schema = {"type": "object", "properties": {"v": {"type": "array", "items": rule}}}
        verdicts = [validate_schema(rule, it, f"v[{index}]") for index, it in enumerate(values)]
        assert ask("violations", schema, {"v": values}) == [it for it in verdicts if it], rule


def test_all_violations_come_in_one_order(ask):
    for data in ({"currency": "GBP", "amount": -1}, {"amount": -1, "currency": "GBP"}):
        assert ask("violations", ORDER, data) == [
            "order_id: missing_required",
            "amount: below_minimum",
            "currency: not_in_enum",
        ]
    assert ask("violations", ORDER, []) == ["<root>: not_an_object"]
    assert ask("violations", ORDER, [], urn="urn:other") == []
    assert len(ask("violations", ORDER, dict.fromkeys(range(500)))) == 100


def test_the_last_of_a_repeated_key_is_judged(ask):
    assert ask("violations", PERSON, '{"order_id":0,"order_id":1}') == []
    assert ask("violations", PERSON, r'{"order_id":1,"\u006frder_id":0}') == [
        "order_id: below_minimum"
    ]


@pytest.mark.parametrize("op", ["violations", "protect", "unprotect", "mask"])
def test_data_that_is_no_json_is_refused(ask, op):
    for data in [
        "",
        '{"email":',
        '{"card":1,}',
        "{} x",
        '{"card":' + "[" * 5000 + "]" * 5000 + "}",
    ]:
        with pytest.raises(SdkError, match="the data is refused"):
            ask(op, CUSTOMER, data)


def test_files_are_read_as_editors_save_them(probe, tmp_path):
    directory = tmp_path / "mes schémas"
    (directory / "v1").mkdir(parents=True)
    entry = {"urn": f"{URN} ", "schema": "v1/order.json", "owner": "shop", "status": "active"}
    for name, content in [("registry.json", {"schemas": [entry, entry]}), ("v1/order.json", ORDER)]:
        text = f"// Edited by hand.\n{json.dumps(content, indent=2)} /* The end. */\n"
        (directory / name).write_text(text, encoding="utf-8-sig", newline="\r\n")
    found = probe(
        "violations", schemas=str(directory / "registry.json"), urn=URN, data='{"amount":1}'
    )
    assert (found, probe.warnings) == (["order_id: missing_required"], [])


@pytest.mark.parametrize("name", ["registry.json", "order.json"])
def test_a_file_that_cannot_be_read_is_named(probe, tmp_path, name):
    for content, cause in [
        (None, "No such file"),
        (b"", "ends too early"),
        ('{"schemas": []}'.encode("utf-16"), "save the file as UTF-8"),
        ('{"title": "é"}'.encode("cp1252"), "not valid JSON"),
        (b'{\n  "schemas": [],\n}', ":3:1: this is not valid JSON; remove the comma"),
        (b'{"schemas": [], "schemas": []}', "schemas is given twice"),
        (b'{"items":' * 10_000, "nests too deeply"),
        (b" " * 5_000_000, "larger than 4 MiB"),
        (b"[]", "a registry is|a schema must be"),
    ]:
        registry = write_registry(tmp_path, ORDER)
        (tmp_path / name).unlink()
        if content is not None:
            (tmp_path / name).write_bytes(content)
        with pytest.raises(SdkError, match=f"{name}.*({cause})"):
            probe("producer", url="memory://", schemas=registry)


def test_a_registrys_entries_are_checked(probe, tmp_path):
    first = {"urn": URN, "schema": "order.json"}
    for second, cause in [
        ({"urn": URN, "schema": "other.json"}, f"gives '{URN}' a second schema"),
        ({"schema": "order.json"}, "needs a `urn`"),
        ({"urn": "urn:x", "schema": ORDER}, "needs the name of a file"),
    ]:
        (tmp_path / "registry.json").write_text(json.dumps({"schemas": [first, second]}))
        with pytest.raises(SdkError, match=rf"registry.json: schemas\[1\] {cause}"):
            probe("producer", url="memory://", schemas=str(tmp_path / "registry.json"))


def test_a_keyword_that_has_no_effect_is_warned_of(probe, ask):
    for schema, warning in [
        ({"type": "object", "required": "id"}, "required is ignored, because it is not a list"),
        ({"required": ["id"]}, 'required checks nothing without "type": "object"'),
        ({"type": "object", "properties": {"a": {"type": "int"}}}, "properties.a.type is ignored"),
        ({"definitions": {"email": SECRET}}, "definitions marks a field as sensitive"),
        (SECRET, "x-gdpr-sensitive encrypts nothing here"),
    ]:
        assert ask("violations", schema, {}) == []
        assert f"order.json: {warning}" in probe.warnings.pop()
    ask("violations", CUSTOMER, {})
    assert probe.warnings == []


@pytest.mark.parametrize("size", [16, 24, 32])
def test_each_sdk_decrypts_what_the_other_encrypted(ask, size):
    cipher, key = PythonCipher(KEY[:size]), KEY[:size]
    ours = json.loads(text := ask("protect", CUSTOMER, ALICE, key))
    assert not any(it in text for it in ["alice@", "4111111", "lice ", "Main St"])
    assert (
        cipher.decrypt(ours["card"]) == b'{"code":[1,{"a":2.5,"z":null}],"number":4111111111111111}'
    )
    assert ours["email"] != json.loads(ask("protect", CUSTOMER, ALICE, key))["email"]
    gdpr.unprotect(ours, CUSTOMER, cipher)
    assert ours == ALICE
    gdpr.protect(ours, CUSTOMER, cipher)
    assert json.loads(ask("unprotect", CUSTOMER, ours, key)) == ALICE


def test_every_number_keeps_its_digits(ask):
    rest = r', "n": 123456789012345678901234567890, "x":1.10E+2, "s":"a\/b"}'
    data = '{ "card": [0.10,99999999999999999999999]' + rest
    assert (protected := ask("protect", CUSTOMER, data)).endswith(f'"{rest}')
    assert ask("unprotect", CUSTOMER, protected) == data


def test_a_repeated_or_escaped_key_leaves_nothing_in_the_clear(ask):
    name = '"profile":{"full_name":"<secret>"}'
    data = rf'{{"email":"<secret>",{name},"\u0065mail":"<secret>",{name},"profile":null}}'
    assert "<secret>" not in (protected := ask("protect", CUSTOMER, data))
    assert ask("unprotect", CUSTOMER, protected) == data
    assert "secret" not in ask("mask", CUSTOMER, data)


def test_a_marked_object_is_encrypted_once(ask):
    schema = {"properties": {"profile": SECRET | {"properties": {"full_name": SECRET}}}}
    protected = json.loads(ask("protect", schema, ALICE))
    assert json.loads(PythonCipher().decrypt(protected["profile"])) == ALICE["profile"]
    assert json.loads(ask("unprotect", schema, protected)) == ALICE


def test_what_cannot_be_decrypted_is_named_and_not_shown(ask):
    for value, cause in [
        ("alice@example.com", "it is no ciphertext"),
        ("c2hvcnQ=", "it is no ciphertext"),
        (PythonCipher(KEY[::-1]).encrypt(b'"alice"'), "another key"),
        (PythonCipher().encrypt(b'"alice","admin":true'), "does not decrypt to JSON"),
    ]:
        with pytest.raises(SdkError, match=rf"addresses\[1\].line .*{cause}") as refusal:
            ask("unprotect", CUSTOMER, {"addresses": [{"line": 5}, {"line": value}]})
        assert "alice" not in str(refusal.value)


def test_a_key_of_another_size_is_refused(ask):
    with pytest.raises(SdkError, match="16, 24 or 32 bytes, not 64"):
        ask("protect", CUSTOMER, ALICE, KEY.hex().encode())


def test_a_mask_shows_one_character(ask):
    assert json.loads(ask("mask", CUSTOMER, ALICE)) == ALICE | {
        "email": "a***",
        "card": "***",
        "profile": {"full_name": "Å***", "age": 30},
        "phones": ["***"] * 3,
        "addresses": [{"line": "1***", "city": "Oslo"}, {"city": "Rome"}, "unknown"],
    }


def test_a_producer_refuses_data_that_breaks_its_schema(probe, tmp_path):
    publish = probe.producer("memory://", schemas=write_registry(tmp_path, ORDER))
    with pytest.raises(SdkError, match=r"amount: below_minimum; currency: not_in_enum$"):
        publish({"order_id": 1043, "amount": -5, "currency": "GBP"})
    assert probe.open("memory://").poll("default", wait_ms=0) is None


def test_a_worker_fails_data_that_breaks_its_schema(probe, tmp_path):
    probe.open("memory://").send("default", envelope({"order_id": 1}))
    options = {
        "schemas": write_registry(tmp_path, ORDER),
        "dead_letter": True,
        "max_attempts": 1,
        "deliveries": 1,
    }
    probe("work", url="memory://", **options)
    record = json.loads(probe.open("memory://").take("default.dlq")["body"])
    assert record["dead_letter"]["error"].endswith("amount: missing_required")
    assert probe.rest("job") == []


def test_only_the_handler_sees_a_field_in_the_clear(probe, tmp_path):
    options, data = encrypting(tmp_path), {"order_id": 1, "email": "alice@example.com"}
    probe.producer("memory://", **options)(data)
    bodies = []
    for _ in range(2):
        transport = probe.open("memory://")
        bodies.append(transport.receive("default")["body"])
        transport.close()
        failing = {"fail_below": 9, "max_attempts": 2, "dead_letter": True, "deliveries": 1}
        probe("work", url="memory://", **options, **failing)
        assert probe.next_job()["data"] == data
        probe.done()
    bodies.append(probe.open("memory://").take("default.dlq")["body"])
    assert [json.loads(it)["attempts"] for it in bodies] == [0, 1, 2]
    (email,) = {json.loads(it)["data"]["email"] for it in bodies}
    assert PythonCipher().decrypt(email) == b'"alice@example.com"'
    assert "alice@" not in str(bodies) + str(probe.warnings)
