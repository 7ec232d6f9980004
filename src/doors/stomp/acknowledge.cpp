#include "doors/stomp/destinations.h"
#include "doors/stomp/session.h"

namespace koine::stomp {
namespace {

/// Each version has its own header for it, and clients mix them up.
Result<std::string_view, Refusal> read_id(const Frame& frame, Version version) {
  const bool is_latest = version == Version::V12;
  const std::string_view proper = is_latest ? "id" : "message-id";
  if (const auto id = frame.find(proper)) return *id;
  if (const auto id = frame.find(is_latest ? "message-id" : "id")) return *id;
  return missing_header(proper);
}

Result<Settlement, Refusal> read_settlement(const Frame& frame) {
  if (frame.command == Command::Ack) return Settlement::Accept;
  bool requeue = true;
  KOINE_TRY(read_flag(frame, "requeue", requeue));
  return requeue ? Settlement::Fail : Settlement::Reject;
}

}  // namespace

Handled acknowledge(Session& session, const Frame& frame) {
  const auto id_text = read_id(frame, session.outlet.version());
  KOINE_TRY(id_text);
  const auto settlement = read_settlement(frame);
  KOINE_TRY(settlement);
  const auto transaction = transaction_of(session, frame);
  KOINE_TRY(transaction);

  const std::optional<DeliveryId> id = session.outlet.parse_id(*id_text);
  // Handlers that run side by side answer late or out of order. That settles nothing, but it is
  // no reason to close the connection.
  Feed* feed = id ? session.feeds.with_serial(id->feed) : nullptr;
  if (feed == nullptr && id && session.feeds.has_closed(id->feed)) return {};
  if (feed == nullptr || id->number > feed->delivered_count()) {
    return Refusal{"no message " + in_quotes(*id_text) + " was sent on this connection"};
  }

  const bool cumulative = feed->spec().ack_mode == AckMode::Client;
  if (*transaction == nullptr) {
    feed->ledger().settle(id->number, cumulative, *settlement);
    return {};
  }
  OpenTransaction& open = **transaction;
  std::vector<Ledger::Item> taken;
  feed->ledger().take(id->number, cumulative, taken);
  open.work.settle(taken, *settlement);
  open.feed_serials.resize(open.work.settlement_count(), id->feed);
  return {};
}

}  // namespace koine::stomp
