#include <fmt/core.h>

#include <algorithm>

#include "base/ambient.h"
#include "base/text.h"
#include "tools/bench/driver.h"
#include "tools/bench/sqs_connection.h"
#include "wire/sqs/characters.h"

namespace koine::bench {
namespace {

constexpr std::size_t sqs_batch_count_max = 10;

std::string json_member(std::string_view name, std::string_view text) {
  return fmt::format(R"("{}":{})", name, sqs::to_json({sqs::Node::Kind::String, {}, text}));
}

/// Builds the parameters of the requests to one queue, one request at a time.
class SqsParameters {
 public:
  void set_queue(std::string_view url) { queue_ = json_member("QueueUrl", url); }
  [[nodiscard]] bool has_queue() const { return !queue_.empty(); }

  /// `members` is empty, or starts with a comma.
  [[nodiscard]] std::string with(std::string_view members) const {
    return fmt::format("{{{}{}}}", queue_, members);
  }

  /// Entry 0 begins a batch. The caller appends the member's value.
  Buffer& add_entry(std::size_t number, std::string_view member) {
    if (number == 0) {
      batch_.clear();
      batch_.append(fmt::format(R"({{{},"Entries":[)", queue_));
    }
    batch_.append(number == 0 ? R"({"Id":")" : R"(},{"Id":")");
    batch_.append(std::to_string(number));
    batch_.append(R"(",")");
    batch_.append(member);
    batch_.append(R"(":)");
    return batch_;
  }

  ByteView finish_batch() {
    batch_.append("}]}");
    return batch_.view();
  }

 private:
  std::string queue_;
  Buffer batch_;
};

class SqsPublisher final : public PublisherOver<SqsConnection> {
 public:
  SqsPublisher(SqsConnection connection, std::uint32_t index, Context& context,
               SqsParameters& parameters)
      : PublisherOver(std::move(connection), index, context), parameters_(parameters) {}

  Result<void> on_readable() override {
    const Result<std::optional<sqs::Node>> answer = connection().read();
    KOINE_TRY(answer);
    if (!*answer) return {};
    if ((*answer)->children_of("Successful").size() != batch_count_) {
      return Failure{"protocol error: the answer to a batch does not name all its messages"};
    }
    return confirm(sent(), true, instant_now());
  }

 private:
  [[nodiscard]] std::uint64_t credit() const override {
    if (connection().is_busy()) return 0;
    return std::min(sqs_batch_count_max, sqs_size_max / context_.options.size);
  }

  void write_batch() override {
    // The credit already bounds its size.
    for (batch_count_ = 0; has_next(0); ++batch_count_) {
      Buffer& entry = parameters_.add_entry(batch_count_, "MessageBody");
      entry.put('"');
      entry.append(next_body());
      entry.put('"');
    }
    connection().request("SendMessageBatch", parameters_.finish_batch());
  }

  SqsParameters& parameters_;
  std::size_t batch_count_ = 0;
};

/// Long-polls for a batch, deletes it, and polls again.
class SqsConsumer final : public ConsumerOver<SqsConnection> {
 public:
  SqsConsumer(SqsConnection connection, std::uint32_t index, Context& context,
              SqsParameters& parameters)
      : ConsumerOver(std::move(connection), index, context),
        parameters_(parameters),
        poll_(parameters.with(fmt::format(R"(,"MaxNumberOfMessages":{},"WaitTimeSeconds":20)",
                                          sqs_batch_count_max))) {}

  Result<void> prepare() override {
    ask_for_messages();
    return {};
  }

  Result<void> on_readable() override {
    const Result<std::optional<sqs::Node>> answer = connection().read();
    KOINE_TRY(answer);
    if (!*answer) return {};
    const std::span<const sqs::Node> messages = (*answer)->children_of("Messages");
    is_deleting_ = !messages.empty();
    if (!is_deleting_) {
      ask_for_messages();
      return {};
    }
    const Instant now = instant_now();
    for (std::size_t entry = 0; entry < messages.size(); ++entry) {
      KOINE_TRY(check(messages[entry].text_of("Body"), now));
      sqs::append_json_string(parameters_.add_entry(entry, "ReceiptHandle"),
                              messages[entry].text_of("ReceiptHandle"));
    }
    connection().request("DeleteMessageBatch", parameters_.finish_batch());
    return {};
  }

  [[nodiscard]] bool awaits_broker() const override { return is_deleting_; }

 private:
  void ask_for_messages() { connection().request("ReceiveMessage", poll_); }

  SqsParameters& parameters_;
  std::string poll_;
  bool is_deleting_ = false;
};

class SqsDriver final : public Driver {
 public:
  using Driver::Driver;

  Result<std::uint64_t> declare() override {
    Result<SqsConnection> connection = connect();
    KOINE_TRY(connection);
    const Result<sqs::Node> created = connection->call(
        "CreateQueue", fmt::format("{{{}}}", json_member("QueueName", context_.queue())));
    KOINE_TRY(created);
    parameters_.set_queue(created->text_of("QueueUrl"));
    context_.name_broker(connection->broker());
    const Result<sqs::Node> counted =
        connection->call("GetQueueAttributes",
                         parameters_.with(R"(,"AttributeNames":["ApproximateNumberOfMessages"])"));
    KOINE_TRY(counted);
    const std::span<const sqs::Node> counts = counted->children_of("Attributes");
    return counts.empty() ? 0 : parse_integer<std::uint64_t>(counts.front().text).value_or(0);
  }

  Result<std::unique_ptr<Publisher>> open_publisher(std::uint32_t index) override {
    return prepared<SqsPublisher>(connect(), index, parameters_);
  }

  Result<std::unique_ptr<Consumer>> open_consumer(std::uint32_t index) override {
    return prepared<SqsConsumer>(connect(), index, parameters_);
  }

  Result<void> tidy_up(Duration timeout) override {
    if (!is_queue_temporary() || !parameters_.has_queue()) return {};
    Result<SqsConnection> connection = SqsConnection::open(url_, timeout, document_);
    KOINE_TRY(connection);
    KOINE_TRY(connection->call("DeleteQueue", parameters_.with("")));
    return {};
  }

 private:
  Result<SqsConnection> connect() {
    return SqsConnection::open(url_, context_.options.timeout(), document_);
  }

  sqs::Document document_;
  SqsParameters parameters_;
};

}  // namespace

std::unique_ptr<Driver> make_sqs_driver(const Url& url, Context& context) {
  return std::make_unique<SqsDriver>(url, context);
}

}  // namespace koine::bench
