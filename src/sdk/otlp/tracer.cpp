#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <utility>

#include "base/text.h"
#include "sdk/otlp/request.h"
#include "sdk/otlp/settings.h"
#include "sdk/transport/warning.h"

namespace koine::sdk {
namespace {

constexpr std::size_t queued_span_count_max = 8192;
constexpr std::size_t batch_span_count_max = 512;
constexpr std::size_t span_text_size_max = 2 * kibibyte;
constexpr Millis export_period = std::chrono::seconds(1);
/// These double, so a batch is tried for about six seconds.
constexpr Millis export_pause_first{200};
constexpr int export_attempt_count_max = 6;

/// A job's URN, ids and error come from outside, and may be of any length.
void shorten_texts(Span& span) {
  const auto shorten = [](std::string& text) {
    if (text.size() <= span_text_size_max) return;
    text.resize(shortened(text, span_text_size_max).size());
    text.shrink_to_fit();
  };
  shorten(span.name);
  if (span.error) shorten(*span.error);
  for (Span::Attribute& attribute : span.attributes) {
    if (auto* text = std::get_if<std::string>(&attribute.second)) shorten(*text);
  }
}

class OtlpTracer final : public Tracer {
 public:
  explicit OtlpTracer(OtlpSettings settings)
      : settings_(std::move(settings)),
        client_(or_throw(HttpClient::create(settings_.http))),
        thread_([this](const std::stop_token& stop) { export_until(stop); }) {}

  void record(Span span) override {
    shorten_texts(span);
    const std::scoped_lock lock(mutex_);
    if (queued_.size() == queued_span_count_max) {
      ++overflow_count_;
      return;
    }
    queued_.push_back(std::move(span));
    if (queued_.size() == batch_span_count_max) changed_.notify_one();
  }

 private:
  void export_until(const std::stop_token& stop) {
    for (bool is_last = false; !is_last;) {
      const std::vector<Span> batch = next_batch(stop);
      const Outcome<void> sent = batch.empty() ? Outcome<void>() : send_patiently(batch, stop);
      std::unique_lock lock(mutex_);
      // A collector that is away delays the program's end by one timeout, not one for each batch.
      is_last = stop.stop_requested() && (queued_.empty() || !sent);
      const std::size_t unsent_count = batch.size() + (is_last ? queued_.size() : 0);
      const std::size_t overflow_count = std::exchange(overflow_count_, 0);
      lock.unlock();
      if (!sent) warn("{} spans were dropped: {}", unsent_count, sent.error().message);
      if (overflow_count > 0)
        warn("{} spans were dropped: the collector does not keep up", overflow_count);
    }
  }

  std::vector<Span> next_batch(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    changed_.wait_for(lock, stop, export_period,
                      [this] { return queued_.size() >= batch_span_count_max; });
    std::vector<Span> batch;
    for (; !queued_.empty() && batch.size() < batch_span_count_max; queued_.pop_front())
      batch.push_back(std::move(queued_.front()));
    return batch;
  }

  Outcome<void> send_patiently(std::span<const Span> batch, const std::stop_token& stop) {
    const std::string request = otlp_request(settings_.service_name, batch);
    Millis pause = export_pause_first;
    for (int attempt = 1;; ++attempt, pause *= 2) {
      Outcome<void> sent = send(request);
      if (sent || sent.error().kind != Fault::Kind::Lost || attempt == export_attempt_count_max ||
          stop.stop_requested())
        return sent;
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, stop, pause, [] { return false; });
    }
  }

  /// What is worth another attempt is `Lost`.
  Outcome<void> send(std::string_view request) {
    const Outcome<HttpResponse> response = client_.post(settings_.headers, request);
    KOINE_TRY(response);
    const int status = response->status;
    if (status / 100 != 2) {
      const bool is_passing = status == 429 || (status >= 502 && status <= 504);
      return Fault{is_passing ? Fault::Kind::Lost : Fault::Kind::Refused,
                   fmt::format("{} answered with status {}", client_.origin(), status)};
    }
    if (const std::size_t count = rejected_span_count(response->body); count > 0)
      warn("{} spans were dropped: {} rejected them", count, client_.origin());
    return {};
  }

  OtlpSettings settings_;
  HttpClient client_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Span> queued_;
  std::size_t overflow_count_ = 0;
  /// Last, so that it has sent what is left before the rest is destroyed.
  std::jthread thread_;
};

}  // namespace

std::shared_ptr<Tracer> otlp_tracer(OtlpOptions options) {
  return std::make_shared<OtlpTracer>(or_throw(read_otlp_settings(std::move(options))));
}

}  // namespace koine::sdk
