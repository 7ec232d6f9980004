#pragma once

#include <functional>
#include <memory>

#include "access/host_handle.h"
#include "core/keys/key_space.h"

namespace koine {

/// A door's only way to its host's key space. Rights are checked against the key's name. A key that
/// has expired is missing.
///
/// As with `ListHandle`, no call waits, so that many can make one atomic step: admit the step
/// before it, and hold its answer.
class KeyHandle {
 public:
  struct Usage {
    /// An estimate of the key space's memory, and the limit on that.
    std::size_t footprint = 0;
    std::size_t footprint_max = 0;
    /// How much the host has recorded for its next commit.
    std::size_t uncommitted_size = 0;
  };

  struct Census {
    std::size_t count = 0;
    std::size_t expiring_count = 0;
  };

  explicit KeyHandle(HostHandle& handle) : handle_(handle) {}

  [[nodiscard]] bool allows(Right right, ByteView name) {
    return handle_.rights_.allow(right, name);
  }
  /// Fails as `change` would.
  Answer<void> check_change(ByteView name);

  /// Null if it is missing. It lasts until the key is erased or renamed.
  Answer<const keys::Entry*> find(keys::Key key, Right right);
  /// Needs the right to write. Fails with `InvalidName` if a name is too long.
  /// Requires: the effect fits what `find` has just given.
  Answer<void> change(keys::Key key, keys::Effect effect);
  /// Erases every key of the space that the user may write.
  void clear(std::uint32_t space);
  /// As `keys::Dictionary::scan`, over the keys that the user may read. `visit` must not call back.
  std::uint64_t scan(std::uint32_t space, std::uint64_t cursor, std::size_t count,
                     const std::function<void(ByteView name, const keys::Entry&)>& visit);

  /// Needs the right to read or to write.
  Answer<std::unique_ptr<keys::KeySpace::Watch>> watch(keys::Key key);
  /// Expiring is a change too.
  [[nodiscard]] bool has_changed(const keys::KeySpace::Watch& watch);

  // These need no right.

  [[nodiscard]] bool exists(keys::Key key) { return find_live(key) != nullptr; }
  [[nodiscard]] Census census(std::uint32_t space) const;
  [[nodiscard]] Usage usage() const;

 private:
  const keys::Entry* find_live(keys::Key key);
  /// Null if it has no key.
  [[nodiscard]] const keys::KeySpace::Space* find_space(std::uint32_t space) const;

  HostHandle& handle_;
};

}  // namespace koine
