#pragma once

#include <map>
#include <memory>

#include "access/transaction.h"
#include "doors/amqp10/engine/refusal.h"

namespace koine::amqp10 {

class Unsettled;

/// What is left of one when it is destroyed is rolled back.
class OpenTransaction {
 public:
  /// A delivery that the client has ended inside the transaction.
  struct Retirement {
    std::weak_ptr<Unsettled> session;
    std::uint64_t number = 0;
    LeaseToken lease;
    Settlement settlement{};
    Descriptor outcome{};
  };

  OpenTransaction(HostHandle& handle, std::string id)
      : handle_(handle), id_(std::move(id)), work_(handle) {}
  OpenTransaction(const OpenTransaction&) = delete;
  OpenTransaction& operator=(const OpenTransaction&) = delete;
  ~OpenTransaction();

  [[nodiscard]] const std::string& id() const { return id_; }
  [[nodiscard]] Transaction& work() { return work_; }
  void retire(Retirement retirement) { retirements_.push_back(std::move(retirement)); }
  /// Part of it has failed, so it can only be rolled back.
  void spoil(const std::string& reason) { spoiled_by_ = reason; }
  Handled commit();

 private:
  HostHandle& handle_;
  const std::string id_;
  Transaction work_;
  std::vector<Retirement> retirements_;
  std::optional<std::string> spoiled_by_;
};

/// The open transactions of one connection.
class Transactions {
 public:
  static constexpr std::size_t count_max = 4096;
  static constexpr std::size_t id_size_max = 32;

  /// Gives its id.
  Result<std::string, Refusal> declare(HostHandle& handle);
  [[nodiscard]] Result<OpenTransaction*, Refusal> find(ByteView id);
  /// Does nothing if there is no such one.
  void erase(const std::string& id) { open_.erase(id); }

 private:
  std::map<std::string, OpenTransaction, std::less<>> open_;
  std::uint64_t declared_count_ = 0;
};

/// Commits messages that belong together. Refuses, though others may have been stored, if a queue
/// did not take one.
Handled commit_whole(Transaction& work, const Transaction::OnPublished& on_published = {});

}  // namespace koine::amqp10
