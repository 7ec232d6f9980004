#pragma once

#include "core/keys/change.h"
#include "wire/resp/reply.h"

namespace koine::redis {

/// Writes an array of members of a sorted set. Their scores alternate with them, or in RESP3 are
/// paired with them.
class ScoredReply {
 public:
  ScoredReply(resp::Reply& reply, std::size_t count, bool with_scores)
      : reply_(reply), with_scores_(with_scores) {
    reply.array(with_scores && !reply.is_resp3() ? 2 * count : count);
  }

  void operator()(keys::ScoredView scored) const {
    if (with_scores_ && reply_.is_resp3()) reply_.array(2);
    reply_.bulk(scored.member);
    if (with_scores_) reply_.real(scored.score);
  }

 private:
  resp::Reply& reply_;
  const bool with_scores_;
};

}  // namespace koine::redis
