#include "sdk/kafka/client.h"

#include <syslog.h>

#include <algorithm>
#include <array>
#include <future>
#include <limits>
#include <thread>

#include "base/text.h"
#include "sdk/transport/ambient.h"
#include "sdk/transport/warning.h"

namespace koine::sdk {
namespace {

using namespace std::chrono_literals;

/// A name may have several addresses, and the failure of the first already counts as that of all.
constexpr Millis cut_off_grace = 1500ms;
constexpr Millis metadata_wait_min = 50ms;
constexpr Millis close_wait_max = 5s;
constexpr Millis cut_off_close_wait = 200ms;

using ErrorText = std::array<char, 512>;

bool mentions_any(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(
      words, [text](std::string_view word) { return text.find(word) != std::string_view::npos; });
}

void forward_log(const rd_kafka_t*, int level, const char* facility, const char* text) {
  // What these tell of comes to us as an error too. `CONFWARN` is about a consumer's setting that
  // a producer was given, or the reverse.
  const bool is_noise = mentions_any(facility, {"FAIL", "ERROR", "FATAL", "CONFWARN", "REQTMOUT",
                                                "GETPID", "SESSTMOUT", "MAXPOLL"});
  // There are debugging lines only if the URL asks for them.
  if (level == LOG_DEBUG || (level <= LOG_WARNING && !is_noise)) warn("librdkafka: {}", text);
}

Outcome<KafkaConf> make_conf(const KafkaProperties& properties) {
  KafkaConf conf(rd_kafka_conf_new());
  for (const auto& [name, value] : properties) {
    // Its own text would quote the value, which may be a secret.
    ErrorText unused{};
    const rd_kafka_conf_res_t result =
        rd_kafka_conf_set(conf.get(), name.c_str(), value.c_str(), unused.data(), unused.size());
    if (result == RD_KAFKA_CONF_UNKNOWN)
      return refused("librdkafka has no setting {}", in_quotes(name));
    if (result != RD_KAFKA_CONF_OK)
      return refused("librdkafka does not take that value for {}", in_quotes(name));
  }
  rd_kafka_conf_set_log_cb(conf.get(), forward_log);
  rd_kafka_conf_set_events(conf.get(),
                           RD_KAFKA_EVENT_DR | RD_KAFKA_EVENT_ERROR | RD_KAFKA_EVENT_REBALANCE);
  return conf;
}

}  // namespace

int kafka_wait(Millis wait) {
  return static_cast<int>(std::min<std::int64_t>(wait.count(), std::numeric_limits<int>::max()));
}

Outcome<std::unique_ptr<KafkaClient>> KafkaClient::connect(rd_kafka_type_t type,
                                                           KafkaProperties defaults,
                                                           const KafkaSettings& settings) {
  defaults.insert(defaults.end(), {{"client.id", "koine-sdk"},
                                   {"socket.nagle.disable", "true"},
                                   {"socket.keepalive.enable", "true"},
                                   {"reconnect.backoff.ms", "50"},
                                   {"reconnect.backoff.max.ms", "1000"}});
  defaults.insert(defaults.end(), settings.properties.begin(), settings.properties.end());
  Outcome<KafkaConf> conf = make_conf(defaults);
  KOINE_TRY(conf);
  ErrorText error{};
  rd_kafka_t* const handle = rd_kafka_new(type, conf->get(), error.data(), error.size());
  if (handle == nullptr) return refused("librdkafka cannot start: {}", error.data());
  // The handle has taken it over.
  std::ignore = conf->release();
  auto client = std::make_unique<KafkaClient>(handle, settings);
  KOINE_TRY(client->metadata(nullptr));
  return client;
}

KafkaClient::KafkaClient(rd_kafka_t* handle, const KafkaSettings& settings)
    : handle_(handle),
      events_(rd_kafka_queue_get_main(handle)),
      brokers_(settings.brokers),
      timeout_(settings.timeout) {}

KafkaClient::~KafkaClient() {
  events_.reset();
  // Without a broker, librdkafka may wait here for a whole session.
  std::packaged_task<void()> destroy([handle = handle_] { rd_kafka_destroy(handle); });
  const std::future<void> destroyed = destroy.get_future();
  std::thread thread(std::move(destroy));
  const Millis wait = seems_cut_off() ? cut_off_close_wait : std::min(timeout_, close_wait_max);
  if (destroyed.wait_for(wait) == std::future_status::ready)
    thread.join();
  else
    thread.detach();
}

KafkaEvent KafkaClient::poll(Millis wait) {
  while (true) {
    KafkaEvent event(rd_kafka_queue_poll(events_.get(), kafka_wait(wait)));
    if (rd_kafka_event_type(event.get()) != RD_KAFKA_EVENT_ERROR) return event;
    note_error(event.get());
    wait = {};
  }
}

void KafkaClient::note_error(rd_kafka_event_t* event) {
  const rd_kafka_resp_err_t code = rd_kafka_event_error(event);
  const std::string_view text = rd_kafka_event_error_string(event);
  const bool are_all_down = code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN;
  // A consumer is not always told that all are down, so any failure raises the doubt. While the
  // first connection is being made, the next broker of the list may still answer.
  if (!cut_off_since_ && (are_all_down || has_had_answer_)) cut_off_since_ = instant_now();
  if (are_all_down) return;
  last_error_ = text;
  if (failure_) return;
  // A connection that breaks during the login is reported under the login's code.
  const bool is_broken = mentions_any(text, {"transport failure", "Timed out", "Disconnected"});
  if (rd_kafka_event_error_is_fatal(event) != 0)
    failure_ = lost("the Kafka client of {} has broken down: {}", brokers_, text);
  else if (code == RD_KAFKA_RESP_ERR__AUTHENTICATION && !is_broken)
    failure_ = refused("Kafka refused the login: {}", text);
  else if (mentions_any(text, {"certificate verify", "alert unknown ca", "certificate required",
                               "bad certificate"}))
    failure_ = refused("a certificate was not accepted: {}", text);
}

Outcome<void> KafkaClient::verdict() const {
  if (failure_) return *failure_;
  return {};
}

void KafkaClient::note_answer() {
  has_had_answer_ = true;
  cut_off_since_.reset();
  last_error_.clear();
}

Fault KafkaClient::no_answer() const {
  return lost("no answer from Kafka at {}{}{}", brokers_, last_error_.empty() ? "" : ": ",
              last_error_);
}

Fault KafkaClient::give_up() {
  if (!cut_off_since_) cut_off_since_ = instant_now();
  return no_answer();
}

Outcome<void> KafkaClient::check() {
  while (poll({})) {
  }
  KOINE_TRY(verdict());
  if (!seems_cut_off()) return {};
  KOINE_TRY(metadata(nullptr));
  return {};
}

Outcome<KafkaMetadata> KafkaClient::metadata(rd_kafka_topic_t* topic) {
  const Instant start = instant_now();
  Instant deadline = start + timeout_;
  // The request hears nothing of a refusal, so it is made in short tries that grow longer.
  for (Millis wait = metadata_wait_min; instant_now() < deadline; wait *= 2) {
    const rd_kafka_metadata_t* answer = nullptr;
    const Instant try_end = std::min(instant_now() + wait, deadline);
    const rd_kafka_resp_err_t code =
        rd_kafka_metadata(handle_, 0, topic, &answer, kafka_wait(time_until(try_end)));
    KafkaMetadata owned(code == RD_KAFKA_RESP_ERR_NO_ERROR ? answer : nullptr);
    while (poll(owned ? Millis::zero() : time_until(try_end))) {
    }
    KOINE_TRY(verdict());
    if (owned) {
      note_answer();
      return owned;
    }
    if (cut_off_since_)
      deadline = std::min(deadline, std::max(*cut_off_since_, start) + cut_off_grace);
  }
  return give_up();
}

Fault KafkaClient::to_fault(rd_kafka_resp_err_t code, std::string_view deed) const {
  Fault fault = lost("could not {} at {}: {}", deed, brokers_, rd_kafka_err2str(code));
  switch (code) {
    case RD_KAFKA_RESP_ERR__INVALID_ARG:
    case RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC:
    case RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART:
    case RD_KAFKA_RESP_ERR_TOPIC_EXCEPTION:
    case RD_KAFKA_RESP_ERR_MSG_SIZE_TOO_LARGE:
    case RD_KAFKA_RESP_ERR_RECORD_LIST_TOO_LARGE:
    case RD_KAFKA_RESP_ERR_INVALID_MSG:
    case RD_KAFKA_RESP_ERR_INVALID_RECORD:
    case RD_KAFKA_RESP_ERR_INVALID_TIMESTAMP:
    case RD_KAFKA_RESP_ERR_POLICY_VIOLATION:
    case RD_KAFKA_RESP_ERR_INVALID_GROUP_ID:
    case RD_KAFKA_RESP_ERR_INVALID_SESSION_TIMEOUT:
    case RD_KAFKA_RESP_ERR_INCONSISTENT_GROUP_PROTOCOL:
    case RD_KAFKA_RESP_ERR_GROUP_MAX_SIZE_REACHED:
    case RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_GROUP_AUTHORIZATION_FAILED:
    case RD_KAFKA_RESP_ERR_CLUSTER_AUTHORIZATION_FAILED: fault.kind = Fault::Kind::Refused; break;
    default: break;
  }
  return fault;
}

}  // namespace koine::sdk
