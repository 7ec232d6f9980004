#include "access/password.h"

#include <gtest/gtest.h>

namespace koine::password_test {
namespace {

TEST(Password, AnArgon2idHashMatchesItsPasswordAlone) {
  const std::string hash = *hash_password("open sesame");
  const StoredPassword stored = *StoredPassword::from_hash(hash);

  EXPECT_TRUE(hash.starts_with("$argon2id$"));
  EXPECT_TRUE(stored.is_slow());
  EXPECT_TRUE(stored.matches("open sesame"));
  EXPECT_FALSE(stored.matches({}));
}

TEST(Password, TheExampleInRabbitMqsManualMatches) {
  const auto stored = StoredPassword::from_hash("kI3GCqW5JLMJa4iX1lo7X4D6XbYqlLgxIs30+P6tENUV2POR");

  EXPECT_TRUE(stored->matches("test12"));
  EXPECT_FALSE(stored->matches("test13"));
}

TEST(Password, EveryByteCounts) {
  const StoredPassword stored = StoredPassword::in_memory(std::string_view("a\0b", 3));

  EXPECT_TRUE(stored.matches(std::string_view("a\0b", 3)));
  EXPECT_FALSE(stored.matches("a"));
}

TEST(Password, WhatIsNoHashIsRefused) {
  const std::string salt_and_hash = "$c29tZXNhbHRzb21lc2FsdA$kI3GCqW5JLMJa4iX1lo7X4D6XbYqlLgxIs30";
  EXPECT_TRUE(StoredPassword::from_hash("$argon2id$v=19$m=1048576,t=2,p=1" + salt_and_hash));
  EXPECT_FALSE(StoredPassword::from_hash("$argon2id$v=19$m=1048577,t=2,p=1" + salt_and_hash));
  for (const char* text :
       {"", "hunter2", "kI3GCqW5", "$argon2id$", "$argon2id$v=19$m=64,t=2,p=1"}) {
    EXPECT_FALSE(StoredPassword::from_hash(text)) << text;
  }
}

}  // namespace
}  // namespace koine::password_test
