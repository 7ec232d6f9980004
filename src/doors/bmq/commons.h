#pragma once

#include <map>
#include <string>

#include "doors/bmq/domain.h"
#include "wire/bmq/guid.h"

namespace koine::bmq {

struct Settings {
  /// Clients send no credentials, so all act as this user. It counts only if users are defined.
  std::string user;
  Domains domains = stock_domains();
};

/// How many opens read, and how many write.
struct Usage {
  std::size_t readers = 0;
  std::size_t writers = 0;

  [[nodiscard]] bool is_none() const { return readers == 0 && writers == 0; }
  void add(Usage more) { *this = {readers + more.readers, writers + more.writers}; }
  void remove(Usage less) { *this = {readers - less.readers, writers - less.writers}; }
};

/// What all the connections of the door share.
class Commons {
 public:
  explicit Commons(Settings settings);

  [[nodiscard]] const Settings& settings() const { return settings_; }
  /// For a client that makes none.
  [[nodiscard]] Guid next_guid(WallTime now) { return guids_.next(now.time_since_epoch()); }

  [[nodiscard]] Usage usage_of(const std::string& queue) const;
  void add_usage(const std::string& queue, Usage usage) { usage_[queue].add(usage); }
  void remove_usage(const std::string& queue, Usage usage);

 private:
  const Settings settings_;
  GuidGenerator guids_;
  std::map<std::string, Usage> usage_;
};

}  // namespace koine::bmq
