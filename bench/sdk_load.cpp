// The C++ side of the SDK's workloads. sdk_load.py takes the same arguments and reports alike:
//   koine_sdk_load encode|decode SECONDS ENVELOPE
//   koine_sdk_load work SECONDS URL QUEUE
#include <koine/koine.h>

#include <ctime>
#include <iostream>

namespace {

using Clock = std::chrono::system_clock;
using Seconds = std::chrono::duration<double>;

/// Counts from the first tick, so that setting up is left out.
class Meter {
 public:
  explicit Meter(Seconds length) : length_(length) {}

  /// Whether there is time for more.
  bool tick(std::size_t count) {
    end_ = Clock::now();
    if (start_ == Clock::time_point()) {
      start_ = end_;
      cpu_start_ = std::clock();
    } else {
      count_ += count;
    }
    return end_ - start_ < length_;
  }

  [[nodiscard]] koine::Json report() const {
    const double seconds = Seconds(end_ - start_).count();
    return {{"seconds", seconds},
            {"started_at_unix_ms", Seconds(start_.time_since_epoch()).count() * 1000},
            {"messages_per_second", static_cast<double>(count_) / seconds},
            {"cpu_seconds", static_cast<double>(std::clock() - cpu_start_) / CLOCKS_PER_SEC}};
  }

 private:
  Seconds length_;
  Clock::time_point start_;
  Clock::time_point end_;
  std::clock_t cpu_start_ = 0;
  std::size_t count_ = 0;
};

void repeat(Meter& meter, const auto& is_right) {
  constexpr std::size_t batch = 1000;
  while (meter.tick(batch)) {
    for (std::size_t i = 0; i < batch; ++i) {
      if (!is_right()) throw koine::Error("the result is wrong");
    }
  }
}

void work(Meter& meter, const std::string& url, const std::string& queue) {
  koine::Worker worker(url, {.queue = queue});
  // As in Python, the handler gets the data parsed.
  worker.otherwise([&](const koine::Json& data) {
    if (!data.contains("order_id")) throw koine::Error("the data is wrong");
    if (!meter.tick(1)) worker.stop();
  });
  worker.run({.idle = std::chrono::seconds(1)});
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  Meter meter(Seconds(std::stod(arguments.at(1))));
  if (arguments.at(0) == "work") {
    work(meter, arguments.at(2), arguments.at(3));
  } else {
    const std::string& body = arguments.at(2);
    const koine::Envelope job = koine::decode(body);
    if (arguments[0] == "encode")
      repeat(meter, [&] { return koine::encode(job) == body; });
    else
      repeat(meter, [&] { return koine::decode(body).job == job.job; });
  }
  std::cout << meter.report() << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
