#include <future>

#include "options.h"
#include "probe.h"

namespace koine::sdk::probe {
namespace {

std::vector<std::shared_ptr<IdempotencyStore>> idempotency_stores;

/// Calls `method` for each of the order's `ids`, which `threads` threads share among them.
template <typename Method>
Json for_each_id(const Json& order, Method method) {
  const auto store = store_numbered(order.at("store"));
  const std::vector<std::string> ids = order.at("ids");
  const std::size_t thread_count = order.value("threads", 1U);
  std::vector<Json> answers(ids.size());
  const auto share = [&](std::size_t first) {
    for (std::size_t i = first; i < ids.size(); i += thread_count) {
      if constexpr (std::is_void_v<decltype(std::invoke(method, store, ids[i]))>)
        std::invoke(method, store, ids[i]);
      else
        answers[i] = std::invoke(method, store, ids[i]);
    }
  };
  std::vector<std::future<void>> shares(thread_count);
  for (std::size_t i = 0; i < thread_count; ++i)
    shares[i] = std::async(std::launch::async, share, i);
  for (std::future<void>& each : shares) each.get();
  return answers;
}

const Operations idempotency_operations{
    {"idempotency_store",
     [](const Json& order) {
       idempotency_stores.push_back(open_idempotency_store(order.at("url").get<std::string>(),
                                                           millis(order, "keep_for_ms")));
       return idempotency_stores.size() - 1;
     }},
    {"seen", [](const Json& order) { return for_each_id(order, &IdempotencyStore::seen); }},
    {"remember", [](const Json& order) { return for_each_id(order, &IdempotencyStore::remember); }},
    {"forget", [](const Json& order) { return for_each_id(order, &IdempotencyStore::forget); }},
};

}  // namespace

std::shared_ptr<IdempotencyStore> store_numbered(std::size_t number) {
  return idempotency_stores.at(number);
}

}  // namespace koine::sdk::probe
