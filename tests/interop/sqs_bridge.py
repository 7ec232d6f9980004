"""Makes SQS calls with a botocore from before the JSON protocol. See `Bridged` in sqs_clients."""

import base64
import json
import sys
from functools import cache

import botocore.session
from botocore.config import Config
from botocore.exceptions import ClientError

session = botocore.session.get_session()


@cache
def client_for(endpoint, region, key_id, secret):
    client = session.create_client(
        "sqs",
        region,
        endpoint_url=endpoint,
        aws_access_key_id=key_id,
        aws_secret_access_key=secret,
        config=Config(retries={"total_max_attempts": 1}, parameter_validation=False),
    )
    assert client.meta.service_model.protocol == "query"
    return client


def answer(endpoint, region, key, action, parameters):
    try:
        client = client_for(endpoint, region, *key)
        result = getattr(client, botocore.xform_name(action))(**parameters)
    except ClientError as error:
        status = error.response["ResponseMetadata"]["HTTPStatusCode"]
        details = error.response["Error"]
        return {"error": [details["Code"], status, details["Message"]]}
    assert result.pop("ResponseMetadata")["RequestId"]
    return {"result": result}


for line in sys.stdin:
    call = json.loads(
        line, object_hook=lambda it: base64.b64decode(it["$bytes"]) if "$bytes" in it else it
    )
    reply = json.dumps(answer(*call), default=lambda it: {"$bytes": base64.b64encode(it).decode()})
    print(reply, flush=True)
