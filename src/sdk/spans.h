#pragma once

#include <optional>
#include <string>

#include "koine/job.h"
#include "koine/tracing.h"

namespace koine::sdk {

/// A span, as much of it as its children need. All is in lowercase hexadecimal.
struct TraceContext {
  std::string trace_id;
  std::string span_id;
  std::string flags = "01";
};

/// That of a valid `traceparent` header, or else one that follows from the envelope's trace id.
[[nodiscard]] TraceContext consumer_parent(const Headers& headers, std::string_view trace_id);

/// A span that lasts as long as this does, and is the parent of what its thread publishes. With no
/// tracer it does nothing.
class OpenSpan {
 public:
  /// For a publish. It adds `traceparent`, and gives the envelope its trace id unless
  /// `keeps_trace_id`.
  OpenSpan(Tracer* tracer, Envelope& envelope, Headers& headers, bool keeps_trace_id);
  /// For a handler.
  OpenSpan(Tracer* tracer, const Job& job);
  OpenSpan(const OpenSpan&) = delete;
  OpenSpan& operator=(const OpenSpan&) = delete;
  ~OpenSpan();

  void fail(std::string_view error);

 private:
  void begin(Span::Kind kind, std::string_view operation, const Envelope& envelope,
             const TraceContext& parent);

  Tracer* tracer_;
  Span span_;
  TraceContext context_;
  const TraceContext* outer_ = nullptr;
};

}  // namespace koine::sdk
