#include "doors/kafka/bookmark.h"

#include <fmt/core.h>

#include "core/group_notes.h"
#include "wire/kafka/group_requests.h"

namespace koine::kafka {
namespace {

constexpr std::string_view commit_note_infix = "kafka/";

std::string commit_note_prefix(std::string_view group) {
  return group_note_prefix(group).append(commit_note_infix);
}

/// The offset, a space, and the metadata.
Commit parse_commit(std::string_view note) {
  const std::size_t space = note.find(' ');
  if (space == std::string_view::npos) return {};
  return {parse_integer<std::int64_t>(note.substr(0, space)).value_or(-1), note.substr(space + 1)};
}

}  // namespace

Bookmark::Bookmark(HostHandle& handle, LogHandle& log, std::string_view topic,
                   std::string_view group)
    : handle_(handle),
      log_(log),
      topic_(topic),
      name_(group),
      group_(handle, topic, group),
      note_prefix_(commit_note_prefix(group)) {}

Answer<void> Bookmark::hold(Millis session_timeout) {
  KOINE_TRY(has_commits()
                ? keep_for(lifetime, std::chrono::hours(1))
                : keep_for(session_timeout + (2 * renewal_interval), renewal_interval / 2));
  group_.mark_visited(false);
  return {};
}

void Bookmark::let_go() {
  group_.mark_visited(true);
  const Answer<GroupHandle::Standing> standing = group_.standing();
  if (standing && standing->expiry && !has_commits()) std::ignore = remove();
}

Commit Bookmark::committed(std::int32_t partition) const {
  return parse_commit(log_.note(note_prefix_ + std::to_string(partition)).value_or(""));
}

Answer<void> Bookmark::commit(std::uint32_t partition, const Commit& commit) {
  KOINE_TRY(log_.admit_change());
  KOINE_TRY(keep_for(lifetime, std::chrono::hours(1)));
  const std::string name = note_prefix_ + std::to_string(partition);
  const std::string note = fmt::format("{} {}", commit.offset, commit.metadata);
  if (log_.note(name) != note) KOINE_TRY(log_.set_note(name, note));
  if (commit.offset >= 0) {
    const Run extent = log_.extent(partition);
    const Offset next = std::clamp(static_cast<Offset>(commit.offset), extent.first, extent.end);
    const Answer<GroupHandle::Standing> standing = group_.standing(partition);
    KOINE_TRY(standing);
    KOINE_TRY(next < standing->floor ? group_.rewind(partition, next)
                                     : group_.accept(partition, {0, next}));
  }
  log_.hold();
  return {};
}

Answer<void> Bookmark::forget(std::uint32_t partition) {
  KOINE_TRY(log_.admit_change());
  KOINE_TRY(log_.set_note(note_prefix_ + std::to_string(partition), std::nullopt));
  let_go();
  return {};
}

Answer<void> Bookmark::remove() {
  const Answer<GroupHandle::Standing> standing = group_.standing();
  if (!standing) return {};
  const Answer<std::size_t> consumer_count = group_.consumer_count();
  KOINE_TRY(consumer_count);
  if (standing->expiry && *consumer_count == 0) return handle_.delete_group(topic_, name_);
  // Another door made the group, or uses it.
  std::vector<std::int32_t> partitions;
  for_each_commit(log_.notes(), name_,
                  [&](std::int32_t partition, const Commit&) { partitions.push_back(partition); });
  for (const std::int32_t partition : partitions) {
    KOINE_TRY(log_.set_note(note_prefix_ + std::to_string(partition), std::nullopt));
  }
  return {};
}

bool Bookmark::has_commits() const {
  const auto first = log_.notes().lower_bound(note_prefix_);
  return first != log_.notes().end() && first->first.starts_with(note_prefix_);
}

Answer<void> Bookmark::keep_for(Millis time, Millis slack) {
  const WallTime until = handle_.wall_time() + time;
  const Answer<GroupHandle::Standing> standing = group_.standing();
  // A commit would go with it.
  if (standing && !standing->is_durable) return Error::ConsumerConflict;
  // One that another door has asked for has no end, and is given none.
  if (standing && (!standing->expiry || *standing->expiry >= until)) return {};
  KOINE_TRY(log_.admit_change());
  if (!standing) KOINE_TRY(handle_.ensure_group(topic_, name_, {.start = GroupStart::Oldest}));
  return group_.set_expiry(until + slack);
}

void for_each_committer(const Notes& notes,
                        const std::function<void(std::string_view group)>& visit) {
  std::string_view last;
  for (auto note = notes.lower_bound(group_notes_start); note != notes.end(); ++note) {
    const auto owner = split_group_note(note->first);
    if (!owner) break;
    if (owner->group != last && owner->rest.starts_with(commit_note_infix))
      visit(last = owner->group);
  }
}

void for_each_commit(const Notes& notes, std::string_view group,
                     const std::function<void(std::int32_t partition, const Commit&)>& visit) {
  const std::string prefix = commit_note_prefix(group);
  for (auto note = notes.lower_bound(prefix);
       note != notes.end() && note->first.starts_with(prefix); ++note) {
    const auto partition =
        parse_integer<std::int32_t>(std::string_view(note->first).substr(prefix.size()));
    if (partition) visit(*partition, parse_commit(note->second));
  }
}

std::vector<std::string_view> topics_in(ByteView metadata) {
  Reader read(metadata, 0);
  ConsumerSubscription subscription;
  read(subscription);
  return read.ok() ? subscription.topics : std::vector<std::string_view>();
}

}  // namespace koine::kafka
