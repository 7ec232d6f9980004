#include "koine/outbox.h"

#include "envelope/codec.h"
#include "sdk/payload.h"
#include "sdk/spans.h"

namespace koine::sdk {

Outbox::Outbox(std::shared_ptr<OutboxStore> store, OutboxOptions options)
    : store_(std::move(store)), options_(std::move(options)) {
  if (!store_) throw Error("an outbox needs a store");
  if (options_.queue.empty()) throw Error("an outbox needs a queue");
  require_schemas_for(options_.cipher.get(), options_.schemas.get());
}

std::string Outbox::add_text(std::string_view urn, std::string data_json, AddOptions options) {
  const bool keeps_trace_id = !envelope::is_blank(options.trace_id);
  Envelope job = make_checked_job(urn, std::move(data_json),
                                  {.queue = options.queue.empty() ? options_.queue : options.queue,
                                   .trace_id = std::move(options.trace_id),
                                   .meta = std::move(options.meta)},
                                  options_.schemas.get(), options_.cipher.get());

  // The table has no column for `traceparent`, so the trace goes on by the job's trace id alone.
  Headers unsaved;
  OpenSpan span(options_.tracer.get(), job, unsaved, keeps_trace_id);
  try {
    store_->save(encode(job), job.meta.queue);
  } catch (const std::exception& error) {
    span.fail(error.what());
    throw;
  }
  return job.meta.id;
}

}  // namespace koine::sdk
