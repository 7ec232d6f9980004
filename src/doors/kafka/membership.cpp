#include "doors/kafka/membership.h"

#include <algorithm>

namespace koine::kafka {
namespace {

constexpr std::size_t size_of_group = kibibyte;
constexpr std::size_t size_of_member = kibibyte;
constexpr std::size_t size_of_topic = 384;

Instant lapse_of(const Member& member) {
  return member.has_arrived ? never : member.heard_at + member.session_timeout;
}

}  // namespace

const Member::Protocol* Member::find(std::string_view protocol) const {
  const auto found = std::ranges::find(protocols, protocol, &Protocol::name);
  return found == protocols.end() ? nullptr : &*found;
}

std::size_t Member::size() const {
  std::size_t total =
      size_of_member + client_id.size() + assignment.size() + (instance ? instance->size() : 0);
  for (const auto& [name, metadata] : protocols) total += name.size() + metadata.size();
  return total;
}

Membership::Membership(std::size_t& total_size, Instant now)
    : total_size_(total_size), changed_at_(now) {
  total_size_ += size_of_group;
}

Membership::~Membership() {
  while (!members_.empty()) remove(members_.begin());
  forget_topics();
  total_size_ -= size_of_group + (promised_.size() * size_of_member);
  for (Bell& bell : bells_) bell.link.wake();
}

void Membership::advance(Instant now) {
  if (now < deadline_) return;
  total_size_ -=
      size_of_member * std::erase_if(promised_, [now](const auto& it) { return it.second <= now; });
  const bool has_gathered = gathers_until_ && now >= *gathers_until_;
  if (has_gathered) gathers_until_.reset();
  const bool is_overdue = now >= barrier_deadline_;
  const std::size_t count = members_.size();
  for (auto next = members_.begin(); next != members_.end();) {
    const auto it = next++;
    const Member& member = it->second;
    // A static member keeps its place through a rebalance that it misses.
    const bool is_excused =
        member.has_arrived || (member.instance && state_ == State::PreparingRebalance);
    if (lapse_of(member) <= now || (is_overdue && !is_excused)) remove(it);
  }
  if (is_overdue && state_ == State::PreparingRebalance) {
    complete_join(now);
  } else if (is_overdue || members_.size() < count ||
             (has_gathered && state_ == State::PreparingRebalance)) {
    rebalance(now);
  }
  find_deadline();
}

void Membership::listen(Bell& bell) {
  unlist<Listening>(bell);
  bells_.push_back(bell);
  bell.link.wake_at(deadline_);
}

ErrorCode Membership::promise(const std::string& id, Instant until) {
  if (promised_.size() >= members_max || total_size_ >= total_size_max)
    return ErrorCode::GroupMaxSizeReached;
  if (promised_.emplace(id, until).second) total_size_ += size_of_member;
  deadline_ = std::min(deadline_, until);
  return ErrorCode::MemberIdRequired;
}

ErrorCode Membership::join(const std::string& id, bool is_new, std::string_view protocol_type,
                           Member joiner, Instant now) {
  const auto promised = promised_.find(id);
  if (!is_new && promised == promised_.end()) {
    if (const ErrorCode error = check({id, joiner.instance}); error != ErrorCode::None)
      return error;
  }
  const auto old = joiner.instance ? find_instance(*joiner.instance) : members_.find(id);
  const bool is_known = old != members_.end();
  if (const ErrorCode error = check_joiner(is_known ? old->first : "", protocol_type, joiner);
      error != ErrorCode::None) {
    return error;
  }
  if (promised != promised_.end()) {
    promised_.erase(promised);
    total_size_ -= size_of_member;
  }
  const bool is_replacement = is_known && old->first != id;
  const bool is_same = is_known && old->second.protocols == joiner.protocols;
  const bool was_leader = is_known && old->first == leader_;
  if (is_known) {
    joiner.assignment = old->second.assignment;
    joiner.instance = old->second.instance;
    remove(old);
  }
  joiner.heard_at = joiner.renewed_at = now;
  total_size_ += joiner.size();
  members_.emplace(id, std::move(joiner));
  protocol_type_ = protocol_type;
  deadline_ = std::min(deadline_, lapse_of(members_.at(id)));

  // A static member that comes back takes over its share unnoticed. If it led, its old id stays
  // the leader's, so that it does not assign again. A leader that joins again wants to.
  const bool changes_nothing =
      is_replacement
          ? state_ == State::Stable && choose_protocol() == protocol_
          : is_same && (state_ == State::CompletingRebalance ||
                        (state_ == State::Stable && !was_leader && members_.contains(leader_)));
  if (changes_nothing) return ErrorCode::None;
  if (state_ == State::Empty) gathers_until_ = now + gathering_time;
  if (state_ != State::PreparingRebalance) enter(State::PreparingRebalance, now);
  // A join of the one that was replaced may be waiting.
  if (is_replacement) {
    for (Bell& bell : bells_) bell.link.wake();
  }
  rejoin(id, now);
  return ErrorCode::None;
}

void Membership::rejoin(std::string_view id, Instant now) {
  members_.find(id)->second.has_arrived = true;
  rebalance(now);
}

ErrorCode Membership::sync(const SyncGroupRequest& request, Instant now) {
  if (const ErrorCode error = hear(request.member, request.generation, now);
      error != ErrorCode::None)
    return error;
  if (state_ == State::PreparingRebalance) return ErrorCode::RebalanceInProgress;
  if (state_ == State::Stable) return ErrorCode::None;
  members_.find(request.member.id)->second.has_arrived = true;
  if (request.member.id != leader_) return ErrorCode::None;
  std::size_t size = 0;
  std::size_t largest = 0;
  for (const NamedBytes& assignment : request.assignments) {
    size += assignment.bytes.view.size();
    largest = std::max(largest, assignment.bytes.view.size());
  }
  if (largest > member_size_max || total_size_ + size > total_size_max) {
    rebalance(now);
    return ErrorCode::GroupMaxSizeReached;
  }
  for (const auto& [id, assignment] : request.assignments) {
    const auto member = members_.find(id);
    if (member == members_.end()) continue;
    total_size_ += assignment.view.size() - member->second.assignment.size();
    member->second.assignment = assignment.view;
  }
  enter(State::Stable, now);
  return ErrorCode::None;
}

ErrorCode Membership::hear(const MemberName& name, std::int32_t generation, Instant now) {
  if (const ErrorCode error = check(name); error != ErrorCode::None) return error;
  if (generation != generation_) return ErrorCode::IllegalGeneration;
  members_.find(name.id)->second.heard_at = now;
  return ErrorCode::None;
}

ErrorCode Membership::leave(const MemberName& name, Instant now) {
  const auto member =
      name.id.empty() && name.instance ? find_instance(*name.instance) : members_.find(name.id);
  const std::string_view id = member == members_.end() ? name.id : std::string_view(member->first);
  if (const ErrorCode error = check({id, name.instance}); error != ErrorCode::None) return error;
  remove(member);
  rebalance(now);
  return ErrorCode::None;
}

ErrorCode Membership::check(const MemberName& name) const {
  const auto member = members_.find(name.id);
  if (member != members_.end() && (!name.instance || member->second.instance == name.instance))
    return ErrorCode::None;
  const bool is_replaced = name.instance && find_instance(*name.instance) != members_.end();
  return is_replaced ? ErrorCode::FencedInstanceId : ErrorCode::UnknownMemberId;
}

Membership::Members::const_iterator Membership::find_instance(std::string_view instance) const {
  return std::ranges::find_if(
      members_, [instance](const auto& it) { return it.second.instance == instance; });
}

bool Membership::is_common(std::string_view protocol, std::string_view except_id) const {
  return std::ranges::all_of(members_, [&](const auto& it) {
    return it.first == except_id || it.second.find(protocol) != nullptr;
  });
}

ErrorCode Membership::check_joiner(std::string_view old_id, std::string_view protocol_type,
                                   const Member& joiner) const {
  const bool fits = std::ranges::any_of(
      joiner.protocols, [&](const Member::Protocol& it) { return is_common(it.name, old_id); });
  if (!fits || protocol_type.empty() || (!members_.empty() && protocol_type != protocol_type_)) {
    return ErrorCode::InconsistentGroupProtocol;
  }
  const auto old = members_.find(old_id);
  const bool grows = old == members_.end() || joiner.size() > old->second.size();
  if ((old == members_.end() && members_.size() >= members_max) ||
      joiner.size() > member_size_max || (grows && total_size_ + joiner.size() > total_size_max)) {
    return ErrorCode::GroupMaxSizeReached;
  }
  return ErrorCode::None;
}

std::string Membership::choose_protocol() const {
  std::map<std::string_view, std::size_t> votes;
  for (const Member::Protocol& protocol : members_.begin()->second.protocols) {
    if (is_common(protocol.name, "")) votes[protocol.name] = 0;
  }
  for (const auto& [id, member] : members_) {
    const auto first = std::ranges::find_if(
        member.protocols, [&](const auto& it) { return votes.contains(it.name); });
    ++votes.at(first->name);
  }
  return std::string(
      std::ranges::max_element(votes, {}, [](const auto& it) { return it.second; })->first);
}

void Membership::remove(Members::const_iterator member) {
  total_size_ -= member->second.size();
  members_.erase(member);
}

void Membership::enter(State state, Instant now) {
  state_ = state;
  if (state == State::Empty) forget_topics();
  changed_at_ = now;
  Millis patience{};
  for (auto& [id, member] : members_) {
    if (std::exchange(member.has_arrived, false)) member.heard_at = now;
    patience = std::max(patience, member.rebalance_timeout);
  }
  const bool is_barrier = state == State::PreparingRebalance || state == State::CompletingRebalance;
  barrier_deadline_ = is_barrier ? now + patience : never;
  find_deadline();
  for (Bell& bell : bells_) bell.link.wake();
}

void Membership::rebalance(Instant now) {
  if (state_ != State::PreparingRebalance) enter(State::PreparingRebalance, now);
  if (gathers_until_ && !members_.empty()) return;
  if (std::ranges::all_of(members_, [](const auto& it) { return it.second.has_arrived; }))
    complete_join(now);
}

void Membership::complete_join(Instant now) {
  auto leader = members_.find(leader_);
  if (leader == members_.end() || !leader->second.has_arrived) {
    leader = std::ranges::find_if(members_, [](const auto& it) { return it.second.has_arrived; });
  }
  if (leader == members_.end() && !members_.empty()) {
    // Only static members are left, and none is here to lead.
    barrier_deadline_ = now + session_timeout_min;
    return;
  }
  gathers_until_.reset();
  generation_ = (generation_ % INT32_MAX) + 1;
  leader_ = members_.empty() ? "" : leader->first;
  protocol_ = members_.empty() ? "" : choose_protocol();
  for (auto& [id, member] : members_) total_size_ -= std::exchange(member.assignment, {}).size();
  enter(members_.empty() ? State::Empty : State::CompletingRebalance, now);
}

void Membership::add_topic(std::string_view topic) {
  if (total_size_ < total_size_max && topics_.emplace(topic).second) total_size_ += size_of_topic;
}

void Membership::forget_topics() {
  total_size_ -= size_of_topic * topics_.size();
  topics_.clear();
}

void Membership::find_deadline() {
  deadline_ = std::min(barrier_deadline_, gathers_until_.value_or(never));
  for (const auto& [id, member] : members_) deadline_ = std::min(deadline_, lapse_of(member));
  for (const auto& [id, until] : promised_) deadline_ = std::min(deadline_, until);
}

}  // namespace koine::kafka
