#include "access/gate.h"

#include <gtest/gtest.h>
#include <sodium.h>

#include <list>

#include "base/log/log.h"
#include "support/manual_worker.h"

namespace koine::test::gate_test {
namespace {

/// Argon2id at its cheapest.
StoredPassword slow_hash_of(std::string_view password) {
  std::array<char, crypto_pwhash_STRBYTES> hash{};
  KOINE_CHECK(crypto_pwhash_argon2id_str(hash.data(), password.data(), password.size(), 1,
                                         crypto_pwhash_argon2id_MEMLIMIT_MIN) == 0);
  return *StoredPassword::from_hash(hash.data());
}

struct Visitor {
  Visitor(Gate& its_gate, std::string its_user, std::string its_password)
      : gate(its_gate), user(std::move(its_user)), password(std::move(its_password)) {}

  /// The name that it is let in under, or "pending" or "refused".
  std::string ask() {
    const auto principal = gate.log_in(login, user, password);
    if (principal) return principal->name();
    return principal.error() == LoginDenial::Pending ? "pending" : "refused";
  }

  Gate& gate;
  std::string user;
  std::string password;
  Link link{"test", [] {}};
  Login login{link};
};

class GateTest : public ::testing::Test {
 protected:
  GateTest() {
    log::set_level(log::Level::Off);
    users.by_name["alice"] = {.password = slow_hash_of("wonder"), .default_host = "shop"};
    users.access_keys["AKID"] = {"signing secret", "alice"};
    users.define_with_full_rights("bob", "builder");
    gate.set_users(users, worker);
  }

  Visitor& visit(const std::string& user, const std::string& password) {
    return visitors.emplace_back(gate, user, password);
  }

  void finish_hashing() {
    while (!worker.is_idle()) worker.step();
  }

  std::string log_in(const std::string& user, const std::string& password) {
    Visitor& visitor = visit(user, password);
    std::string answer = visitor.ask();
    finish_hashing();
    return answer == "pending" ? visitor.ask() : answer;
  }

  Result<Principal, LoginDenial> log_in_signed(std::string_view key, std::string_view signature) {
    return gate.log_in_signed(Link("test", [] {}), key, signature,
                              [](std::string_view secret) { return "by " + std::string(secret); });
  }

  Users users;
  ManualWorker worker;
  Gate gate{{}};
  std::list<Visitor> visitors;
};

TEST_F(GateTest, ASlowHashIsCheckedOnTheWorkerWhichThenWakesTheLink) {
  Visitor& alice = visit("alice", "wonder");
  EXPECT_EQ(alice.ask(), "pending");
  EXPECT_EQ(alice.ask(), "pending");
  EXPECT_FALSE(alice.link.take_wake());

  finish_hashing();

  EXPECT_TRUE(alice.link.take_wake());
  EXPECT_EQ(alice.ask(), "alice");
  EXPECT_EQ(worker.submitted(), 1);
}

TEST_F(GateTest, AReconnectCostsNoHashEvenAfterAWrongGuess) {
  EXPECT_EQ(log_in("alice", "wonder"), "alice");
  EXPECT_EQ(log_in("alice", "guess"), "refused");

  EXPECT_EQ(visit("alice", "wonder").ask(), "alice");
}

TEST_F(GateTest, EveryRefusalCostsOneHashWhoeverItNames) {
  std::uint64_t hashes = 0;
  for (const char* user : {"alice", "bob", "nobody"}) {
    EXPECT_EQ(log_in(user, ""), "refused");
    EXPECT_EQ(worker.submitted(), ++hashes);
  }
}

TEST_F(GateTest, ThePasswordOfTheDecoyLetsNobodyElseIn) {
  EXPECT_EQ(log_in("nobody", "wonder"), "refused");
  EXPECT_EQ(log_in("bob", "wonder"), "refused");
}

TEST_F(GateTest, ACrowdWithOnePasswordCostsOneHash) {
  for (int count = 0; count < 1000; ++count) EXPECT_EQ(visit("alice", "wonder").ask(), "pending");

  finish_hashing();

  for (Visitor& visitor : visitors) EXPECT_EQ(visitor.ask(), "alice");
  EXPECT_EQ(worker.submitted(), 1);
}

TEST_F(GateTest, ALoginThatFindsTheLineFullJoinsItWhenItAsksAgain) {
  const std::size_t places = PasswordChecker::waiting_max + 1;
  for (std::size_t count = 0; count < places; ++count) visit("nobody", "guess").ask();
  Visitor& alice = visit("alice", "wonder");
  EXPECT_EQ(alice.ask(), "pending");
  EXPECT_EQ(visit("bob", "builder").ask(), "bob");
  finish_hashing();
  EXPECT_EQ(worker.submitted(), places);

  EXPECT_EQ(alice.ask(), "pending");
  finish_hashing();
  EXPECT_EQ(alice.ask(), "alice");
}

TEST_F(GateTest, ThoseWhoLeaveGiveUpTheirPlaces) {
  for (int count = 0; count < 10; ++count) visit("nobody", "guess").ask();
  visitors.clear();

  EXPECT_EQ(log_in("alice", "wonder"), "alice");
  EXPECT_EQ(worker.submitted(), 2);
}

TEST_F(GateTest, NewUsersEndARememberedPassword) {
  EXPECT_EQ(log_in("alice", "wonder"), "alice");
  users.by_name["alice"].password = slow_hash_of("changed");
  gate.set_users(users, worker);

  EXPECT_EQ(log_in("alice", "wonder"), "refused");
  EXPECT_EQ(log_in("alice", "changed"), "alice");
}

TEST_F(GateTest, ALoginThatIsBeingHashedIsJudgedByTheNewUsers) {
  Visitor& alice = visit("alice", "wonder");
  EXPECT_EQ(alice.ask(), "pending");
  users.by_name.erase("alice");
  gate.set_users(users, worker);

  finish_hashing();

  EXPECT_EQ(alice.ask(), "refused");
}

TEST_F(GateTest, AnAccessKeyLogsInItsUser) {
  const auto principal = log_in_signed("AKID", "by signing secret");

  EXPECT_EQ(principal->name(), "alice");
  EXPECT_EQ(principal->default_host(), "shop");
  EXPECT_EQ(log_in_signed("bob", "by builder")->name(), "bob");
}

TEST_F(GateTest, AWrongSignatureOrAnUnknownKeyIsRefused) {
  EXPECT_FALSE(log_in_signed("AKID", "by builder"));
  EXPECT_FALSE(log_in_signed("AKID", ""));
  EXPECT_FALSE(log_in_signed("alice", "by wonder"));
  EXPECT_FALSE(log_in_signed("nobody", "by no such key"));
}

TEST_F(GateTest, AUserWhoIsDefinedAgainLosesTheOldKeys) {
  users.define_with_full_rights("alice", "new");
  gate.set_users(users, worker);

  EXPECT_FALSE(log_in_signed("AKID", "by signing secret"));
}

TEST_F(GateTest, WithNoUsersAnyCredentialsPass) {
  gate.set_users({}, worker);

  EXPECT_EQ(visit("anybody", "anything").ask(), "anybody");
  EXPECT_EQ(log_in_signed("any key", "")->default_host(), "/");
}

}  // namespace
}  // namespace koine::test::gate_test
