"""Publishes a job within an OpenTelemetry span. Usage: produce_traced.py URL QUEUE"""

import sys

from babelqueue import otel
from opentelemetry.sdk.trace import ReadableSpan, SpanProcessor, TracerProvider

from connecting import connect


class PrintingProcessor(SpanProcessor):
    def on_end(self, span: ReadableSpan) -> None:
        print(
            f'[python] {span.kind.name} span "{span.name}"'
            f"  TraceID={span.context.trace_id:032x}  SpanID={span.context.span_id:016x}"
        )


provider = TracerProvider()
provider.add_span_processor(PrintingProcessor())

url, queue = sys.argv[1:]
with connect(url, queue) as app:
    otel.publish(provider.get_tracer("orders"), app, "urn:babel:orders:created", {"order_id": 1042})
