#include "core/keys/sorted_set.h"

#include <boost/multi_index/key.hpp>
#include <boost/multi_index/ordered_index.hpp>
#include <boost/multi_index/ranked_index.hpp>
#include <boost/multi_index_container.hpp>

#include <string>

namespace koine::keys {
namespace {

namespace indexes = boost::multi_index;

/// A hash first, which is quick to compare and can be a cursor.
using MemberName = std::pair<std::uint32_t, ByteView>;

MemberName name_of(ByteView member) {
  return {static_cast<std::uint32_t>(std::hash<ByteView>{}(member)), member};
}

struct Member {
  std::string bytes;
  double score = 0;
  std::uint32_t hash = 0;

  [[nodiscard]] std::pair<double, ByteView> order() const { return {score, bytes}; }
  [[nodiscard]] MemberName name() const { return {hash, bytes}; }
  [[nodiscard]] ScoredView view() const { return {bytes, score}; }
};

using MemberTable = boost::multi_index_container<
    Member, indexes::indexed_by<indexes::ranked_unique<indexes::key<&Member::order>>,
                                indexes::ordered_unique<indexes::key<&Member::name>>>>;

}  // namespace

struct SortedSet::Members {
  MemberTable by_order;
  MemberTable::nth_index<1>::type& by_name = by_order.get<1>();
};

SortedSet::SortedSet() : members_(std::make_unique<Members>()) {}
SortedSet::SortedSet(SortedSet&& other) noexcept = default;
SortedSet& SortedSet::operator=(SortedSet&& other) noexcept = default;
SortedSet::~SortedSet() = default;

std::size_t SortedSet::size() const { return members_->by_order.size(); }

std::optional<double> SortedSet::score_of(ByteView member) const {
  const auto found = members_->by_name.find(name_of(member));
  if (found == members_->by_name.end()) return std::nullopt;
  return found->score;
}

std::optional<std::size_t> SortedSet::rank_of(ByteView member) const {
  const auto found = members_->by_name.find(name_of(member));
  if (found == members_->by_name.end()) return std::nullopt;
  return members_->by_order.rank(members_->by_order.project<0>(found));
}

std::size_t SortedSet::count_before(const std::function<bool(ScoredView)>& is_before) const {
  return members_->by_order.lower_bound_rank(
      nullptr, [&](const std::pair<double, ByteView>& order, std::nullptr_t) {
        return is_before({order.second, order.first});
      });
}

void SortedSet::visit(std::size_t first, std::size_t count, bool highest_first,
                      const Visit& visit) const {
  auto next = members_->by_order.nth(highest_first ? first + count : first);
  for (; count > 0; --count) visit((highest_first ? --next : next++)->view());
}

std::uint64_t SortedSet::scan(std::uint64_t cursor, std::size_t count, const Visit& visit) const {
  if (cursor > UINT32_MAX) return 0;
  const auto& by_name = members_->by_name;
  std::optional<std::uint32_t> last_hash;
  for (auto next = by_name.lower_bound(MemberName(static_cast<std::uint32_t>(cursor), ""));
       next != by_name.end(); ++next) {
    if (count == 0 && last_hash && next->hash != *last_hash) return next->hash;
    visit(next->view());
    last_hash = next->hash;
    if (count > 0) --count;
  }
  return 0;
}

bool SortedSet::set(ScoredView scored) {
  const MemberName name = name_of(scored.member);
  auto& by_name = members_->by_name;
  if (const auto found = by_name.find(name); found != by_name.end()) {
    by_name.modify(found, [&](Member& member) { member.score = scored.score; });
    return false;
  }
  by_name.insert({std::string(scored.member), scored.score, name.first});
  return true;
}

bool SortedSet::erase(ByteView member) {
  const auto found = members_->by_name.find(name_of(member));
  if (found == members_->by_name.end()) return false;
  members_->by_name.erase(found);
  return true;
}

void SortedSet::erase_ranks(std::size_t first, std::size_t count) {
  MemberTable& by_order = members_->by_order;
  by_order.erase(by_order.nth(first), by_order.nth(first + count));
}

}  // namespace koine::keys
