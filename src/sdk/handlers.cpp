#include "sdk/handlers.h"

#include <boost/core/demangle.hpp>

#include <typeinfo>

#include "base/text.h"
#include "sdk/payload.h"
#include "sdk/spans.h"
#include "sdk/transport/warning.h"

namespace koine::sdk {

const Handlers::Handler* Handlers::find(std::string_view urn) const {
  auto found = by_urn_.find(urn);
  if (found == by_urn_.end()) found = by_urn_.find("");
  return found != by_urn_.end() ? &found->second : nullptr;
}

std::optional<JobFailure> Handlers::run(const Handler& handler, const Job& job) const {
  OpenSpan span(options_.tracer.get(), job);
  JobFailure failure;
  try {
    run_once(handler, job, failure.was_tried);
    return std::nullopt;
  } catch (const std::exception& error) {
    failure.error = error.what();
    failure.exception = boost::core::demangle(typeid(error).name());
  } catch (...) {
    failure.error = "the handler threw something that is no std::exception";
  }
  span.fail(failure.error);
  return failure;
}

void Handlers::run_once(const Handler& handler, const Job& job, bool& was_tried) const {
  IdempotencyStore* const store = job.meta.id.empty() ? nullptr : options_.idempotency.get();
  was_tried = false;
  if (store != nullptr && store->seen(job.meta.id)) return;
  was_tried = true;
  run_checked(handler, job);
  try {
    if (store != nullptr) store->remember(job.meta.id);
  } catch (const std::exception& error) {
    // To fail the job now would be the one sure way to run it twice.
    warn("job {} succeeded, but could not be remembered: {}", in_quotes(job.meta.id), error.what());
  }
}

void Handlers::run_checked(const Handler& handler, const Job& job) const {
  // A copy, so that what is retried or dead-lettered stays encrypted.
  std::optional<Job> decrypted;
  if (options_.cipher) {
    decrypted.emplace(job).data = options_.schemas->unprotect(job.job, job.data, *options_.cipher);
  }
  const Job& plain = decrypted ? *decrypted : job;
  require_valid(options_.schemas.get(), plain.job, plain.data);
  handler(plain);
}

}  // namespace koine::sdk
