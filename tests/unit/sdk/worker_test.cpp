#include "koine/worker.h"

#include <gmock/gmock.h>

#include <future>
#include <latch>

#include "koine/log.h"
#include "koine/producer.h"
#include "koine/redrive.h"

namespace koine::sdk::worker_test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct Order {
  int id = 0;
  std::string title;
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Order, id, title)

class Working : public testing::Test {
 protected:
  Working() {
    on_warning([this](std::string_view text) { warnings_.emplace_back(text); });
  }
  ~Working() override { on_warning({}); }

  /// Takes all that is on a queue.
  std::vector<Job> jobs_on(const std::string& queue) {
    std::vector<Job> jobs;
    Worker(url_, {.queue = queue})
        .otherwise([&](const Job& job) { jobs.push_back(job); })
        .run({.idle = 1ms});
    return jobs;
  }

  std::string url_ = "memory://" + make_envelope("name", "{}").meta.id;
  Producer producer_{url_};
  std::vector<std::string> warnings_;
};

void take_order(const Order&) {}

TEST_F(Working, AHandlerTakesTheUsersTypeOrJsonOrTheJob) {
  const std::string id = producer_.publish("typed", Order{7, "Café"});
  producer_.publish("json", {{"n", 2}});
  producer_.publish("job", {});
  producer_.publish("function", Order{});
  std::vector<std::string> seen;
  Worker worker(url_);
  worker
      .on("typed", [&](Order order,
                       const Job& job) { seen.push_back(std::move(order.title) + job.meta.id); })
      .on("json", [&](const Json& data) { seen.push_back(data.dump()); })
      .on("job", [&](const Job& job) { seen.push_back(job.data); })
      .on("function", take_order);

  EXPECT_EQ(worker.run({.deliveries = 4}), 4);

  EXPECT_THAT(seen, ElementsAre("Café" + id, R"({"n":2})", "{}"));
  EXPECT_THAT(warnings_, IsEmpty());
}

TEST_F(Working, DataThatDoesNotFitTheTypeFailsTheJob) {
  producer_.publish("typed", {{"id", "seven"}});
  Worker(url_, {.max_attempts = 1, .dead_letter = true})
      .on("typed", take_order)
      .run({.deliveries = 1});
  EXPECT_THAT(*jobs_on("default.dlq").at(0).dead_letter->exception, HasSubstr("type_error"));
}

TEST_F(Working, WhateverIsThrownTheDeadLetterIsWritten) {
  producer_.publish("bytes", {});
  producer_.publish("number", {});
  Worker(url_, {.max_attempts = 1, .dead_letter_queue = "failed"})
      .on("bytes",
          [](const Job&) { throw std::runtime_error("bad \xFF" + std::string(100'000, 'x')); })
      .on("number", [](const Job&) { throw 7; })
      .run({.deliveries = 2});
  const std::vector<Job> jobs = jobs_on("failed");
  ASSERT_EQ(jobs.size(), 2);
  EXPECT_THAT(*jobs[0].dead_letter->error, testing::StartsWith("bad xxx"));
  EXPECT_EQ(jobs[1].dead_letter->exception, std::nullopt);
}

TEST_F(Working, AnUnknownUrnFollowsItsStrategy) {
  const auto run = [&](UnknownUrn strategy, std::size_t deliveries) {
    producer_.publish("strange", {});
    Worker(url_, {.dead_letter = strategy == UnknownUrn::Fail, .on_unknown_urn = strategy})
        .run({deliveries});
    return std::pair(jobs_on("default"), jobs_on("default.dlq"));
  };
  const auto failed = run(UnknownUrn::Fail, 3);
  EXPECT_EQ(failed.second.at(0).dead_letter->reason, "unknown_urn");
  EXPECT_EQ(failed.second.at(0).attempts, 3);
  EXPECT_EQ(run(UnknownUrn::DeadLetter, 1).second.at(0).attempts, 0);
  EXPECT_EQ(run(UnknownUrn::Release, 5).first.at(0).attempts, 0);
  const auto deleted = run(UnknownUrn::Delete, 1);
  EXPECT_TRUE(deleted.first.empty() && deleted.second.empty());
}

TEST_F(Working, PoisonAndOtherVersionsReachNoHandlerAndDoNotLoop) {
  producer_.publish_encoded("default", "not json");
  producer_.publish_encoded("default", R"({"job":"u","meta":{"schema_version":2}})");
  Worker worker(url_);
  worker.otherwise([](const Job&) { ADD_FAILURE(); });
  EXPECT_EQ(worker.run({.idle = 1ms}), 6);
}

TEST_F(Working, TheHighestCountOfAttemptsDoesNotOverflow) {
  producer_.publish_encoded("default", R"({"job":"u","attempts":9223372036854775807})");
  EXPECT_EQ(Worker(url_, {.dead_letter = true}).run({.idle = 1ms}), 1);
  EXPECT_EQ(jobs_on("default.dlq").at(0).attempts, INT64_MAX);
}

TEST_F(Working, HandlersRunSideBySide) {
  std::latch all_running(4);
  for (int i = 0; i < 4; ++i) producer_.publish("meet", {});
  Worker worker(url_, {.concurrency = 4});
  EXPECT_EQ(
      worker.on("meet", [&](const Job&) { all_running.arrive_and_wait(); }).run({.deliveries = 4}),
      4);
}

TEST_F(Working, AStopLetsTheRunningJobFinishAndTakesNoOther) {
  producer_.publish("first", {});
  producer_.publish("second", {});
  Worker worker(url_);
  EXPECT_EQ(worker.otherwise([&](const Job&) { worker.stop(); }).run(), 1);
  EXPECT_THAT(jobs_on("default"), ElementsAre(testing::Field(&Job::job, "second")));
}

TEST_F(Working, AStopBeforeTheRunIsNotLost) {
  producer_.publish("waits", {});
  Worker worker(url_);
  worker.stop();
  EXPECT_EQ(worker.run(), 0);
}

TEST_F(Working, AHandlerThatHangsIsLeftBehindAndItsJobGivenBack) {
  producer_.publish("hangs", {});
  std::promise<void> release;
  Worker worker(url_, {.shutdown_timeout = 0ms});
  worker.on("hangs", [&](const Job&) {
    worker.stop();
    release.get_future().wait();
  });
  worker.run();
  EXPECT_EQ(jobs_on("default").at(0).attempts, 0);
  release.set_value();
}

TEST_F(Working, ARedriveThatThrowsLosesNothing) {
  for (int i = 0; i < 3; ++i) producer_.publish("u", {{"n", i}}, {.queue = "failed"});
  const auto select = [](const Envelope& job) {
    return job.data == R"({"n":0})" ? true : throw Error("no");
  };
  EXPECT_THROW(redrive(url_, "failed", {.to_queue = "again", .select = select}), Error);
  EXPECT_EQ(jobs_on("again").size(), 1);
  EXPECT_EQ(jobs_on("failed").size(), 2);
}

TEST_F(Working, ADryRunSaysWhereEachWouldGo) {
  producer_.publish_encoded("failed", R"({"job":"u","dead_letter":{"original_queue":"orders"}})");
  const RedriveResult result = redrive(url_, "failed", {.max = 1, .dry_run = true});
  EXPECT_EQ(result.items.at(0).to, "orders");
  EXPECT_EQ(result.redriven, 0);
  EXPECT_EQ(jobs_on("failed").size(), 1);
}

TEST_F(Working, WrongOptionsAreRefusedAtOnce) {
  EXPECT_THROW(Worker(url_, {.concurrency = 0}), Error);
  EXPECT_THROW(Worker(url_, {.max_attempts = 0}), Error);
  EXPECT_THROW(Worker(url_, {.backoff = {.first = -1s}}), Error);
  EXPECT_THROW(Worker(url_, {.dead_letter_queue = "default"}), Error);
  EXPECT_THROW(producer_.publish("u", Json::array()), Error);
  EXPECT_THROW(producer_.publish("u", {{"text", "\xFF"}}), Error);
}

}  // namespace
}  // namespace koine::sdk::worker_test
