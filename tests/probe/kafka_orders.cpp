#if KOINE_SDK_KAFKA

#include <thread>

#include "koine/reinjector.h"
#include "probe.h"

namespace koine::sdk::probe {
namespace {

/// A re-injector in a thread of its own, whose end is the event `reinjected`.
class Reinjecting {
 public:
  explicit Reinjecting(const Json& order)
      : reinjector_(order.at("url").get<std::string>(), order.at("queues")),
        thread_([this] { run(); }) {}
  ~Reinjecting() { reinjector_.stop(); }

 private:
  void run() try {
    emit("reinjected", {{"count", reinjector_.run()}});
  } catch (const Error& error) {
    emit("reinjected", {{"error", error.what()}});
  }

  Reinjector reinjector_;
  std::jthread thread_;
};

std::unique_ptr<Reinjecting> reinjecting;

const Operations kafka_operations{
    {"reinject",
     [](const Json& order) { return reinjecting = std::make_unique<Reinjecting>(order), Json(); }},
    {"stop_reinjecting", [](const Json&) { return reinjecting.reset(), Json(); }},
    {"default_retry_tiers",
     [](const Json&) {
       Json tiers;
       for (const Millis tier : default_retry_tiers) tiers.push_back(tier.count());
       return tiers;
     }},
};

}  // namespace
}  // namespace koine::sdk::probe

#endif
