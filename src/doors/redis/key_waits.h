#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "base/list.h"

namespace koine::redis {

class Blocker;

/// The blocked commands that wait for keys of the key space. Lists have the host's dispatcher.
class KeyWaits {
 public:
  using Key = std::pair<std::uint32_t, std::string>;

  /// One command's place in the line for one key, for as long as it lives.
  class Place : public ListHook<Place> {
   public:
    Place(KeyWaits& waits, Key key, Blocker& blocker);
    Place(const Place&) = delete;
    Place& operator=(const Place&) = delete;
    ~Place();

   private:
    friend class KeyWaits;

    KeyWaits& waits_;
    const Key key_;
    Blocker& blocker_;
  };

  /// The key may now have what somebody is waiting for.
  void signal(std::uint32_t space, std::string_view name);
  /// Tries again the commands whose keys were signalled, the longest waiting first.
  void serve() {
    if (!signalled_.empty()) serve_signalled();
  }

 private:
  struct Line {
    List<Place, Place> places;
    std::size_t size = 0;
    bool is_signalled = false;
  };

  void serve_signalled();

  std::map<Key, Line> lines_;
  std::vector<Key> signalled_;
};

}  // namespace koine::redis
