#include "koine/producer.h"

#include <mutex>

#include "sdk/connection.h"
#include "sdk/payload.h"
#include "sdk/schemes.h"
#include "sdk/spans.h"

namespace koine::sdk {

struct Producer::State {
  State(ProducerOptions usual, Connection opened)
      : options(std::move(usual)), connection(std::move(opened)) {}

  ProducerOptions options;
  Connection connection;
  std::mutex mutex;

  Outcome<void> send(std::string_view queue, const Parcel& parcel) {
    if (queue.empty()) return refused("a job needs a queue");
    const std::scoped_lock lock(mutex);
    return connection.send(queue, {&parcel, 1});
  }
};

Producer::Producer(std::string_view url, ProducerOptions options) {
  require_schemas_for(options.cipher.get(), options.schemas.get());
  Connection connection =
      or_throw(Connection::open(or_throw(parse_broker_url(url)), options.reconnect_for));
  state_ = std::make_unique<State>(std::move(options), std::move(connection));
}

Producer::Producer(Producer&&) noexcept = default;
Producer& Producer::operator=(Producer&&) noexcept = default;
Producer::~Producer() = default;

std::string Producer::publish_text(std::string_view urn, std::string data_json,
                                   PublishOptions options) {
  const ProducerOptions& usual = state_->options;
  if (options.delay < Millis::zero() || options.delay > delay_max) {
    throw Error("a delay must be between nothing and ten years");
  }
  const bool keeps_trace_id = !envelope::is_blank(options.trace_id);
  Envelope job = make_checked_job(urn, std::move(data_json),
                                  {.queue = options.queue.empty() ? usual.queue : options.queue,
                                   .trace_id = std::move(options.trace_id),
                                   .meta = std::move(options.meta)},
                                  usual.schemas.get(), usual.cipher.get());

  OpenSpan span(usual.tracer.get(), job, options.headers, keeps_trace_id);
  try {
    Parcel parcel = make_parcel(encode(job), &job, {.headers = std::move(options.headers)},
                                state_->connection.traits().binding);
    parcel.delay = options.delay;
    or_throw(state_->send(job.meta.queue, parcel));
  } catch (const Error& error) {
    span.fail(error.what());
    throw;
  }
  return job.meta.id;
}

void Producer::publish_encoded(std::string_view queue, std::string_view body,
                               const Headers& headers) {
  const Binding binding = state_->connection.traits().binding;
  or_throw(state_->send(queue, make_parcel(std::string(body), {.headers = headers}, binding)));
}

}  // namespace koine::sdk
