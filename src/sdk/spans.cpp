#include "sdk/spans.h"

#include <boost/algorithm/string/case_conv.hpp>
#include <fmt/core.h>

#include <utility>

#include "base/digest.h"
#include "base/hex.h"
#include "sdk/transport/ambient.h"

namespace koine::sdk {
namespace {

constexpr std::size_t trace_id_digits = 32;
constexpr std::size_t span_id_digits = 16;

thread_local const TraceContext* current_span = nullptr;

bool is_hex(std::string_view text) {
  return text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

bool is_id(std::string_view text, std::size_t digits) {
  return text.size() == digits && is_hex(text) &&
         text.find_first_not_of('0') != std::string_view::npos;
}

std::string hashed_id(std::string_view text, std::size_t digits) {
  return to_hex(view_of(sha256(text))).substr(0, digits);
}

std::string trace_id_of(std::string_view trace_id) {
  std::string digits =
      boost::algorithm::to_lower_copy(std::string(trace_id), std::locale::classic());
  std::erase(digits, '-');
  return is_id(digits, trace_id_digits) ? digits : hashed_id(trace_id, trace_id_digits);
}

std::optional<TraceContext> read_traceparent(const Headers& headers) {
  const auto found = headers.find("traceparent");
  if (found == headers.end()) return std::nullopt;
  const std::string& text = found->second;
  if (text.size() != 55 || !text.starts_with("00-") || text[35] != '-' || text[52] != '-')
    return std::nullopt;
  TraceContext parent{text.substr(3, trace_id_digits), text.substr(36, span_id_digits),
                      text.substr(53)};
  const bool is_valid = is_id(parent.trace_id, trace_id_digits) &&
                        is_id(parent.span_id, span_id_digits) && is_hex(parent.flags);
  return is_valid ? std::optional(std::move(parent)) : std::nullopt;
}

}  // namespace

TraceContext consumer_parent(const Headers& headers, std::string_view trace_id) {
  if (std::optional<TraceContext> parent = read_traceparent(headers)) return std::move(*parent);
  if (trace_id.empty()) return {random_hex(trace_id_digits / 2), {}};
  return {trace_id_of(trace_id),
          hashed_id(fmt::format("babelqueue-span:{}", trace_id), span_id_digits)};
}

OpenSpan::OpenSpan(Tracer* tracer, Envelope& envelope, Headers& headers, bool keeps_trace_id)
    : tracer_(tracer) {
  if (tracer_ == nullptr) return;
  std::optional<TraceContext> parent = read_traceparent(headers);
  const TraceContext root{trace_id_of(envelope.trace_id), {}};
  if (!parent && current_span != nullptr &&
      (!keeps_trace_id || current_span->trace_id == root.trace_id)) {
    parent = *current_span;
  }
  begin(Span::Kind::Producer, "publish", envelope, parent.value_or(root));
  span_.attributes.emplace_back("messaging.destination.name", envelope.job);
  if (!keeps_trace_id) envelope.trace_id = hyphenated(context_.trace_id);
  headers["traceparent"] =
      fmt::format("00-{}-{}-{}", context_.trace_id, context_.span_id, context_.flags);
}

OpenSpan::OpenSpan(Tracer* tracer, const Job& job) : tracer_(tracer) {
  if (tracer_ == nullptr) return;
  begin(Span::Kind::Consumer, "process", job, consumer_parent(job.headers, job.trace_id));
  span_.attributes.emplace_back("messaging.destination.name", job.meta.queue);
  span_.attributes.emplace_back("messaging.message.conversation_id", job.trace_id);
  span_.attributes.emplace_back("messaging.babelqueue.attempts", job.attempts);
}

OpenSpan::~OpenSpan() {
  if (tracer_ == nullptr) return;
  current_span = outer_;
  span_.end = std::chrono::system_clock::now();
  tracer_->record(std::move(span_));
}

void OpenSpan::fail(std::string_view error) { span_.error = error; }

void OpenSpan::begin(Span::Kind kind, std::string_view operation, const Envelope& envelope,
                     const TraceContext& parent) {
  context_ = {parent.trace_id, random_hex(span_id_digits / 2), parent.flags};
  outer_ = std::exchange(current_span, &context_);
  span_ = {.name = fmt::format("{} {}", operation, envelope.job),
           .kind = kind,
           .trace_id = context_.trace_id,
           .span_id = context_.span_id,
           .parent_span_id = parent.span_id,
           .start = std::chrono::system_clock::now(),
           .attributes = {{"messaging.system", "babelqueue"},
                          {"messaging.operation", std::string(operation)},
                          {"messaging.message.id", envelope.meta.id}}};
}

}  // namespace koine::sdk
