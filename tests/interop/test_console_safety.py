"""Logins, clients' text, and other origins' pages, in a real browser."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pika
import pytest
from playwright.sync_api import expect

from broker import HOST
from console_browser import PLAIN_HOST, origin_of
from logins import amqp_login

USERS = """
virtual_hosts = ["shop"]

[users.clerk]
password = "pässword:1"
default_host = "shop"
permissions.shop = { configure = "", write = "", read = "^orders$" }
"""
MARKUP = "<img src=x id=injected><script id=injected></script>\"'&amp;"
HOSTILE = f"{MARKUP}\u202e\x1b[31m/../?#%"
HOSTILE_AS_SHOWN = f"{MARKUP}\u2039U+202E\u203a\u2039U+001B\u203a[31m/../?#%"


def test_a_login_is_asked_for_kept_for_the_tab_and_limited_to_its_rights(
    start_broker, open_console
):
    broker = start_broker("--user", "admin:secret", config=USERS)
    with amqp_login(broker, "admin", "secret", "shop") as connection:
        for queue in ("orders", "salaries"):
            connection.channel().queue_declare(queue)
    console = open_console(broker, "queues")
    console.expected_errors += ["401", "403"]
    expect(console.field("Name")).to_be_focused()
    console.log_in("clerk", "wrong")
    expect(console.page.get_by_role("alert")).to_contain_text("wrong")

    console.log_in("clerk", "pässword:1")
    expect(console.page.locator("tbody a")).to_have_text(["orders"])
    console.page.reload()
    expect(console.page.locator("tbody a")).to_have_text(["orders"])
    assert console.page.context.storage_state() == {"cookies": [], "origins": []}

    console.visit("publish?queue=orders")
    console.button("Publish").click()
    expect(console.page.get_by_role("alert")).to_be_visible()
    console.visit("?vhost=%2F")
    expect(console.main).to_contain_text("closed to you")

    console.button("Log out").click()
    expect(console.field("Password")).to_be_empty()
    assert console.page.evaluate("sessionStorage.length") == 0


def test_what_clients_send_stays_text_on_every_page(broker, connect_pika, open_console):
    channel = connect_pika(client_properties={"connection_name": HOSTILE}).channel()
    channel.confirm_delivery()
    channel.exchange_declare(HOSTILE, "fanout")
    channel.queue_declare("dead")
    to_dead = {"x-dead-letter-exchange": "", "x-dead-letter-routing-key": "dead"}
    channel.queue_declare(HOSTILE, arguments=to_dead)
    channel.queue_bind(HOSTILE, HOSTILE, HOSTILE)
    properties = pika.BasicProperties(message_id=HOSTILE, headers={HOSTILE: HOSTILE})
    for body in (
        "dies",
        HOSTILE,
        '{"<b id=injected>": "\u202e"}',
        b"\xff\x00",
        "[" * 2000 + "]" * 2000,
    ):
        channel.basic_publish(HOSTILE, HOSTILE, body, properties)
    channel.basic_reject(channel.basic_get(HOSTILE)[0].delivery_tag, requeue=False)
    channel.basic_qos(prefetch_count=1)
    channel.basic_consume(HOSTILE, lambda *_: None, consumer_tag=HOSTILE)
    console = open_console(broker)
    page = console.page

    def shows_it_as_text(selector):
        expect(page.locator(selector).filter(has_text=HOSTILE_AS_SHOWN).first).to_be_attached()
        assert page.locator("#injected").count() == 0
        assert not {"\u202e", "\x1b"} & set(page.locator("html").text_content())

    shows_it_as_text(".flow a")
    console.link("Dead letters").click()
    shows_it_as_text(".reasons")
    console.link("Queues").click()
    shows_it_as_text("tbody")
    console.link(HOSTILE_AS_SHOWN).click()
    for selector in ("h1", "pre", ".opened dt", ".opened dd"):
        shows_it_as_text(selector)
    expect(console.messages).to_contain_text(["In flight", "U+202E", "2 B of binary data", "[[["])
    console.button("Purge").click()
    shows_it_as_text("dialog")
    console.button("Close").click()
    page.get_by_role("link", name="Consumers").click()
    shows_it_as_text("tbody")
    console.link("Rules").click()
    shows_it_as_text("tbody code")
    console.link("Messages").click()
    console.messages.first.locator("summary").click()
    console.messages.get_by_role("link", name="Trace").click()
    shows_it_as_text(".timeline")


@pytest.fixture
def other_port(tmp_path):
    """That of another web server, which has an empty page."""
    (tmp_path / "index.html").write_text("<!doctype html><body>")
    with ThreadingHTTPServer(
        (HOST, 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as it:
        threading.Thread(target=it.serve_forever, args=[0.01]).start()
        yield it.server_port
        it.shutdown()


# Gives the answers that it could read.
CALL_THE_API = """async (api) => {
  const body = JSON.stringify({queue: "orders", body: "forged"});
  const json = {"Content-Type": "application/json", "X-Requested-With": "page"};
  const read = [];
  for (const [path, options] of [
    ["queues/orders/messages", {}],
    ["queues/orders/messages", {mode: "no-cors"}],
    ["queues/orders/messages/0", {method: "DELETE"}],
    ["queues/orders/purge", {method: "POST", mode: "no-cors"}],
    ["publish", {method: "POST", body, mode: "no-cors"}],
    ["publish", {method: "POST", body, headers: json}],
  ]) {
    const answer = fetch(api + path, {credentials: "include", ...options});
    read.push(await answer.then((it) => it.text(), () => ""));
  }
  return read.filter(Boolean);
}"""


@pytest.mark.parametrize("users", [[], ["--user", "guest:guest"]], ids=["open", "with_users"])
def test_a_page_of_another_origin_reads_and_changes_nothing(
    start_broker, chromium, other_port, users
):
    broker = start_broker(*users)
    api = f"{origin_of(broker)}/api/v1/"
    # The worst case: the browser has the password, and sends it by itself.
    login = {"username": "guest", "password": "guest"}
    with amqp_login(broker) as connection, chromium.new_context(http_credentials=login) as context:
        channel = connection.channel()
        channel.confirm_delivery()
        channel.queue_declare("orders")
        channel.basic_publish("", "orders", "private")
        page = context.new_page()
        assert "private" in page.goto(f"{api}queues/orders/messages").text()

        # Another port of the same site, and another site.
        for host in (HOST, PLAIN_HOST):
            page.goto(f"http://{host}:{other_port}/")
            assert page.evaluate(CALL_THE_API, api) == []

            page.set_content(f'<iframe src="{origin_of(broker)}/"></iframe>')
            assert page.frames[1].locator("#app").count() == 0

            page.set_content(f'<form method=post action="{api}queues/orders/purge"><button>')
            with page.expect_navigation() as navigation:
                page.get_by_role("button").click()
            assert navigation.value.status == 403

        left = [channel.basic_get("orders")[2] for _ in range(2)]
        assert left == [b"private", None]

        # The same calls do work from the broker's own page.
        page.goto(f"{origin_of(broker)}/")
        assert any("private" in it for it in page.evaluate(CALL_THE_API, api))
