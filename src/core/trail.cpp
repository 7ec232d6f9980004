#include "core/trail.h"

#include <algorithm>

#include "core/field_codec.h"

namespace koine {
namespace {

constexpr std::size_t deaths_max = 100;

}  // namespace

void Trail::add(Death death) {
  const auto same = std::ranges::find_if(deaths, [&death](const Death& earlier) {
    return earlier.queue == death.queue && earlier.reason == death.reason;
  });
  if (same != deaths.end()) {
    ++same->count;
    std::rotate(deaths.begin(), same, same + 1);
    return;
  }
  death.is_first = deaths.empty();
  if (deaths.size() == deaths_max) deaths.erase(deaths.end() - (deaths.back().is_first ? 2 : 1));
  deaths.insert(deaths.begin(), std::move(death));
}

bool Trail::would_loop(std::string_view queue) const {
  for (const Death& death : deaths) {
    if (death.reason == DeathReason::Rejected || death.reason == DeathReason::DeliveryLimit) {
      return false;
    }
    if (death.queue == queue) return true;
  }
  // A full history forgets, so it could not show a longer loop.
  return deaths.size() == deaths_max;
}

std::string encode_trail(const Trail& trail) {
  Buffer out;
  record::Encoder(out).put(trail);
  return std::string(out.view());
}

Trail decode_trail(ByteView bytes) {
  Trail trail;
  if (!bytes.empty()) record::Decoder(bytes).get(trail);
  return trail;
}

}  // namespace koine
