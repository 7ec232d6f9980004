"""The counterpart of produce.cpp. Usage: produce.py URL QUEUE catalog|shipping"""

import sys
from typing import Any

from connecting import connect

CREATED = "urn:babel:orders:created"
JOBS: dict[str, list[tuple[str, dict[str, Any]]]] = {
    "catalog": [
        (CREATED, {"order_id": 1042, "amount": 99.9, "currency": "USD"}),
        (CREATED, {"order_id": 1043, "amount": 12.5, "currency": "EUR"}),
        ("urn:babel:catalog:item.indexed", {"sku": "WIDGET-1", "title": "Café Widget ☕"}),
    ],
    "shipping": [
        (CREATED, {"order_id": 1001, "amount": 19.99}),
        (CREATED, {"order_id": 1002, "amount": 39.98}),
        (CREATED, {"order_id": 1003, "amount": 59.97}),
        ("urn:babel:orders:shipped", {"order_id": 1002, "carrier": "DHL"}),
    ],
}

url, queue, story = sys.argv[1:]
with connect(url, queue) as app:
    for urn, data in JOBS[story]:
        print(f"[python] published {urn}  id={app.publish(urn, data)}")
