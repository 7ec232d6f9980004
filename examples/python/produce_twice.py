"""Sends one job twice, as a producer does that lost a confirmation.

Usage: produce_twice.py URL QUEUE
"""

import sys

from babelqueue import EnvelopeCodec

from connecting import connect

url, queue = sys.argv[1:]
payment = {"payment_id": "pay_7f3a", "amount_cents": 4200, "currency": "EUR"}
job = EnvelopeCodec.make("urn:babel:payments:charge", payment, queue=queue)
with connect(url, queue) as app:
    for _ in range(2):
        app.transport.publish(queue, EnvelopeCodec.encode(job))
        print(f"[python] published {job['job']}  id={job['meta']['id']}")
