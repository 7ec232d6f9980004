#include "core/screen.h"

#include <fmt/format.h>

#include "base/digest.h"
#include "base/text.h"
#include "envelope/crossing.h"
#include "envelope/stored_job.h"
#include "envelope/violations.h"

namespace koine {

namespace {

constexpr unsigned offset_bits = 52;
constexpr std::size_t violation_size_max = 512;

struct Attempt {
  std::string id;
  /// How many have gone before it.
  std::int64_t number = 0;
};

std::optional<Attempt> attempt_of(const Codecs& codecs, const RawMessage& message) {
  const std::optional<envelope::Envelope> job = envelope::outline_of(message);
  // A redrive writes back the dead letters that it passes over.
  if (job && job->dead_letter) return std::nullopt;
  const Message neutral = codecs.decode(message);
  std::string id = job && !job->meta.id.empty() ? job->meta.id : neutral.message_id.value_or("");
  if (id.empty()) return std::nullopt;
  return Attempt{std::move(id),
                 std::max(job ? job->attempts : 0,
                          envelope::labels_of_any_binding(neutral).attempts.value_or(0))};
}

/// A worker retries a job by publishing it again with more attempts, so those tell them apart.
Screen::Digest digest_of(std::string_view id, std::int64_t attempts) {
  return md5(fmt::format("{} {}", attempts, id));
}

bool may_be_one_process(const Party& one, const Party& other) {
  const auto machine_of = [](const Party& it) {
    return std::string_view(it.address).substr(0, it.address.rfind(':'));
  };
  return one.door == other.door && one.user == other.user && machine_of(one) == machine_of(other);
}

}  // namespace

std::string Screen::violation_of(const Queue& queue, const RawMessage& message) {
  const SchemaRule* rule = queue.handling().schema.get();
  if (rule == nullptr) return {};
  const auto decoded = envelope::decode_stored(message, envelope::Extent::Whole);
  if (!decoded) return "it is not a BabelQueue envelope: " + decoded.error().cause;
  const envelope::Envelope& job = decoded->envelope;
  const auto schema = rule->schemas.find(job.job);
  // A dead letter may be one because it is invalid.
  if (schema == rule->schemas.end() || job.dead_letter) return {};
  const auto violations = envelope::find_violations(schema->second, job.data);
  if (violations && violations->empty()) return {};
  const std::string text = fmt::format(
      "its data does not fit the schema of {}: {}", schema->first,
      violations ? fmt::to_string(fmt::join(*violations, "; ")) : violations.error().message);
  return printable(shortened(text, violation_size_max));
}

std::optional<Screen::Digest> Screen::identity_of(const Queue& queue,
                                                  const RawMessage& message) const {
  if (!queue.handling().duplicate_window) return std::nullopt;
  const std::optional<Attempt> attempt = attempt_of(context_.codecs, message);
  if (!attempt) return std::nullopt;
  return digest_of(attempt->id, attempt->number);
}

std::optional<std::uint64_t> Screen::tag_of(const Queue& queue, const Digest& identity) const {
  return context_.state.identities().tag_of(Identities::key_of(queue.id, identity),
                                            context_.now.wall);
}

bool Screen::is_duplicate(const Queue& queue, const Digest& identity, const RawMessage& message,
                          const Party* party) const {
  const std::optional<std::uint64_t> tag = tag_of(queue, identity);
  return tag && (party == nullptr || !is_given_back(queue, *tag, message, *party));
}

bool Screen::is_given_back(const Queue& queue, std::uint64_t tag, const RawMessage& message,
                           const Party& sender) const {
  const std::uint64_t slot = (tag & ~Identities::by_policy) >> offset_bits;
  const Offset offset = tag & ((Offset{1} << offset_bits) - 1);
  if (slot >= queue.partitions.size()) return false;
  return std::ranges::any_of(queue.groups, [&](const auto& group) {
    const auto& taken = group->lanes[slot].taken;
    const auto found = taken.find(offset);
    if (found == taken.end() || !found->second.leased) return false;
    if (found->second.client == sender.id) return true;
    const auto holder = context_.parties.find(found->second.client);
    return holder != context_.parties.end() && may_be_one_process(*holder->second, sender) &&
           envelope::is_job_of_two_connections(message);
  });
}

void Screen::remember(const Queue& queue, const Digest& identity, Place place) const {
  context_.recorder.record(record::Remembered{
      {Identities::key_of(queue.id, identity),
       context_.now.wall + queue.handling().duplicate_window.value_or(Millis()),
       Identities::by_policy | (std::uint64_t{place.partition} << offset_bits) | place.offset}});
}

void Screen::forget(const Queue& queue, const Digest& identity) const {
  if (!tag_of(queue, identity)) return;
  context_.recorder.record(
      record::Remembered{{Identities::key_of(queue.id, identity), {}, Identities::by_policy}});
}

void Screen::forget(const Queue& queue, const RawMessage& message) const {
  if (!queue.handling().duplicate_window) return;
  if (const std::optional<Attempt> attempt = attempt_of(context_.codecs, message))
    forget_attempts(queue, attempt->id, attempt->number);
}

void Screen::forget_attempts(const Queue& queue, std::string_view id, std::int64_t last) const {
  constexpr std::int64_t attempts_max = 100;
  for (std::int64_t attempts = 0; attempts <= std::min(last, attempts_max); ++attempts)
    forget(queue, digest_of(id, attempts));
}

void Screen::forget_if_given_back(const Queue& queue, const RawMessage& message,
                                  const Party& party) const {
  const std::optional<Digest> identity = identity_of(queue, message);
  if (identity && !is_duplicate(queue, *identity, message, &party)) forget(queue, *identity);
}

void Screen::forget_if_dead(const RawMessage& message) const {
  if (message.body.find("dead_letter") == ByteView::npos) return;
  const std::optional<envelope::Envelope> job = envelope::outline_of(message);
  if (!job || !job->dead_letter) return;
  const Queue* origin = context_.state.find_queue(job->dead_letter->original_queue);
  if (origin == nullptr) origin = context_.state.find_queue(job->meta.queue);
  if (origin == nullptr) return;
  forget_attempts(*origin, job->meta.id, std::max(job->attempts, job->dead_letter->attempts));
}

}  // namespace koine
