#pragma once

#include <functional>
#include <map>

#include "sdk/rules.h"

namespace koine::sdk {

/// The user's handlers, with what the options put around each: a span, the idempotency store,
/// decryption and the schema.
class Handlers {
 public:
  using Handler = std::function<void(const Job&)>;

  /// Requires: `options` outlives this.
  explicit Handlers(const WorkerOptions& options) : options_(options) {}

  /// An empty URN stands for all those that have no handler.
  void add(std::string urn, Handler handler) {
    by_urn_.insert_or_assign(std::move(urn), std::move(handler));
  }

  [[nodiscard]] const Handler* find(std::string_view urn) const;

  /// Nothing if the job succeeds, or has before.
  [[nodiscard]] std::optional<JobFailure> run(const Handler& handler, const Job& job) const;

 private:
  void run_once(const Handler& handler, const Job& job, bool& was_tried) const;
  void run_checked(const Handler& handler, const Job& job) const;

  const WorkerOptions& options_;
  std::map<std::string, Handler, std::less<>> by_urn_;
};

}  // namespace koine::sdk
