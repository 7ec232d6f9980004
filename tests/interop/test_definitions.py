"""What `koine serve --definitions` makes of RabbitMQ's definitions.json."""

import base64
import hashlib
import json
from contextlib import closing

import pika
import pytest

from amqp_pika import bodies, drain, get, has_queue, ready_count, wait_for_ready
from broker import run_koine
from door_clients import Stomp
from logins import amqp_login

SECRET = "s3cr3t-word"


def rabbitmq_hash(algorithm):
    salt = b"salt"
    return base64.b64encode(salt + hashlib.new(algorithm, salt + SECRET.encode()).digest()).decode()


def rights(user, vhost="/", **patterns):
    return {"user": user, "vhost": vhost, "configure": ".*", "write": ".*", "read": ".*"} | patterns


def binding(source, destination, kind="queue", **more):
    return {"source": source, "destination": destination, "destination_type": kind} | more


def policy(pattern, keys, **more):
    return {"name": "p", "pattern": pattern, "definition": keys} | more


@pytest.fixture
def file(tmp_path):
    return tmp_path / "definitions.json"


@pytest.fixture
def start_with(start_broker, file):
    def start(definitions, *arguments, config=None):
        file.write_text(json.dumps(definitions))
        return start_broker("--definitions", file, *arguments, config=config)

    return start


def publish(channel, queue, count):
    for number in range(count):
        channel.basic_publish("", queue, b"%d" % number)


def test_an_export_gives_hosts_users_and_routes_at_every_start(start_with):
    shop = {"vhost": "shop"}
    arguments = {"x-queue-type": "quorum", "x-message-ttl": 600_000}
    broker = start_with(
        {
            "rabbit_version": "4.2.0",
            "vhosts": [{"name": "shop", "limits": [], "metadata": {"description": "", "tags": []}}],
            "users": [{"name": "ann", "password": SECRET, "tags": [], "limits": {}}],
            "permissions": [rights("ann", "shop")],
            "global_parameters": [{"name": "cluster_tags", "value": []}],
            "policies": [policy("", {"dead-letter-strategy": "at-least-once"}, **shop)],
            "exchanges": [
                {"name": "front", "type": "topic", "durable": True, **shop},
                {"name": "back", "type": "headers", "durable": False, "internal": True, **shop},
            ],
            "queues": [{"name": "orders", "durable": True, "arguments": arguments, **shop}],
            "bindings": [
                binding("front", "back", "exchange", routing_key="order.*", **shop),
                binding("back", "orders", arguments={"size": 2}, **shop),
            ],
        }
    )
    for count in (1, 2):
        with amqp_login(broker, "ann", SECRET, "shop") as connection:
            channel = connection.channel()
            for key, size in (("order.new", 2), ("order.new", 3), ("other", 2)):
                channel.basic_publish(
                    "front", key, b"", pika.BasicProperties(headers={"size": size})
                )
            declared = channel.queue_declare("orders", durable=True, arguments=arguments)
            assert declared.method.message_count == count
        broker.restart()
    assert "definitions:" not in broker.log


@pytest.mark.parametrize("algorithm", ["sha256", "sha512", "md5"])
def test_a_user_keeps_the_password_behind_the_hash(start_with, algorithm):
    user = {
        "name": "ann",
        "password_hash": rabbitmq_hash(algorithm),
        "hashing_algorithm": f"rabbit_password_hashing_{algorithm}",
    }
    broker = start_with({"users": [user], "permissions": [rights("ann")]})
    amqp_login(broker, "ann", SECRET).close()
    with pytest.raises(pika.exceptions.ProbableAuthenticationError):
        amqp_login(broker, "ann", "wrong")


def test_a_user_without_a_password_leaves_the_broker_closed(start_with):
    users = [{"name": "ann", "password_hash": ""}]
    broker = start_with({"users": users, "permissions": [rights("ann")]})
    assert "user 'ann': it has no password" in broker.log
    with pytest.raises(pika.exceptions.ProbableAuthenticationError):
        amqp_login(broker, "ann", "")


def test_a_pattern_that_cannot_be_compiled_denies(start_with):
    broker = start_with(
        {
            "users": [{"name": "ann", "password": SECRET}],
            "permissions": [rights("ann", configure="(?=q)")],
        }
    )
    assert "'configure' pattern, so that right is denied" in broker.log
    with amqp_login(broker, "ann", SECRET) as connection:
        channel = connection.channel()
        with pytest.raises(pika.exceptions.ChannelClosedByBroker, match="403"):
            channel.queue_declare("q")


def test_a_pattern_may_start_with_a_negative_look_ahead(start_with):
    broker = start_with(
        {
            "users": [{"name": "ann", "password": SECRET}],
            "permissions": [rights("ann", configure=r"^(?!(sys|ops)\.).*s$")],
        }
    )
    with amqp_login(broker, "ann", SECRET) as connection:
        connection.channel().queue_declare("my.sys.jobs")
        for name in ("sys.jobs", "ops.jobs", "job"):
            with pytest.raises(pika.exceptions.ChannelClosedByBroker, match="403"):
                connection.channel().queue_declare(name)


def test_a_declaration_without_a_type_takes_the_hosts_default(start_with):
    limited = {"x-delivery-limit": 3}
    broker = start_with(
        {
            "vhosts": [{"name": "/", "metadata": {"default_queue_type": "quorum"}}],
            "queues": [{"name": "defined", "arguments": limited}],
        }
    )
    with amqp_login(broker, "guest", "guest") as connection:
        channel = connection.channel()
        channel.queue_declare("defined", durable=True, arguments=limited)
        channel.queue_declare("new", durable=True)
        channel.queue_declare("new", durable=True, arguments={"x-queue-type": "quorum"})
        channel.queue_declare("mine", exclusive=True, arguments={"x-max-priority": 5})


def test_what_is_not_honoured_is_listed_without_secrets(start_with):
    uri = {"src-uri": f"amqp://ann:{SECRET}@localhost"}
    log = start_with(
        {
            "vhosts": [{"name": "/", "metadata": {"default_queue_type": "exotic"}}],
            "users": [
                {"name": "ann", "password_hash": SECRET, "tags": "administrator"},
                {"name": "bob", "password": SECRET, "limits": {"max-channels": 1}},
            ],
            "permissions": [rights("nobody")],
            "topic_permissions": [{"user": "ann", "exchange": "amq.topic"}],
            "parameters": [{"component": "shovel", "name": "mover", "value": uri}],
            "global_parameters": [{"name": "cluster_name", "value": SECRET}],
            "policies": [policy("", {"ha-mode": "all"}), policy("(?=a)", {}, name="ahead")],
            "exchanges": [{"name": "dice", "type": "x-random"}],
            "queues": [{"name": "q", "arguments": {"x-message-deduplication": True}}],
            "bindings": [binding("dice", "q")],
            "novelties": [SECRET],
        }
    ).log
    for item in (
        "vhost '/': default_queue_type 'exotic'",
        "user 'ann': its password_hash",
        "user 'bob': 'limits'",
        "permissions of user 'nobody'",
        "topic permissions of user 'ann'",
        "shovel parameter 'mover'",
        "global parameter 'cluster_name'",
        "policy 'p' in vhost '/': 'ha-mode'",
        "policy 'ahead' in vhost '/': it applies to nothing",
        "exchange 'dice' in vhost '/': type 'x-random'",
        "queue 'q' in vhost '/': 'x-message-deduplication'",
        "binding from 'dice' to 'q'",
        "section 'novelties'",
    ):
        assert f"definitions: {item}" in log
    assert SECRET not in log


def test_a_queue_that_a_door_has_made_will_do_for_a_plain_one(start_with, file):
    broker = start_with({})
    with closing(Stomp(broker, "q")) as stomp:
        stomp.send(b"kept", {})
    file.write_text(
        json.dumps({"queues": [{"name": "q", "arguments": {"x-queue-type": "quorum"}}]})
    )
    broker.restart()
    assert "it exists with another" not in broker.log


def test_an_object_that_exists_with_other_properties_is_kept(start_with, file):
    def definitions(length, kind):
        queue = {"name": "q", "arguments": {"x-max-length": length}}
        return {"queues": [queue], "exchanges": [{"name": "x", "type": kind}]}

    broker = start_with(definitions(1, "direct"))
    file.write_text(json.dumps(definitions(2, "topic")))
    broker.restart()

    assert "queue 'q' in vhost '/': it exists with another 'x-max-length'" in broker.log
    assert "exchange 'x' in vhost '/': it exists with another 'type'" in broker.log
    with amqp_login(broker) as connection:
        connection.channel().queue_declare("q", durable=True, arguments={"x-max-length": 1})


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("", ":1:1: the JSON ends too early"),
        (f'{{"users": [\n  {{"password": "{SECRET}\n', ":2:28: this is not valid JSON"),
        ("{}".encode("utf-16"), ":1:1: this is not UTF-8"),
        ("[]", ": the file must hold one JSON object"),
        ("[" * 40, "[0] nests too deeply"),
        ('{"queues": [], "queues": []}', ": queues is given twice"),
        ('{"queues": {}}', ": queues must be a list"),
        ('{"queues": [{"name": "q"}, {}]}', ": queues[1].name is missing"),
        ('{"queues": [{"name": "q", "durable": "yes"}]}', ": queues[0].durable must be true or"),
        ('{"queues": [{"name": "q", "arguments": {"x-expires": "1"}}]}', ": queues[0].arguments"),
        (json.dumps({"users": [{"name": "a", "password": [SECRET]}]}), ": users[0].password must"),
        (json.dumps({"policies": [policy("", {"expires": 0})]}), "[0].definition.expires is inv"),
    ],
)
def test_a_wrong_file_stops_the_start_before_anything_is_written(file, content, complaint):
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    result = run_koine("serve", "--ephemeral-ports", "--definitions", file.name, cwd=file.parent)
    assert result.returncode == 1
    assert result.stderr.startswith(f"koine: {file.name}:")
    assert complaint in result.stderr
    assert SECRET not in result.stderr
    assert list(file.parent.iterdir()) == [file]


def test_the_toml_file_names_a_file_from_windows_and_uses_its_host(start_broker, file):
    text = json.dumps({"queues": [{"name": "q", "vhost": "shop"}]}, indent=1)
    file.write_text(text, encoding="utf-8-sig", newline="\r\n")
    config = f"""definitions = "../{file.name}"
        [users.ann]
        password = "{SECRET}"
        permissions.shop.read = ".*"
        """
    with amqp_login(start_broker(config=config), "ann", SECRET, "shop") as connection:
        assert has_queue(connection, "q")


def test_a_file_larger_than_a_batch_is_loaded_whole(start_with):
    names = [f"{number:0200}" for number in range(2000)]
    queues = [{"name": name} for name in names]
    broker = start_with({"queues": queues}, config='limits.batch_size = "64KiB"')
    broker.arguments.clear()
    broker.restart()
    with amqp_login(broker) as connection:
        assert has_queue(connection, names[0])
        assert has_queue(connection, names[-1])


def test_the_highest_policy_holds_and_the_lowest_limit(start_with):
    capping = {"pattern": "capped", "definition": {"max-length": 1}, "apply-to": "queues"}
    broker = start_with(
        {
            "policies": [
                policy("", {"max-length": 2}),
                policy("^big", {"max-length": 4}, priority=1),
                policy("", {"max-length": 0}, priority=9, **{"apply-to": "quorum_queues"}),
                policy("", {"max-length": 0}, priority=9, vhost="other"),
            ],
            "operator_policies": [policy("held", {"max-length": 3})],
            "parameters": [{"component": "operator_policy", "name": "cap", "value": capping}],
        }
    )
    cases = [
        ("plain", {}, 2),
        ("big", {}, 4),
        ("big-held", {}, 3),
        ("held", {}, 2),
        ("big-capped", {}, 1),
        ("lower", {"x-max-length": 1}, 1),
        ("higher", {"x-max-length": 5}, 2),
    ]
    with amqp_login(broker) as connection:
        channel = connection.channel()
        for queue, arguments, length in cases:
            channel.queue_declare(queue, arguments=arguments)
            publish(channel, queue, 6)
            wait_for_ready(channel, queue, length)
            assert get(channel, queue).body == b"%d" % (6 - length)


def test_a_new_policy_reaches_old_objects_but_yields_to_their_arguments(start_with, file):
    own = {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": "own"}
    queues = [{"name": name} for name in ("q.plain", "dead", "own", "stray")]
    broker = start_with(
        {
            "queues": [*queues, {"name": "q.own", "arguments": own}],
            "exchanges": [{"name": "x", "type": "direct"}],
            "bindings": [binding("amq.fanout", "stray")],
        }
    )
    expiring = {"message-ttl": 1, "dead-letter-exchange": "", "dead-letter-routing-key": "dead"}
    policies = [policy(r"^q\.", expiring), policy("^x$", {"alternate-exchange": "amq.fanout"})]
    file.write_text(json.dumps({"policies": policies}))
    broker.restart()

    with amqp_login(broker) as connection:
        channel = connection.channel()
        for exchange, key, arrival in (
            ("", "q.plain", "dead"),
            ("", "q.own", "own"),
            ("x", "k", "stray"),
        ):
            channel.basic_publish(exchange, key, key)
            wait_for_ready(channel, arrival, 1)
            assert bodies(drain(channel, arrival)) == [key.encode()]


@pytest.mark.parametrize(("arguments", "deliveries"), [({}, 26), ({"x-delivery-limit": 2}, 3)])
def test_a_policy_raises_only_the_default_delivery_limit(start_with, arguments, deliveries):
    queues = [{"name": "q", "type": "quorum", "arguments": arguments}]
    broker = start_with({"queues": queues, "policies": [policy("q", {"delivery-limit": 25})]})
    with amqp_login(broker) as connection:
        channel = connection.channel()
        publish(channel, "q", 1)
        for _ in range(deliveries):
            channel.basic_reject(get(channel, "q").tag)
        assert ready_count(channel, "q") == 0


@pytest.mark.parametrize("milliseconds", [999_999_999_999, 2**63 - 1])
def test_a_policy_may_give_a_longer_time_than_an_argument(start_with, milliseconds):
    forever = policy("q", {"message-ttl": milliseconds, "expires": milliseconds})
    broker = start_with({"queues": [{"name": "q"}], "policies": [forever]})
    with amqp_login(broker) as connection:
        channel = connection.channel()
        publish(channel, "q", 1)
        assert get(channel, "q").body == b"0"


def test_the_toml_file_has_policies_of_its_own(start_broker):
    config = '[policies.short]\npattern = "^q"\nmax_length = 1\noverflow = "reject-publish"'
    with amqp_login(start_broker(config=config)) as connection:
        channel = connection.channel()
        for queue, kept in (("q", [b"0"]), ("other", [b"0", b"1"])):
            channel.queue_declare(queue)
            publish(channel, queue, 2)
            assert bodies(drain(channel, queue)) == kept
