#include <algorithm>

#include "tools/bench/driver.h"
#include "tools/bench/framed_link.h"
#include "wire/resp/reply.h"

namespace koine::bench {
namespace {

/// A reply, or a part of one: an array is its header, and then its elements.
struct RedisItem {
  char kind = 0;
  /// An integer, or the size of an array or of a bulk string.
  std::int64_t number = 0;
  ByteView text;
};

/// Product and version, from the answer to `INFO`.
std::string redis_product(std::string_view info) {
  for (const auto& [product, field] :
       {std::pair<std::string, std::string_view>{"Koine ", "koine_version:"},
        {"Redis ", "redis_version:"}}) {
    const std::size_t found = info.find(field);
    if (found == std::string_view::npos) continue;
    const std::string_view rest = info.substr(found + field.size());
    return product + printable(rest.substr(0, rest.find('\r')));
  }
  return "";
}

class RedisLink final : public FramedLink<RedisItem> {
 public:
  using FramedLink::FramedLink;

  Result<void> log_in(const Url& url) {
    if (!url.has_credentials) return {};
    KOINE_TRY(url.user.empty() ? call({"AUTH", url.password})
                               : call({"AUTH", url.user, url.password}));
    return {};
  }

  void send(std::initializer_list<ByteView> command) {
    // A request has the shape of a reply that is an array of strings.
    resp::Reply request(output_, resp::Protocol::Resp2);
    request.array(command.size());
    for (const ByteView word : command) request.bulk(word);
  }

  /// Requires: the reply is no array.
  Result<RedisItem> call(std::initializer_list<ByteView> command) {
    send(command);
    return await();
  }

 private:
  Taken take() override {
    const ByteView input = input_.view();
    const std::size_t line_size = input.find("\r\n");
    if (line_size == ByteView::npos) return std::nullopt;
    if (line_size == 0) return unreadable(Protocol::Redis);
    RedisItem item{.kind = input.front(), .text = input.substr(1, line_size - 1)};
    if (item.kind == '-') return broker_error(item.text);
    std::size_t size = line_size + 2;
    if (item.kind != '+') {
      item.number = parse_integer<std::int64_t>(item.text).value_or(-1);
      // No command that it sends is answered with a null.
      if (item.number < 0) return unreadable(Protocol::Redis);
    }
    if (item.kind == '$') {
      item.text = input.substr(size, item.number);
      size += static_cast<std::size_t>(item.number) + 2;
      if (input.size() < size) return std::nullopt;
    }
    input_.consume(size);
    return item;
  }
};

/// Pipelines an `RPUSH` for each message.
class RedisPublisher final : public PublisherOver<RedisLink> {
 public:
  using PublisherOver::PublisherOver;

  Result<void> on_readable() override {
    return connection().read([this](const RedisItem& item, Instant now) -> Result<void> {
      return item.kind == ':' ? confirm(++answered_, false, now) : unreadable(Protocol::Redis);
    });
  }

 private:
  void write_batch() override {
    while (has_next(link().output().size())) {
      connection().send({"RPUSH", context_.queue(), next_body()});
    }
  }

  std::uint64_t answered_ = 0;
};

/// Pipelines `BLMPOP`. A pop is its own acknowledgement, so each takes up to `ack_every` elements,
/// and those under way take up to `prefetch`.
class RedisConsumer final : public ConsumerOver<RedisLink> {
 public:
  using ConsumerOver::ConsumerOver;

  Result<void> prepare() override {
    constexpr std::uint32_t pops_max = 1024;
    const std::uint32_t count = std::min(context_.options.ack_every, full_credit());
    count_ = std::to_string(count);
    for (std::uint32_t pops = std::min(full_credit() / count, pops_max); pops > 0; --pops) pop();
    return {};
  }

  Result<void> on_readable() override {
    return connection().read(
        [this](const RedisItem& item, Instant now) { return on_item(item, now); });
  }

 private:
  /// An array of two, the key, and the array of the elements.
  static constexpr std::string_view reply_head = "*$*";

  void pop() { connection().send({"BLMPOP", "0", "1", context_.queue(), "LEFT", "COUNT", count_}); }

  Result<void> on_item(const RedisItem& item, Instant now) {
    if (head_items_ < reply_head.size()) {
      if (item.kind != reply_head[head_items_++]) return unreadable(Protocol::Redis);
      elements_left_ = item.number;
      return {};
    }
    KOINE_TRY(check(item.text, now));
    if (--elements_left_ > 0) return {};
    head_items_ = 0;
    pop();
    return {};
  }

  std::string count_;
  /// How much of `reply_head` has come.
  std::size_t head_items_ = 0;
  std::int64_t elements_left_ = 0;
};

class RedisDriver final : public Driver {
 public:
  using Driver::Driver;

  Result<std::uint64_t> declare() override {
    Result<RedisLink> connection = connect();
    KOINE_TRY(connection);
    const Result<RedisItem> info = connection->call({"INFO", "server"});
    KOINE_TRY(info);
    has_reached_broker_ = true;
    context_.name_broker(redis_product(info->text));
    const Result<RedisItem> length = connection->call({"LLEN", context_.queue()});
    KOINE_TRY(length);
    return static_cast<std::uint64_t>(length->number);
  }

  Result<std::unique_ptr<Publisher>> open_publisher(std::uint32_t index) override {
    return prepared<RedisPublisher>(connect(), index);
  }

  Result<std::unique_ptr<Consumer>> open_consumer(std::uint32_t index) override {
    return prepared<RedisConsumer>(connect(), index);
  }

  Result<void> tidy_up(Duration timeout) override {
    if (!is_queue_temporary() || !has_reached_broker_) return {};
    Result<RedisLink> connection = open_link<RedisLink>(url_, timeout);
    KOINE_TRY(connection);
    KOINE_TRY(connection->call({"DEL", context_.queue()}));
    return {};
  }

 private:
  Result<RedisLink> connect() { return open_link<RedisLink>(url_, context_.options.timeout()); }

  bool has_reached_broker_ = false;
};

}  // namespace

std::unique_ptr<Driver> make_redis_driver(const Url& url, Context& context) {
  return std::make_unique<RedisDriver>(url, context);
}

}  // namespace koine::bench
