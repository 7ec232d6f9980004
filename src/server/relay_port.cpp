#include "server/relay_port.h"

#include <algorithm>

#include "base/byte_reader.h"

namespace koine {
namespace {

constexpr std::uint8_t relay_version = 1;

/// Reads another broker's introduction, and from then on is the door that it names.
class RelayPort final : public RelayingDoor {
 public:
  RelayPort(Gate& gate, Link& link, DoorCommons& commons)
      : gate_(gate), link_(link), commons_(commons) {}

  Progress receive(ByteView input) override {
    if (door_) return door_->receive(input);
    ByteReader whole(input);
    ByteReader fields(whole.take(whole.get<std::uint16_t>()));
    if (!whole.ok()) return {};
    const bool is_known = fields.get<std::uint8_t>() == relay_version;
    const auto kind = std::ranges::find(door_kinds(), fields.get_sized(), &DoorKind::name);
    const std::string_view address = fields.get_sized();
    Endpoint own_end{std::string(fields.get_sized()), fields.get<std::uint16_t>()};
    const bool is_encrypted = fields.get<std::uint8_t>() != 0;
    const unsigned hop_count = fields.get<std::uint8_t>();
    if (!is_known || !fields.ok() || kind == door_kinds().end()) {
      link_.log_end("it is a broker of a release that this one does not understand",
                    log::Level::Warning);
      link_.close();
      return {input.size()};
    }
    link_.set_door(kind->name);
    link_.set_own_end(std::move(own_end));
    link_.stand_in(fmt::format("{} client {}", kind->name, address), is_encrypted, hop_count);
    door_ = open_roaming_door(*kind, gate_, link_, commons_);
    Progress progress = door_->receive(whole.rest());
    progress.consumed += input.size() - whole.rest().size();
    return progress;
  }

  void on_wake() override {
    if (door_) door_->on_wake();
  }
  void on_shutdown() override {
    if (door_) door_->on_shutdown();
  }
  [[nodiscard]] bool is_relaying() const override { return door_ && door_->is_relaying(); }
  void end_input() override {
    if (door_) door_->end_input();
  }

 private:
  Gate& gate_;
  Link& link_;
  DoorCommons& commons_;
  std::unique_ptr<RelayingDoor> door_;
};

}  // namespace

void write_introduction(Buffer& out, const Link& link) {
  Buffer fields;
  fields.put(relay_version);
  for (const std::string_view text :
       {link.door(), link.address(), std::string_view(link.own_end().host)})
    fields.put_sized(text);
  fields.put(link.own_end().port);
  fields.put(static_cast<std::uint8_t>(link.is_encrypted()));
  fields.put(static_cast<std::uint8_t>(link.hop_count() + 1));
  out.put(static_cast<std::uint16_t>(fields.size()));
  out.append(fields.view());
}

std::unique_ptr<RelayingDoor> open_relay_port(Gate& gate, Link& link, DoorCommons& commons) {
  return std::make_unique<RelayPort>(gate, link, commons);
}

const DoorKind& relay_kind() {
  // Only `open_roaming_door` opens it.
  static constexpr DoorKind kind{"cluster", "koine", 25672};
  return kind;
}

}  // namespace koine
