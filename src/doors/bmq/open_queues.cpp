#include "doors/bmq/open_queues.h"

#include <fmt/core.h>

#include <algorithm>

#include "wire/bmq/uri.h"

namespace koine::bmq {
namespace {

Usage usage_in(const HandleParameters& handle) {
  return {(handle.flags & open_flag::read) != 0 || handle.read_count > 0 ? 1U : 0U,
          (handle.flags & open_flag::write) != 0 || handle.write_count > 0 ? 1U : 0U};
}

std::uint32_t routing_flags_of(Mode mode) {
  using namespace routing_flag;
  switch (mode) {
    case Mode::Priority: return consumer_priority;
    case Mode::FanOut: return consumer_priority | sub_streams;
    case Mode::Broadcast: return consumer_priority | at_most_once | deliver_all;
  }
  KOINE_UNREACHABLE();
}

Handled<> check_app(const Domain& domain, std::string_view app_id, Usage usage) {
  const bool has_app = app_id != default_app_id;
  if (domain.mode != Mode::FanOut && has_app) {
    return Refusal{Category::Unknown, "only a queue of a fan-out domain takes ?id=APP"};
  }
  if (domain.mode == Mode::FanOut && !has_app && usage.readers > 0) {
    return Refusal{Category::Unknown, "a reader of a fan-out queue must add ?id=APP to its URI"};
  }
  if (app_id.size() <= name_size_max && is_uri_name(app_id)) return {};
  return Refusal{Category::InvalidArgument, "invalid app id " + in_quotes(app_id)};
}

Refusal not_open(std::uint32_t queue_id) {
  return {Category::InvalidArgument,
          fmt::format("queue id {} is not open with that app or sub id", queue_id)};
}

Handled<> configure_reader(std::optional<Reader>& reader,
                           std::span<const StreamSubscription> subscriptions) {
  // The reply repeats them all, even those that ask for nothing.
  std::size_t count = 0;
  for (const StreamSubscription& one : subscriptions) {
    count += std::max<std::size_t>(one.consumers.size(), 1);
  }
  if (count > subscriptions_max) {
    return Refusal{Category::Refused,
                   fmt::format("a request has at most {} subscriptions", subscriptions_max)};
  }
  // Some clients configure a queue that they only write.
  return reader ? reader->configure(subscriptions) : Handled<>();
}

}  // namespace

Handled<Control::Body> OpenQueues::serve(const OpenQueue& request) {
  const HandleParameters& handle = request.handle;
  const Result<Uri> uri = parse_uri(handle.uri);
  if (!uri) {
    return Refusal{Category::InvalidArgument,
                   fmt::format("invalid URI {}: {}", in_quotes(handle.uri), uri.error().message)};
  }
  const Domains& domains = session_.commons.settings().domains;
  const auto found = domains.find(uri->domain);
  if (found == domains.end()) {
    return Refusal{Category::Refused,
                   fmt::format("domain {} is not configured; add it under [domains], or use '{}'",
                               in_quotes(uri->domain), shared_domain)};
  }
  const Domain& domain = found->second;
  const Target target{queue_name_of(*uri), &domain};
  const Usage usage = usage_in(handle);
  if (usage.is_none()) return Refusal{Category::InvalidArgument, "an open must read or write"};
  SubIdInfo sub = handle.sub_id_info.value_or(SubIdInfo{});
  if (!uri->app_id.empty()) sub.app_id = uri->app_id;
  KOINE_TRY(check_app(domain, sub.app_id, usage));
  KOINE_TRY(check_ids(handle.queue_id, sub, target));
  KOINE_TRY(check_room(target, usage));
  const Handled<QueueKind> kind = target.prepare(*session_.handle);
  KOINE_TRY(kind);
  if (usage.readers > 0 && domain.mode == Mode::Priority && *kind != QueueKind::Work) {
    return Refusal{Category::NotSupported, fmt::format("{} is a topic or a stream, which this door "
                                                       "can only write",
                                                       in_quotes(target.name))};
  }

  Entry& entry = entries_[handle.queue_id];
  entry.target = target;
  Stream& stream = entry.streams[sub.sub_id];
  stream.app_id = sub.app_id;
  if (usage.readers > 0 && !stream.reader) {
    stream.reader.emplace(session_, entry.target, handle.queue_id,
                          domain.mode == Mode::FanOut ? sub.app_id : "");
  }
  if (stream.usage.is_none()) ++session_.open_count;
  stream.usage.add(usage);
  entry.usage.add(usage);
  session_.commons.add_usage(target.name, usage);
  return OpenQueueResponse{request,
                           {routing_flags_of(domain.mode)},
                           static_cast<std::int32_t>(domain.deduplication_time.count())};
}

Handled<> OpenQueues::check_ids(std::uint32_t queue_id, const SubIdInfo& sub,
                                const Target& target) const {
  const auto entry = entries_.find(queue_id);
  if (entry == entries_.end()) return {};
  if (entry->second.target.name != target.name) {
    return Refusal{Category::InvalidArgument, fmt::format("queue id {} is taken by {}", queue_id,
                                                          in_quotes(entry->second.target.name))};
  }
  // A configure names its stream by the one, and a confirm by the other.
  for (const auto& [sub_id, stream] : entry->second.streams) {
    if ((sub_id == sub.sub_id) == (stream.app_id == sub.app_id)) continue;
    return Refusal{Category::InvalidArgument, fmt::format("app {} is already open with sub id {}",
                                                          in_quotes(stream.app_id), sub_id)};
  }
  return {};
}

Handled<> OpenQueues::check_room(const Target& target, Usage wanted) const {
  if (session_.open_count >= opens_max) return to_refusal(Error::LimitReached, target.name);
  if (wanted.writers > 0) {
    const Answer<void> allowed = session_.handle->check_publish("");
    if (!allowed) return to_refusal(allowed.error(), target.name);
  }
  wanted.add(session_.commons.usage_of(target.name));
  const bool has_too_many_readers = wanted.readers > target.domain->readers_max;
  if (!has_too_many_readers && wanted.writers <= target.domain->writers_max) return {};
  return Refusal{Category::Unknown,
                 fmt::format("queue {} has as many {} as its domain allows", in_quotes(target.name),
                             has_too_many_readers ? "consumers" : "producers")};
}

Handled<Control::Body> OpenQueues::serve(const ConfigureStream& request) {
  const auto entry = entries_.find(request.queue_id);
  if (entry == entries_.end()) return not_open(request.queue_id);
  for (auto& [sub_id, stream] : entry->second.streams) {
    if (stream.app_id != request.stream.app_id) continue;
    KOINE_TRY(configure_reader(stream.reader, request.stream.subscriptions));
    return ConfigureStreamResponse{request};
  }
  return not_open(request.queue_id);
}

Handled<Control::Body> OpenQueues::serve(const ConfigureQueueStream& request) {
  const std::uint32_t sub_id = request.stream.sub_id_info.value_or(SubIdInfo{}).sub_id;
  Stream* stream = find_stream(request.queue_id, sub_id);
  if (stream == nullptr) return not_open(request.queue_id);
  const StreamSubscription only{.id = sub_id, .consumers = {request.stream.consumer}};
  KOINE_TRY(configure_reader(stream->reader, {&only, 1}));
  return ConfigureQueueStreamResponse{request};
}

Handled<Control::Body> OpenQueues::serve(const CloseQueue& request) {
  const HandleParameters& handle = request.handle;
  Stream* closed = find_stream(handle.queue_id, handle.sub_id_info.value_or(SubIdInfo{}).sub_id);
  if (closed == nullptr) return not_open(handle.queue_id);
  Entry& entry = entries_.at(handle.queue_id);
  release(entry, *closed, usage_in(handle), Settlement::Release);
  if (request.is_final) {
    for (auto& [sub_id, stream] : entry.streams) {
      release(entry, stream, stream.usage, Settlement::Release);
    }
  }
  std::erase_if(entry.streams, [](const auto& item) { return item.second.usage.is_none(); });
  if (entry.streams.empty()) entries_.erase(handle.queue_id);
  session_.handle->hold_for_settlements();
  return CloseQueueResponse{};
}

void OpenQueues::release(Entry& entry, Stream& stream, Usage usage, Settlement settlement) {
  usage = {std::min(usage.readers, stream.usage.readers),
           std::min(usage.writers, stream.usage.writers)};
  if (usage.is_none()) return;
  stream.usage.remove(usage);
  entry.usage.remove(usage);
  session_.commons.remove_usage(entry.target.name, usage);
  if (stream.usage.is_none()) --session_.open_count;
  if (stream.usage.readers > 0 || !stream.reader) return;
  stream.reader->leave(settlement);
  stream.reader.reset();
}

void OpenQueues::close_all(Settlement settlement) {
  for (auto& [queue_id, entry] : entries_) {
    for (auto& [sub_id, stream] : entry.streams) release(entry, stream, stream.usage, settlement);
  }
  entries_.clear();
}

void OpenQueues::confirm(const Confirm& confirm) {
  Stream* stream = find_stream(confirm.queue_id, confirm.sub_id);
  if (stream != nullptr && stream->reader) stream->reader->confirm(confirm.guid);
}

const Target* OpenQueues::find_writable(std::uint32_t queue_id) const {
  const auto entry = entries_.find(queue_id);
  if (entry == entries_.end() || entry->second.usage.writers == 0) return nullptr;
  return &entry->second.target;
}

OpenQueues::Stream* OpenQueues::find_stream(std::uint32_t queue_id, std::uint32_t sub_id) {
  const auto entry = entries_.find(queue_id);
  if (entry == entries_.end()) return nullptr;
  const auto stream = entry->second.streams.find(sub_id);
  return stream == entry->second.streams.end() ? nullptr : &stream->second;
}

}  // namespace koine::bmq
