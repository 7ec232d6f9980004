"""An operator's work in the console, in Chromium, beside real clients."""

import re
from contextlib import closing

import pika
import pytest
from playwright.sync_api import expect

from broker import PATIENCE_SECONDS, wait_until
from console_browser import PLAIN_HOST, origin_of
from door_clients import Kafka
from logins import amqp_login

CONFIG = """
virtual_hosts = ["shop"]

[policies.retries]
pattern = '^orders$'
attempts = 2
backoff = "10ms"
dead_letter_queue = "{queue}.dead"
"""


@pytest.fixture
def broker(start_broker):
    return start_broker(config=CONFIG)


@pytest.fixture
def channel(connect_pika):
    channel = connect_pika().channel()
    channel.queue_declare("orders", durable=True)
    return channel


def depth(channel, queue="orders"):
    return channel.queue_declare(queue, passive=True).method.message_count


def publish(channel, bodies, queue="orders", **properties):
    before = depth(channel, queue)
    for body in bodies:
        channel.basic_publish("", queue, body, pika.BasicProperties(**properties))
    wait_until(lambda: depth(channel, queue) == before + len(bodies))


def fail(channel, times):
    deliveries = channel.consume("orders", inactivity_timeout=PATIENCE_SECONDS)
    for _ in range(times):
        channel.basic_nack(next(deliveries)[0].delivery_tag, requeue=True)
    channel.cancel()


def test_a_message_is_published_found_failed_redriven_and_traced(broker, channel, open_console):
    body = '{"order":12345678901234567890,"total":19.90,"tags":[ ]}'
    console = open_console(broker, "publish")
    console.field("Queue").fill("orders")
    console.field("Body").fill(body)
    console.field("Headers").fill('{"account": 9007199254740993}')
    console.button("Publish").click()
    console.link("orders").click()

    expect(console.page.get_by_role("region", name="Why")).to_contain_text("no consumer")
    console.messages.locator("summary").click()
    indented = '{\n  "order": 12345678901234567890,\n  "total": 19.90,\n  "tags": []\n}'
    assert console.messages.locator("pre").text_content() == indented
    expect(console.messages).to_contain_text("9007199254740993")

    fail(channel, times=2)
    console.link("Dead letters").click()
    reason = console.main.get_by_role("listitem")
    expect(reason).to_contain_text("1Out of attempts in orders")
    console.button("Redrive", reason).click()
    console.button("Dry run").click()
    expect(console.dialog).to_contain_text("Would move 1 message")
    assert (depth(channel), depth(channel, "orders.dead")) == (0, 1)

    console.field("Mark as a replay").check()
    console.button("Redrive", console.dialog).click()
    expect(console.dialog).to_contain_text("Moved 1 message.1 to orders")
    console.button("Close").click()
    expect(console.main).to_contain_text("No dead letters")

    console.visit("queues/orders")
    console.messages.locator("summary").click()
    console.messages.get_by_role("link", name="Trace").click()
    method, properties, received = channel.basic_get("orders")
    channel.basic_ack(method.delivery_tag)
    assert received.decode() == body
    assert properties.headers["account"] == 9007199254740993
    assert str(properties.headers["bq-replay-bypass"]) == "1"
    story = [
        "Published",
        "Delivered",
        "Failed",
        "Delivered",
        "Dead lettered",
        "Redriven",
        "Settled",
    ]
    expect(console.page.locator(".timeline strong")).to_contain_text(story)


def test_dead_letters_are_redriven_by_reason_and_up_to_a_limit(broker, channel, open_console):
    publish(channel, ["bad"] * 3)
    fail(channel, times=6)
    channel.basic_publish("", "orders", "late", pika.BasicProperties(expiration="1"))
    wait_until(lambda: depth(channel) == 0 and depth(channel, "orders.dead") == 4)
    console = open_console(broker, "dead-letters")
    reasons = console.main.get_by_role("listitem")
    expect(reasons).to_contain_text(["3Out of attempts", "1Expired"])

    console.button("Redrive", reasons.first).click()
    console.field("At most").fill("2")
    console.button("Redrive", console.dialog).click()
    expect(console.dialog).to_contain_text("Moved 2 messages")
    console.button("Close").click()
    assert [channel.basic_get("orders", auto_ack=True)[2] for _ in range(3)] == [
        b"bad",
        b"bad",
        None,
    ]

    reasons.filter(has_text="Expired").get_by_role("link", name="Browse").click()
    expect(console.messages.locator(".preview")).to_have_text(["late"])


def test_messages_are_paged_searched_and_filtered_and_none_is_taken(broker, channel, open_console):
    publish(channel, [f"parcel {number}" for number in range(30)], headers={"region": "us"})
    publish(channel, ["needle " + "x" * 5000 + " end"], headers={"region": "eu"})
    console = open_console(broker, "queues/orders")
    previews = console.messages.locator(".preview")
    expect(previews).to_have_text([f"parcel {number}" for number in range(25)])
    console.button("Next").click()
    expect(previews).to_have_count(6)
    console.button("Previous").click()
    expect(previews).to_have_count(25)

    console.field("Search bodies and headers").fill("PARCEL 17")
    console.button("Search").click()
    expect(previews).to_have_text(["parcel 17"])
    console.choose("State", "In flight")
    console.link("Clear the search").click()

    console.expected_errors.append("400")
    console.field("Filter").fill("region = 'eu'")
    console.button("Search").click()
    expect(console.page.get_by_role("alert")).to_be_visible()
    console.choose("Filter syntax", "SQL selector")
    console.button("Search").click()
    expect(previews).to_contain_text(["needle"])
    previews.click()
    console.button("Load more").click()
    expect(console.messages.locator("pre")).to_contain_text("x end")

    assert depth(channel) == 31
    assert not channel.basic_get("orders")[0].redelivered


def test_a_long_search_goes_on_in_slices_and_can_be_stopped(broker, channel, open_console):
    publish(channel, ["needl" * 500] * 4000 + ["needle"])
    console = open_console(broker)
    slices = []

    def shorten(route):
        route.continue_(url=re.sub(r"time_limit_ms=\d+", "time_limit_ms=1", route.request.url))

    # The second slice is held back, so that the search is seen on its way.
    def hold_the_second(route):
        slices.append(route)
        if len(slices) != 2:
            shorten(route)

    console.page.route(re.compile("search=needle.*time_limit_ms"), hold_the_second)
    console.visit("queues/orders?search=needle")
    expect(console.main).to_contain_text(re.compile(r"Searching: [\d,]+ of 4,001"))
    console.button("Stop").click()
    shorten(slices[1])
    expect(console.main).to_contain_text("Stopped")
    console.button("Next").click()
    expect(console.messages.locator(".preview")).to_have_text(["needle"])


def test_messages_are_deleted_cancelled_and_purged_after_a_question(broker, channel, open_console):
    publish(channel, ["first", "second", "third"])
    console = open_console(broker, "publish?queue=orders")
    console.field("Body").fill("later")
    console.page.get_by_text("More options").click()
    console.field("Delay, in seconds").fill("3600")
    console.button("Publish").click()
    console.link("orders").click()
    previews = console.messages.locator(".preview")
    expect(previews).to_have_text(["first", "second", "third", "later"])

    previews.nth(3).click()
    console.button("Cancel").click()
    console.button("Cancel message").click()
    previews.nth(1).click()
    console.button("Delete").click()
    console.button("Delete", console.dialog).click()
    expect(previews).to_have_text(["first", "third"])
    expect(console.figure("Waiting")).to_have_text("0")

    console.button("Purge").click()
    console.page.keyboard.press("Enter")
    expect(console.dialog).to_be_hidden()
    assert depth(channel) == 2
    console.button("Purge").click()
    console.button("Purge", console.dialog).click()
    expect(console.main).to_contain_text("No messages")
    assert depth(channel) == 0


def test_a_queue_shows_its_rules_consumers_and_groups(broker, channel, open_console):
    publish(channel, ["a", "b", "c"])
    channel.basic_qos(prefetch_count=2)
    channel.basic_consume("orders", lambda *_: None, consumer_tag="packer")
    console = open_console(broker, "queues/orders?tab=consumers")
    expect(console.main.get_by_role("row", name="packer")).to_contain_text("Prefetch full2 / 2")
    console.link("Rules").click()
    expect(console.main).to_contain_text("Attempts2")
    expect(console.main).to_contain_text("Backoff10 ms")

    console.page.get_by_role("link", name="Groups").click()
    console.button("New group").click()
    console.field("Name").fill("audit/eu")
    console.choose("Starts at", "The oldest message")
    console.button("Create").click()
    group = console.main.get_by_role("row", name="audit/eu")
    expect(group.get_by_role("cell").nth(1)).to_have_text("3")
    console.button("Delete the group audit/eu").click()
    console.button("Delete").click()
    expect(group).to_have_count(0)


def test_the_overview_follows_traffic(broker, connect_pika, open_console):
    console = open_console(broker)
    expect(console.main).to_contain_text("No queues yet")
    channel = connect_pika().channel()
    channel.queue_declare("orders", durable=True)
    channel.queue_bind("orders", "amq.topic", "order.*")
    channel.confirm_delivery()
    flow = console.page.get_by_role("group", name="The flow of messages")
    for total in (5, 10):
        for _ in range(5):
            channel.basic_publish("amq.topic", "order.paid", "x")
        console.poll()
        expect(flow.get_by_role("link", name="orders")).to_contain_text(f"{total} held")

    edges = flow.locator("path > title")
    expect(edges.filter(has_text="AMQP to amq.topic")).to_have_text(
        re.compile(r", (?!0 )[\d.,K]+ a second, 10 messages so far")
    )
    expect(edges.filter(has_text="amq.topic to orders")).to_contain_text("order.*")
    backlog = console.page.get_by_role("img", name="Backlog")
    ready = backlog.evaluate("it => Chart.getChart(it).data.datasets[0].data.map(({y}) => y)")
    assert (ready[0], ready[-1]) == (0, 10)


def test_queues_are_sorted_searched_and_kept_to_their_host(broker, channel, open_console):
    channel.queue_declare("emails")
    publish(channel, ["x"])
    with amqp_login(broker, virtual_host="shop") as connection:
        connection.channel().queue_declare("baskets")
    console = open_console(broker, "queues")
    names = console.page.locator("tbody a")
    expect(names).to_have_text(["emails", "orders"])
    console.link("Ready").click()
    expect(names).to_have_text(["orders", "emails"])
    console.field("Find a queue").fill("mail")
    expect(names).to_have_text(["emails"])

    console.choose("Virtual host", "shop")
    expect(names).to_have_text(["baskets"])
    names.click()
    console.page.reload()
    expect(console.page.get_by_role("heading", level=1)).to_contain_text("baskets")


def test_a_wrong_publish_says_why_and_keeps_what_was_typed(broker, open_console):
    console = open_console(broker, "publish")
    console.choose("Send to", "An exchange")
    console.field("Exchange").fill("amq.topic")
    console.field("Body").fill("precious")
    console.field("Headers").fill("region: eu")
    console.button("Publish").click()
    expect(console.page.get_by_role("alert")).to_contain_text("must be a JSON object")
    console.field("Headers").clear()
    console.button("Publish").click()
    expect(console.main).to_contain_text("No queue took it")

    console.expected_errors.append("404")
    console.field("Exchange").fill("missing")
    console.button("Publish").click()
    expect(console.page.get_by_role("alert")).to_contain_text("exchange")
    expect(console.field("Body")).to_have_value("precious")


def test_the_keyboard_alone_will_do_and_a_refresh_disturbs_nothing(broker, channel, open_console):
    channel.queue_declare("emails")
    publish(channel, ["one", "two"])
    console = open_console(broker, "queues?sort=backlog")
    keyboard = console.page.keyboard

    def tab_to(target):
        expect(target).to_be_visible()
        for _ in range(40):
            keyboard.press("Tab")
            if target.evaluate("it => it === document.activeElement"):
                return
        pytest.fail(f"Tab does not reach {target}")

    tab_to(console.link("emails"))
    publish(channel, ["x"] * 3, "emails")
    console.poll()
    expect(console.page.locator("tbody a")).to_have_text(["emails", "orders"])
    expect(console.link("emails")).to_be_focused()
    tab_to(console.link("orders"))
    keyboard.press("Enter")

    first = console.messages.first
    tab_to(first.locator("summary"))
    keyboard.press("Enter")
    first.locator("pre").select_text()
    publish(channel, ["three"])
    console.poll()
    expect(console.figure("Ready")).to_have_text("3")
    assert console.page.evaluate("getSelection().toString()") == "one"

    keyboard.press("/")
    keyboard.type("half typed")
    publish(channel, ["four"])
    console.poll()
    expect(console.figure("Ready")).to_have_text("4")
    expect(console.field("Search bodies and headers")).to_be_focused()
    expect(console.field("Search bodies and headers")).to_have_value("half typed")

    tab_to(console.button("Delete", first))
    keyboard.press("Enter")
    expect(console.dialog).to_be_visible()
    keyboard.press("Escape")
    expect(console.button("Delete", first)).to_be_focused()
    keyboard.press("Enter")
    tab_to(console.button("Delete", console.dialog))
    keyboard.press("Enter")
    expect(console.messages.locator(".preview")).to_have_text(["two", "three", "four"])
    expect(console.page.get_by_role("region", name="Messages")).to_be_focused()


def test_every_page_fits_a_narrow_window(broker, channel, open_console):
    name = "long" * 50
    channel.queue_declare(name)
    publish(channel, [name * 5], name, headers={name: name}, message_id=name)
    publish(channel, ["bad"])
    fail(channel, times=2)
    console = open_console(broker, viewport={"width": 380, "height": 700})
    for route, last_to_show in {
        "": ".flow",
        "queues": "tbody",
        f"queues/{name}": ".message",
        f"queues/{name}?tab=groups": "tbody",
        f"queues/{name}?tab=activity": "canvas",
        "dead-letters": ".reasons li",
        f"trace?id={name}": ".timeline",
        "publish": "textarea",
        "connect": ".address",
    }.items():
        console.visit(route)
        expect(console.page.locator(last_to_show).first).to_be_visible()
        console.page.locator("details").evaluate_all("all => all.forEach(it => it.open = true)")
        # Only the picture of the flow may scroll sideways.
        too_wide = console.page.evaluate(
            """[...document.querySelectorAll("html, nav, .card, .table")]
                .filter(it => it.scrollWidth > it.clientWidth).map(it => it.className)"""
        )
        assert too_wide == [], route


def test_the_theme_follows_the_system_until_it_is_chosen(broker, open_console):
    console = open_console(broker, color_scheme="dark")
    root = console.page.locator("html")

    def brightness():
        colour = root.evaluate("it => getComputedStyle(it).backgroundColor")
        return int(re.search(r"\d+", colour)[0])

    assert brightness() < 50
    console.button("Use the light theme").click()
    console.page.reload()
    expect(console.button("Use the dark theme")).to_be_visible()
    assert brightness() > 200


def test_a_url_is_copied_on_plain_http_and_names_no_wildcard(broker, open_console):
    console = open_console(broker, "publish", host=PLAIN_HOST)
    assert not console.page.evaluate("isSecureContext")

    # Tests listen on loopback only, so the broker's answer is given the wildcard on its way.
    def bind_to_wildcard(route):
        answer = route.fetch(url=f"{origin_of(broker)}/api/v1/overview")
        route.fulfill(response=answer, body=answer.text().replace(broker.host, "0.0.0.0"))

    console.page.route("**/overview", bind_to_wildcard)
    console.link("Connect").click()
    expect(console.main).to_contain_text(f"Bootstrap server{PLAIN_HOST}:{broker.ports['kafka']}")
    console.button("Copy AMQP URL").click()
    console.page.unroute_all(behavior="wait")
    console.link("Publish").click()
    console.field("Body").press("Control+V")
    expect(console.field("Body")).to_have_value(f"amqp://{PLAIN_HOST}:{broker.ports['amqp']}")


def test_it_works_under_a_prefix(broker, channel, open_console):
    console = open_console(broker)
    console.page.goto("about:blank")
    console.requests.clear()
    prefixed = f"{console.origin}/ops/koine"
    console.page.route(
        f"{prefixed}/**", lambda it: it.continue_(url=it.request.url.replace("/ops/koine", ""))
    )
    console.page.goto(f"{prefixed}/#/queues")
    console.link("orders").click()
    expect(console.main).to_contain_text("No messages")
    assert [it for it in console.requests if not it.startswith(prefixed)] == []


def test_it_says_when_the_broker_is_gone_and_carries_on_when_it_is_back(broker, open_console):
    console = open_console(broker)
    console.expected_errors.append("net::ERR_")
    expect(console.main).to_contain_text("No queues yet")
    broker.keep_ports()
    broker.stop()
    console.poll()
    expect(console.page.get_by_role("alert")).to_contain_text("The broker does not answer")
    broker.start()
    console.poll()
    expect(console.page.get_by_role("alert")).to_be_hidden()


def test_a_hidden_page_asks_for_nothing(broker, open_console):
    console = open_console(broker, "connect")
    page = console.page
    page.clock.install()
    page.reload()
    expect(console.main).to_contain_text("AMQP")
    # A headless page is never hidden, so this one is told that it is.
    page.evaluate("Object.defineProperty(document, 'hidden', {value: true, configurable: true})")
    console.requests.clear()
    page.clock.run_for(60_000)
    assert console.requests == []

    page.evaluate("delete document.hidden")
    with page.expect_request("**/overview"):
        console.poll()


def test_the_work_group_of_a_topic_is_purged(broker, open_console):
    with closing(Kafka(broker, "events")) as kafka:
        kafka.send(b"event", {})
    console = open_console(broker, "queues")
    console.link("events").click()
    console.button("Purge").click()
    console.button("Purge", console.dialog).click()
    expect(console.page.get_by_text("Purged 1 message")).to_be_visible()
