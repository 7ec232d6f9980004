#include "doors/amqp10/engine/transactions.h"

#include "doors/amqp10/engine/unsettled.h"

namespace koine::amqp10 {

OpenTransaction::~OpenTransaction() {
  for (const Retirement& retirement : retirements_) {
    const std::shared_ptr<Unsettled> session = retirement.session.lock();
    if (!session || !session->on_rolled_back(retirement.number)) {
      std::ignore = handle_.settle(retirement.lease, Settlement::Fail);
    }
  }
}

Handled OpenTransaction::commit() {
  if (spoiled_by_) return refuse(condition::rolled_back, "part of it failed: {}", *spoiled_by_);
  if (!std::ranges::all_of(retirements_,
                           [this](const auto& it) { return handle_.is_live(it.lease); })) {
    return refuse(condition::rolled_back, "a message that it settles is no longer held");
  }
  // After a failure the messages that it took come back, so that their work is done again.
  KOINE_TRY(commit_whole(work_));
  for (const Retirement& it : retirements_) std::ignore = handle_.settle(it.lease, it.settlement);
  handle_.hold_for_settlements();
  for (const Retirement& it : std::exchange(retirements_, {})) {
    if (const auto session = it.session.lock()) session->on_committed(it.number, it.outcome);
  }
  return {};
}

Result<std::string, Refusal> Transactions::declare(HostHandle& handle) {
  if (open_.size() == count_max) {
    return refuse(condition::limit_exceeded, "a connection may have {} open transactions",
                  count_max);
  }
  std::string id = std::to_string(++declared_count_);
  open_.try_emplace(id, handle, id);
  return id;
}

Result<OpenTransaction*, Refusal> Transactions::find(ByteView id) {
  const auto found = open_.find(id);
  if (found != open_.end()) return &found->second;
  return refuse(condition::unknown_transaction, "there is no such transaction");
}

Handled commit_whole(Transaction& work, const Transaction::OnPublished& on_published) {
  std::optional<std::string> refuser;
  const Answer<void> committed =
      work.commit([&](const Transaction::Publish& publish, const PublishReceipt& receipt) {
        if (receipt.refused || (publish.is_sent && !receipt.routed)) refuser = publish.routing_key;
        if (on_published) on_published(publish, receipt);
      });
  KOINE_TRY(to_handled(committed, "the transaction"));
  if (!refuser) return {};
  return refuse(condition::limit_exceeded,
                "{} is full or gone and did not take a message; the others were stored",
                in_quotes(*refuser));
}

}  // namespace koine::amqp10
