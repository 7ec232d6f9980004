"""Takes the jobs of outbox.cpp, and compares them with the rows that it stored.

Usage: consume_relayed.py URL QUEUE DATABASE_FILE
"""

import sqlite3
import sys
from contextlib import closing

from babelqueue import EnvelopeCodec

from connecting import connect

url, queue, database_file = sys.argv[1:]
with closing(sqlite3.connect(database_file)) as database:
    newest = "SELECT CAST(body AS BLOB) FROM babelqueue_outbox ORDER BY id DESC LIMIT 3"
    stored = [body for (body,) in database.execute(newest)]

received: list[bytes] = []
with connect(url, queue) as app:
    while len(received) < 3 and (message := app.transport.pop(queue, timeout=15)):
        print(f"[python] received {EnvelopeCodec.decode(message.body)['data']}")
        received.append(message.body.encode())
        app.transport.ack(message)

if sorted(received) != sorted(stored):
    sys.exit("[python] the queue's bytes differ from the stored bytes")
print(f"[python] the queue's bytes equal the stored bytes in {len(received)} message(s)")
