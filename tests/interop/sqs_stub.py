"""A server of SQS's JSON protocol that notes each request and answers as a test tells it to."""

import json
import threading
from collections import defaultdict, deque
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from broker import HOST


class SqsStub:
    """A queue's URL is its name. Unless told otherwise, a request succeeds and finds nothing."""

    def __init__(self, endpoint):
        self.endpoint = endpoint
        self.url = f"sqs://test:test@us-east-1?endpoint={endpoint}"
        self.last_headers = {}
        self._requests = []
        self._answers = defaultdict(deque)

    def answer(self, action, content, status=200):
        """For the next such request. `content` may be bytes."""
        self._answers[action].append((status, content))

    def refuse(self, action, code, status=400):
        self.answer(action, {"__type": f"com.amazonaws.sqs#{code}", "message": "No."}, status)

    def offer(self, body, attributes=None, receive_count="1"):
        """One message, whose receipt handle is `handle`, for the next receive."""
        typed = {
            name: {"DataType": "String", "StringValue": text}
            for name, text in (attributes or {}).items()
        }
        message = {"Body": body.decode(), "ReceiptHandle": "handle", "MessageAttributes": typed}
        if receive_count is not None:
            message["Attributes"] = {"ApproximateReceiveCount": receive_count}
        self.answer("ReceiveMessage", {"Messages": [message]})

    def requests(self, action):
        return [request for name, request in self._requests if name == action]

    def take_writes(self):
        """The actions and requests since the last call that would change a queue, in order."""
        taken, self._requests = self._requests, []
        return [it for it in taken if it[0].startswith(("Send", "Delete", "Change"))]

    def serve(self, action, request):
        self._requests.append((action, request))
        if self._answers[action]:
            return self._answers[action].popleft()
        if action == "GetQueueUrl":
            return 200, {"QueueUrl": request["QueueName"]}
        return 200, {"Successful": [{"Id": it["Id"]} for it in request.get("Entries", [])]}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        stub = self.server.stub
        stub.last_headers = self.headers
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status, content = stub.serve(self.headers["X-Amz-Target"].split(".")[1], request)
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def sqs_stub():
    with ThreadingHTTPServer((HOST, 0), Handler) as server:
        server.stub = SqsStub("http://{}:{}".format(*server.server_address))
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        try:
            yield server.stub
        finally:
            server.shutdown()
            thread.join()
