#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include "koine/job.h"
#include "koine/json.h"
#include "koine/worker_options.h"

namespace koine::sdk {

/// Runs the jobs of one queue. A job succeeds when its handler returns, and fails when it throws.
class Worker {
 public:
  using Handler = std::function<void(const Job&)>;

  /// Throws `Error` if the URL or an option is wrong. Connects only when it runs.
  explicit Worker(std::string_view url, WorkerOptions options = {});
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  /// Waits for any handler that `run` has abandoned.
  ~Worker();

  /// `handler` takes `(const Job&)`, `(const T&)` or `(const T&, const Job&)`, where `T` is `Json`
  /// or a type with `from_json`. Data that does not fit `T` fails the job.
  template <typename Function>
  Worker& on(std::string urn, Function handler) {
    return add(std::move(urn), adapt(std::function(std::move(handler))));
  }

  /// For every URN that has no handler of its own.
  template <typename Function>
  Worker& otherwise(Function handler) {
    return add({}, adapt(std::function(std::move(handler))));
  }

  /// Works until `stop`, SIGTERM, SIGINT or `until`, and returns how many deliveries it took. It
  /// reconnects for as long as it must, but throws `Error` if the first connection fails or the
  /// broker refuses it.
  std::size_t run(Until until = {});

  /// Takes no new job, and lets those that are running finish within `shutdown_timeout`. A second
  /// call gives them back at once. Any thread may call it, a handler too.
  void stop();

 private:
  template <typename Returned, typename Data, typename... MaybeJob>
  static Handler adapt(std::function<Returned(Data, MaybeJob...)> handler) {
    static_assert(std::is_void_v<Returned>, "a handler returns nothing: it fails by throwing");
    if constexpr (std::is_same_v<std::remove_cvref_t<Data>, Job>) {
      return handler;
    } else {
      return [handler = std::move(handler)](const Job& job) {
        auto data = Json::parse(job.data).template get<std::remove_cvref_t<Data>>();
        handler(std::forward<Data>(data), static_cast<MaybeJob>(job)...);
      };
    }
  }

  Worker& add(std::string urn, Handler handler);

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace koine::sdk
