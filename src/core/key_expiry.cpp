#include "core/key_expiry.h"

namespace koine {
namespace {

/// By the estimate of their memory, since freeing it is the work.
constexpr std::size_t expired_size_per_turn = mebibyte;

}  // namespace

void KeyExpiry::advance() {
  const keys::KeySpace& keys = context_.state.keys();
  const std::size_t before = keys.footprint();
  while (before - keys.footprint() < expired_size_per_turn && may_record()) {
    const auto next = keys.next_to_expire();
    if (!next || next->when >= context_.now.wall) return;
    context_.recorder.record(record::KeyChanged{next->key, keys::Erased{}});
  }
}

Instant KeyExpiry::deadline() const {
  const auto next = context_.state.keys().next_to_expire();
  if (!next || !may_record()) return never;
  return next->when < context_.now.wall ? context_.now.instant
                                        : context_.instant_of(next->when) + Millis(1);
}

}  // namespace koine
