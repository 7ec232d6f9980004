"""The counterpart of consume.cpp. Usage: consume.py URL QUEUE catalog|shipping"""

import sys
from typing import Any

from babelqueue import BabelQueue

from connecting import connect

Json = dict[str, Any]


def consume_catalog(app: BabelQueue) -> bool:
    processed = []

    @app.handler("urn:babel:orders:created")
    def created(order: Json, meta: Json, job: Json) -> None:
        print(
            f"[python] order created  id={order['order_id']} amount={order['amount']}"
            f' {order["currency"]}  trace={job["trace_id"]}  (produced by "{meta["lang"]}")'
        )
        processed.append(order)

    @app.handler("urn:babel:catalog:item.indexed")
    def indexed(item: Json, meta: Json) -> None:
        print(
            f'[python] item indexed   sku={item["sku"]} title="{item["title"]}"'
            f'  (produced by "{meta["lang"]}")'
        )
        processed.append(item)

    app.consume(max_messages=3, timeout=15)
    print(f"[python] processed {len(processed)} message(s)")
    return len(processed) == 3


def consume_shipping(app: BabelQueue) -> bool:
    handled = []

    @app.handler("urn:babel:orders:created")
    def created(order: Json, meta: Json) -> None:
        print(
            f"[python] orders:created  order_id={order['order_id']}  amount={order['amount']}"
            f"  from lang={meta['lang']}"
        )
        handled.append(order)

    @app.handler("urn:babel:orders:shipped")
    def shipped(shipment: Json, meta: Json) -> None:
        print(
            f"[python] orders:shipped  order_id={shipment['order_id']}"
            f"  carrier={shipment['carrier']}  from lang={meta['lang']}"
        )
        handled.append(shipment)

    consumed = app.consume(max_messages=4, timeout=15)
    print(f"[python] consumed {consumed} message(s), handled {len(handled)} message(s)")
    return len(handled) == 4


url, queue, story = sys.argv[1:]
with connect(url, queue) as app:
    has_all = consume_catalog(app) if story == "catalog" else consume_shipping(app)
sys.exit(0 if has_all else 1)
