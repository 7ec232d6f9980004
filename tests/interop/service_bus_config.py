"""What the tests with the Service Bus SDKs share."""

import json

KEY_NAME, KEY = "RootManageSharedAccessKey", "SAS_KEY_VALUE"


def entity(name, rules=None, **properties):
    return {"Name": name, "Properties": properties} | ({"Rules": rules} if rules else {})


def rule(name, **properties):
    kind = "Sql" if "SqlFilter" in properties else "Correlation"
    return {"Name": name, "Properties": {"FilterType": kind} | properties}


def emulator_config(queues=(), topics=()):
    namespace = {"Name": "sbemulatorns", "Queues": list(queues), "Topics": list(topics)}
    return json.dumps({"UserConfig": {"Namespaces": [namespace], "Logging": {"Type": "File"}}})


# For the scenarios of every SDK.
CONFIG = emulator_config(
    queues=[
        entity("brief", LockDuration="PT1S", MaxDeliveryCount=2),
        entity("sessions", RequiresSession=True),
        entity("brief-sessions", RequiresSession=True, LockDuration="PT1S"),
        entity(
            "unique", RequiresDuplicateDetection=True, DuplicateDetectionHistoryTimeWindow="PT5M"
        ),
        entity(
            "expiring", DefaultMessageTimeToLive="PT0.1S", DeadLetteringOnMessageExpiration=True
        ),
    ],
    topics=[
        entity("events")
        | {
            "Subscriptions": [
                entity("all"),
                entity(
                    "large",
                    [
                        rule(
                            "r",
                            SqlFilter={"SqlExpression": "user.size > 5 AND sys.Label LIKE 'ord%'"},
                        )
                    ],
                ),
                entity(
                    "red",
                    [
                        rule(
                            "r",
                            CorrelationFilter={"Label": "order", "Properties": {"colour": "red"}},
                        )
                    ],
                ),
            ]
        }
    ],
)


def start_with_config(start_broker, directory, *arguments, config=CONFIG):
    (directory / "Config.json").write_text(config)
    return start_broker("--definitions", directory / "Config.json", *arguments)


def connection_string(broker, key=KEY):
    return (
        "Endpoint=sb://{}:{};".format(*broker.address("amqp"))
        + f"SharedAccessKeyName={KEY_NAME};SharedAccessKey={key};UseDevelopmentEmulator=true;"
    )
