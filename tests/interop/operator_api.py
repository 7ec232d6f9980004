"""A client of the operators' HTTP API, which holds every answer to docs/openapi.yaml."""

import base64
import json
import re
import time
from contextlib import closing
from functools import cache
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import quote, urlencode

import yaml
from jsonschema import Draft202012Validator

from broker import PATIENCE_SECONDS, wait_until

DESCRIPTION_FILE = Path(__file__).parents[2] / "docs/openapi.yaml"
DESCRIPTION = yaml.safe_load(DESCRIPTION_FILE.read_text())
ERROR = {"$ref": "#/components/responses/Error"}
HOUR_MS = 3_600_000


class ApiError(Exception):
    def __init__(self, status, error, reason):
        super().__init__(f"{status} {error}: {reason}")
        self.status, self.error, self.reason = status, error, reason


def refusal(action, *arguments, **parameters):
    """The `ApiError` that the call must end in."""
    try:
        answer = action(*arguments, **parameters)
    except ApiError as error:
        return error
    raise AssertionError(f"it was not refused: {answer}")


def _described_path(path):
    for template in DESCRIPTION["paths"]:
        if re.fullmatch(re.sub(r"\{\w+\}", "[^/]*", template), path):
            return template
    return None


@cache
def _validators(template, method, status):
    """By content type. There are none for an answer that has no body."""
    responses = DESCRIPTION["paths"].get(template, {}).get(method.lower(), {}).get("responses", {})
    response = responses.get(str(status), ERROR if status >= 400 else None)
    assert response is not None, f"{method} {template} is not described as answering {status}"
    if "$ref" in response:
        response = DESCRIPTION["components"]["responses"][response["$ref"].rpartition("/")[2]]
    return {
        kind: Draft202012Validator(content["schema"] | {"components": DESCRIPTION["components"]})
        for kind, content in response.get("content", {}).items()
    }


def _checked(method, path, response):
    text = response.read().decode()
    validators = _validators(_described_path(path), method, response.status)
    if not validators:
        assert text == ""
        return None
    kind = response.headers.get_content_type()
    answer = json.loads(text) if kind == "application/json" else text
    validators[kind].validate(answer)
    return answer


def queue_path(queue, *parts):
    """Each is text or bytes."""
    return "/api/v1/queues/" + "/".join(quote(part, safe="") for part in (queue, *parts))


class Api:
    """`login` is `user:password`. Keyword arguments go into the query, and a list repeats one."""

    def __init__(self, broker, login=None, headers=None):
        self.broker = broker
        self.headers = dict(headers or {})
        if login is not None:
            self.headers["Authorization"] = "Basic " + base64.b64encode(login.encode()).decode()

    def ask(self, method, path, body=None, /, **query):
        """The response, and its checked content. `body` is bytes, or else is written as JSON."""
        if not isinstance(body, bytes | None):
            body = json.dumps(body).encode()
        target = f"{path}?{urlencode(query, doseq=True)}" if query else path
        with closing(HTTPConnection(*self.broker.address("http"), PATIENCE_SECONDS)) as connection:
            connection.request(method, target, body, self.headers)
            response = connection.getresponse()
            return response, _checked(method, path, response)

    def call(self, method, path, body=None, /, **query):
        response, answer = self.ask(method, path, body, **query)
        if response.status >= 400:
            raise ApiError(response.status, answer["error"], answer["reason"])
        return answer

    def get(self, path, /, **query):
        return self.call("GET", path, **query)

    def queues(self, **query):
        """By name."""
        return {it["name"]: it for it in self.get("/api/v1/queues", **query)["queues"]}

    def queue(self, queue, **query):
        return self.get(queue_path(queue), **query)

    def wait_for(self, queue, **fields):
        """Until the queue exists and shows these."""
        seen = {}

        def shows_them():
            nonlocal seen
            _, seen = self.ask("GET", queue_path(queue))
            return fields.items() <= seen.items()

        try:
            wait_until(shows_them, f"{queue} to show {fields}")
        except AssertionError as error:
            error.add_note(f"It shows {seen}")
            raise
        return seen

    def why(self, queue, **query):
        return self.get(queue_path(queue, "why"), **query)["findings"]

    def page(self, queue, **query):
        return self.get(queue_path(queue, "messages"), **query)

    def messages(self, queue, **query):
        """Those of every page."""
        page = self.page(queue, **query)
        messages = page["messages"]
        while page["next"] is not None:
            page = self.page(queue, **query, cursor=page["next"])
            messages += page["messages"]
        return messages

    def bodies(self, queue, **query):
        return [message["body"] for message in self.messages(queue, **query)]

    def dead_letters(self, queue, **query):
        return self.get(queue_path(queue, "dead-letters"), **query)["reasons"]

    def redrive(self, queue, **query):
        return self.call("POST", queue_path(queue, "redrive"), **query)

    def purge(self, queue, **query):
        return self.call("POST", queue_path(queue, "purge"), **query)["purged"]

    def delete(self, queue, ref, **query):
        self.call("DELETE", queue_path(queue, "messages", ref), **query)

    def create_group(self, queue, group, **query):
        self.call("PUT", queue_path(queue, "groups", group), **query)

    def delete_group(self, queue, group, **query):
        self.call("DELETE", queue_path(queue, "groups", group), **query)

    def publish(self, queue, body, **fields):
        """Gives the message's id."""
        message = {"queue": queue, "body": body, **fields}
        return self.call("POST", "/api/v1/publish", message)["message_id"]

    def trace(self, id=None, **query):
        return self.get("/api/v1/trace", **({} if id is None else {"id": id}), **query)["events"]


def each(field, items):
    return [item[field] for item in items]


def now_ms():
    """The time as the API gives it."""
    return time.time_ns() // 1_000_000
