#pragma once

#include <string>
#include <vector>

#include "tools/bench/delivery_checker.h"
#include "tools/bench/progress.h"
#include "tools/bench/schedule.h"
#include "tools/bench/sqs_connection.h"

namespace koine::bench {

/// Senders, and receivers that delete what they get, all in batches of up to 10 and in one loop.
/// What it is given by reference must outlive it.
class SqsTraffic {
 public:
  SqsTraffic(const Options& options, std::string queue, Tally& tally, Progress& progress);

  /// Creates the queue, which must be empty if it exists, and connects.
  Result<void> set_up();
  /// Returns when all is sent, received and deleted, or at the first fault.
  Result<void> run();
  Result<void> delete_queue(Duration timeout);

  /// Requires: it has been set up.
  [[nodiscard]] std::string broker() const { return senders_.front().connection.broker(); }
  [[nodiscard]] bool has_queue() const { return !queue_parameter_.empty(); }

 private:
  struct Sender {
    SqsConnection connection;
    Schedule schedule;
    std::uint64_t next_sequence = 0;
    /// When each message of the batch under way was due.
    std::vector<Instant> unconfirmed;
  };

  struct Receiver {
    SqsConnection connection;
    bool is_deleting = false;
  };

  Result<void> wait(Instant deadline);
  Result<void> serve(Sender& sender, bool has_event);
  Result<void> send_batch(Sender& sender);
  Result<void> serve(std::size_t index);
  Result<void> ask_for_messages(Receiver& receiver);
  Result<void> check(std::size_t receiver, std::string_view body, Instant now);
  void begin_entry(std::size_t number);
  [[nodiscard]] bool is_done(Instant now) const;
  [[nodiscard]] bool has_room() const { return tally_->owed() < options_->backlog_max(); }

  const Options* options_;
  std::string queue_;
  Tally* tally_;
  Progress* progress_;
  DeliveryChecker checker_;
  Payload stamps_{Stamp::size};
  std::string filler_;
  /// `"QueueUrl":"..."`, once the queue exists.
  std::string queue_parameter_;
  sqs::Document document_;
  Buffer parameters_;
  std::vector<Sender> senders_;
  std::vector<Receiver> receivers_;
  /// The senders' sockets, then the receivers'.
  std::vector<pollfd> sockets_;
};

}  // namespace koine::bench
