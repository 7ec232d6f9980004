#include <future>

#include "contract/schema.h"
#include "support/random.h"

namespace koine::test::postgres_test {
namespace {

using postgres::Session;
using ::testing::HasSubstr;
using Kind = Journal::Outcome::Kind;

/// Another broker's view of the journal.
struct Follower : JournalDriver {
  explicit Follower(Schema& schema) : session(schema.address(), database_patience) {
    auto opened = schema.journal(worker, session);
    own = opened.get();
    journal = std::move(opened);
  }

  std::string follow() { return failure_of(own->follow(session, collector())); }

  std::string claim_from(Epoch known, const std::string& name) {
    const auto claimed = own->claim_from(known, name, collector());
    if (claimed) claim = *claimed;
    return failure_of(claimed);
  }

  Session session;
  postgres::PostgresJournal* own = nullptr;
};

class Postgres : public ::testing::Test, protected JournalDriver {
 protected:
  void SetUp() override { ASSERT_EQ(take(schema.journal(worker, session)), ""); }

  std::set<std::uint64_t> tables(const std::string& prefix) {
    return *numbered_tables(schema.session, prefix);
  }

  /// As after the promotion of a standby that had nothing from `head` on.
  void rewind(Position head) {
    schema.run(fmt::format("DELETE FROM koine_log_1 WHERE at >= {}", head));
    schema.run(fmt::format("UPDATE koine_journals SET head = {}", head));
  }

  Schema schema;
  Session session{schema.address(schema.name), database_patience};
  Follower other{schema};
};

TEST_F(Postgres, ASecondClaimFencesTheFirstOwner) {
  append("kept");
  const Position head = claim.head;
  ASSERT_EQ(other.claim_from(claim.epoch, "other"), "");

  EXPECT_FALSE(checkpoint("stale"));
  EXPECT_EQ(try_append("stale").kind, Kind::Fenced);

  EXPECT_EQ(other.append("new").position, head);
  ASSERT_EQ(take(schema.journal(worker, session)), "");
  EXPECT_EQ(replayed, (Records{"kept", "new"}));
}

TEST_F(Postgres, AnOwnerIsFencedWhenTheHeadHasGoneBack) {
  rewind(append("lost").position);
  EXPECT_EQ(try_append("next").kind, Kind::Fenced);
}

TEST_F(Postgres, OfTwoClaimsAtOnceOneWins) {
  Follower rival(schema);
  auto second = std::async(std::launch::async, [&] { return rival.claim_from(1, "rival"); });
  const bool has_other_won = other.claim_from(1, "other").empty();

  EXPECT_NE(has_other_won, second.get().empty());
  EXPECT_EQ(schema.row().owner, has_other_won ? "other" : "rival");
  EXPECT_EQ(schema.row().epoch, 2U);
}

TEST_F(Postgres, AFollowerGoesOnAcrossBatchesCheckpointsAndReleases) {
  append("old");
  ASSERT_TRUE(checkpoint("summary"));
  Records expected{"summary"};
  for (int round = 0; round < 6; ++round) {
    ASSERT_EQ(other.follow(), "");
    ASSERT_EQ(other.follow(), "");
    EXPECT_EQ(other.own->followed_head(), claim.head);
    ASSERT_TRUE(checkpoint("not for a follower"));
    while (*journal->segments().begin() < journal->replay_floor() / small_segment)
      release(*journal->segments().begin());
    expected.push_back(std::to_string(round));
    append(expected.back(), std::string(small_segment, 'x'));
  }

  ASSERT_EQ(other.claim_from(claim.epoch, "other"), "");

  EXPECT_EQ(other.replayed, expected);
  EXPECT_EQ(other.journal->replay_floor(), journal->replay_floor());
  EXPECT_EQ(other.journal->segments(), journal->segments());
}

TEST_F(Postgres, ABatchMayBeLargerThanOneQueryOfAFollowerBrings) {
  ASSERT_EQ(failure_of(create_journal(schema.session, "", 16 * mebibyte)), "");
  ASSERT_EQ(take(schema.journal(worker, session)), "");
  const Records written{Random(1).bytes(2 * mebibyte), "after"};
  const Extent first = append(written[0], std::string(15 * mebibyte, 'x'));
  const Extent last = append(written[1], "far away");

  ASSERT_EQ(take(schema.journal(worker, session)), "");

  EXPECT_TRUE(replayed == written);
  EXPECT_EQ(read({{first.position, 2}, last}), "xxfar away");
}

TEST_F(Postgres, AFollowerIsLostWhenTheLogIsFreedAheadOfIt) {
  Follower at_the_start(schema);
  ASSERT_EQ(at_the_start.follow(), "");
  append("seen");
  ASSERT_EQ(other.follow(), "");
  append("missed");
  append("r", std::string(small_segment, 'x'));
  ASSERT_TRUE(checkpoint("a") && checkpoint("b"));
  release(0);

  for (Follower* follower : {&other, &at_the_start}) {
    EXPECT_NE(follower->follow(), "");
    EXPECT_TRUE(follower->own->is_lost());
    EXPECT_NE(follower->follow(), "");
    EXPECT_NE(follower->claim_from(claim.epoch, "lost"), "");
  }
  EXPECT_EQ(schema.row().epoch, claim.epoch);
}

TEST_F(Postgres, AFollowerIsLostWhenItsLastBatchIsGoneOrReplaced) {
  Follower late(schema);
  const Position at = append("one").position;
  ASSERT_EQ(other.follow() + late.follow(), "");

  rewind(at);
  EXPECT_THAT(other.follow(), HasSubstr("has lost batches"));
  ASSERT_EQ(take(schema.journal(worker, session)), "");
  append("two");

  EXPECT_THAT(late.follow(), HasSubstr("no longer has the batch"));
  EXPECT_TRUE(other.own->is_lost() && late.own->is_lost());
}

TEST_F(Postgres, ADamagedRecordIsNoticed) {
  append("record");
  schema.run("UPDATE koine_log_1 SET bytes = set_byte(bytes, 2, 0)");
  EXPECT_THAT(other.follow(), HasSubstr("the batch at position 1 is damaged"));
  EXPECT_EQ(other.replayed, Records{});
}

TEST_F(Postgres, ADamagedCheckpointIsNoticed) {
  ASSERT_TRUE(checkpoint("summary"));
  schema.run(fmt::format("UPDATE koine_checkpoint_1_{} SET bytes = 'summery'",
                         *tables("koine_checkpoint_1_").begin()));
  EXPECT_THAT(other.follow(), HasSubstr("is damaged"));
}

TEST_F(Postgres, TheTablesOfAReleasedSegmentAndOfOldCheckpointsAreGone) {
  append("r", std::string(2 * small_segment, 'x'));
  ASSERT_TRUE(checkpoint("a") && checkpoint("b"));
  release(0);

  EXPECT_FALSE(tables("koine_segment_1_").contains(0));
  EXPECT_EQ(tables("koine_segment_1_"), journal->segments());
  EXPECT_EQ(tables("koine_checkpoint_1_").size(), 1U);
}

TEST_F(Postgres, ALongReaderDelaysOnlyTheDroppingOfSegments) {
  ASSERT_TRUE(other.session.run({"BEGIN"}) && other.session.run({"SELECT FROM koine_log_1"}));
  append("r", std::string(5 * small_segment, 'x'));
  ASSERT_TRUE(checkpoint("a") && checkpoint("b"));
  release(0);
  release(1);
  ASSERT_TRUE(tables("koine_segment_1_").contains(0));

  ASSERT_TRUE(other.session.run({"COMMIT"}));
  ASSERT_TRUE(checkpoint("c"));

  EXPECT_EQ(tables("koine_segment_1_"), journal->segments());
}

TEST_F(Postgres, ASegmentThatCannotBeAddedMakesItFullUntilOneCan) {
  constexpr auto purpose = Journal::Purpose::Messages;
  int told_count = 0;
  journal->on_room([&] { ++told_count; });
  schema.run("ALTER TABLE koine_log_1 RENAME TO away");
  ASSERT_EQ(journal->reserve(4 * small_segment, purpose), Journal::Room::Coming);
  run();
  EXPECT_EQ(told_count, 1);

  schema.run("ALTER TABLE away RENAME TO koine_log_1");
  EXPECT_EQ(journal->reserve(4 * small_segment, purpose), Journal::Room::Full);
  run();

  EXPECT_EQ(told_count, 2);
  EXPECT_EQ(journal->reserve(4 * small_segment, purpose), Journal::Room::Reserved);
}

TEST_F(Postgres, ADeletedJournalLeavesNoTable) {
  ASSERT_TRUE(checkpoint("a"));
  ASSERT_FALSE(delete_journal(schema.session, "/", std::pair{1, claim.epoch + 1}));
  ASSERT_EQ(failure_of(delete_journal(schema.session, "/", std::pair{1, claim.epoch})), "");

  EXPECT_EQ(schema.run("SELECT FROM pg_tables WHERE schemaname = current_schema()").size(), 3);
  EXPECT_NE(try_append("r").kind, Kind::Durable);
  EXPECT_THAT(other.follow(), HasSubstr("deleted"));
}

TEST_F(Postgres, ANewerFormatIsRefusedUntouched) {
  schema.run("UPDATE koine_format SET version = 2");
  schema.run("DROP TABLE koine_brokers");

  EXPECT_THAT(failure_of(prepare_tables(session)), HasSubstr("format 2, from a newer release"));

  EXPECT_EQ(schema.run("SELECT version FROM koine_format").number(0, 0), 2U);
  EXPECT_TRUE(schema.run("SELECT to_regclass('koine_brokers') IS NULL").flag(0, 0));
}

TEST_F(Postgres, SettingsThatCouldLoseACommitAreRefused) {
  Session hasty(schema.address("koine", "off"), database_patience);
  Session unsynced({url_from("KOINE_POSTGRES_NO_FSYNC")}, database_patience);

  EXPECT_THAT(failure_of(prepare_tables(hasty)), HasSubstr("synchronous_commit = off"));
  EXPECT_THAT(failure_of(prepare_tables(unsynced)), HasSubstr("fsync = off"));
}

TEST_F(Postgres, ACommitThatStopsWaitingForItsStandbyIsUnknown) {
  for (const std::string_view how : {"cancel", "terminate"}) {
    ASSERT_EQ(take(schema.journal(worker, session)), "");
    ASSERT_EQ(failure_of(session.run({"SET synchronous_commit = on"})), "");
    auto outcome = std::async(std::launch::async, [&] { return try_append(how); });

    schema.await(fmt::format(
        "SELECT pg_{}_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'", how));

    const Journal::Outcome ended = outcome.get();
    EXPECT_EQ(ended.kind, Kind::Unknown);
    EXPECT_THAT(ended.reason, ::testing::Not(HasSubstr("does not answer")));
  }
  ASSERT_EQ(other.claim_from(claim.epoch, "other"), "");
  EXPECT_EQ(other.replayed, (Records{"cancel", "terminate"}));
}

TEST_F(Postgres, ACallEndsWhenItIsInterruptedOrNotAnswered) {
  Session impatient(schema.address(), Millis(200));
  EXPECT_THAT(failure_of(impatient.run({"SELECT pg_sleep(5)"})), HasSubstr("does not answer"));

  auto slept = std::async(std::launch::async, [&] { return session.run({"SELECT pg_sleep(9)"}); });
  schema.await("SELECT FROM pg_stat_activity WHERE query = 'SELECT pg_sleep(9)'");
  session.interrupt();
  EXPECT_THAT(failure_of(slept.get()), HasSubstr("given up"));
  append("the next call works");
}

TEST_F(Postgres, AConnectionThatWasEndedWhileIdleIsMadeAgain) {
  append("before");
  schema.await(
      "SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity "
      "WHERE application_name = current_schema()");
  append("after");
}

TEST_F(Postgres, AJournalMayBeDestroyedWithJobsUnderWay) {
  const auto never = [](auto&&...) { ADD_FAILURE() << "a callback ran"; };
  auto batch = std::make_unique<Batch>();
  batch->records.append("written");
  auto wanted = std::make_unique<Read>(Read{.extents = {append("first", "payload")}});
  journal->on_room(never);
  journal->append(claim.epoch, claim.head, *batch, never);
  journal->read(*wanted, never);
  journal->store_checkpoint(claim.head, {}, never);
  journal->reserve(9 * small_segment, Journal::Purpose::Messages);
  ASSERT_TRUE(worker.work());

  journal.reset();
  batch.reset();
  wanted.reset();
  run();

  ASSERT_EQ(other.follow(), "");
  EXPECT_EQ(other.replayed, (Records{"first", "written"}));
}

TEST(PostgresUrl, APasswordThatWouldSpillIntoOtherPartsIsRefused) {
  for (const char* password : {"a@hunter", "hunter/a", "1/hunter", "hunter%zz"}) {
    const std::string url = fmt::format("postgresql://ann:{}@db/koine", password);
    EXPECT_THAT(failure_of(postgres::check_url(url)), HasSubstr("%40, %2F or %25")) << password;
  }
  EXPECT_TRUE(postgres::check_url("postgresql://ann:a%40b@one:1,[::1]:2,three/koine"));
  EXPECT_TRUE(postgres::check_url("postgres:///koine?host=/run/a@b"));
}

}  // namespace
}  // namespace koine::test::postgres_test
