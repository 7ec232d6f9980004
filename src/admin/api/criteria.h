#pragma once

#include <memory>
#include <set>

#include "admin/calls/call.h"

namespace koine::admin::api {

/// The parameter `filter` or `selector`. Without either it takes everything.
Handled<Filter> filter_of(const Call& call);

/// The conditions on a message's content that a request has given, all of which must hold.
class Criteria {
 public:
  static Handled<Criteria> of(const Call& call);

  [[nodiscard]] bool matches(const Codecs& codecs, const StoredMessage& message) const;

 private:
  [[nodiscard]] bool has_text(const Codecs& codecs, const StoredMessage& message) const;

  Filter filter_;
  std::set<std::string> ids_;
  /// May be null.
  std::shared_ptr<const re2::RE2> text_;
  std::optional<std::string> reason_;
  std::optional<std::string> from_;
};

}  // namespace koine::admin::api
