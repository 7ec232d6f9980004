#include "access/group_handle.h"
#include "doors/amqp10/artemis.h"
#include "doors/amqp10/engine/client.h"

namespace koine::amqp10::artemis {
namespace {

class Browser final : public Outlet {
 public:
  Browser(const Attaching& attaching, std::string queue, Filter filter)
      : Outlet(attaching), queue_(std::move(queue)), spec_{std::move(filter)} {
    ++client().browser_count;
  }
  ~Browser() override { --client().browser_count; }

  Handled on_room() override {
    wake();
    return {};
  }

  Handled on_wake() override {
    using namespace std::chrono_literals;
    if (!can_send()) return {};
    const Answer<bool> is_at_end = show_some();
    if (!is_at_end && is_at_end.error() != Error::Busy)
      return to_refusal(is_at_end.error(), queue_);
    const bool has_seen_all = is_at_end && *is_at_end;
    if (has_seen_all) finish_drain();
    // No consumer stands for it in the queue, so nothing tells it of new messages or of the disk.
    const bool must_wait = !is_at_end || client().link.is_congested();
    wake_at(host().instant() + (has_seen_all ? 100ms : Millis(must_wait ? 2 : 0)));
    return {};
  }

 private:
  Answer<bool> show_some() {
    const Answer<QueueInfo> info = host().peek_queue(queue_);
    KOINE_TRY(info);
    cursors_.resize(info->spec->partitions);
    const auto show = [this](const Sighting& sighting) {
      if (!can_send() || client().link.is_congested()) return false;
      send(client().composer.compose(host(), sighting.delivery, ArtemisDresser()), nullptr);
      return true;
    };
    // The last partition has the highest priority.
    for (auto partition = static_cast<std::uint32_t>(cursors_.size()); partition-- > 0;) {
      Place place{partition, cursors_[partition]};
      const Answer<bool> is_at_end = GroupHandle(host(), queue_, "").browse(spec_, place, show);
      cursors_[partition] = place.offset;
      if (!is_at_end || !*is_at_end) return is_at_end;
    }
    return true;
  }

  const std::string queue_;
  const BrowseSpec spec_;
  std::vector<Offset> cursors_;
};

}  // namespace

Opened open_browser(const Attaching& attaching, std::string queue, Filter filter) {
  if (attaching.client.browser_count == Client::browsers_max) {
    return refuse(condition::limit_exceeded, "a connection may have {} browsers",
                  Client::browsers_max);
  }
  return std::make_unique<Browser>(attaching, std::move(queue), std::move(filter));
}

}  // namespace koine::amqp10::artemis
