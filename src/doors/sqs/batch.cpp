#include "doors/sqs/batch.h"

#include <fmt/core.h>

#include <algorithm>

#include "wire/sqs/characters.h"

namespace koine::sqs {
namespace {

constexpr std::size_t entry_count_max = 10;
constexpr std::size_t entry_id_size_max = 80;

}  // namespace

OrFault<std::span<const Node>> entries_of(const Call& call, std::string_view action) {
  const std::span<const Node> entries = call.input.children_of("Entries");
  if (entries.empty()) {
    return Fault{
        FaultKind::EmptyBatchRequest,
        fmt::format("There should be at least one {}RequestEntry in the request.", action)};
  }
  if (entries.size() > entry_count_max) {
    return Fault{FaultKind::TooManyEntriesInBatchRequest,
                 fmt::format("Maximum number of entries per request are {}. You have sent {}.",
                             entry_count_max, entries.size())};
  }
  std::array<std::string_view, entry_count_max> ids;
  for (std::size_t index = 0; index < entries.size(); ++index) {
    const std::string_view id = entries[index].text_of("Id");
    if (!is_identifier(id, entry_id_size_max)) {
      return Fault{FaultKind::InvalidBatchEntryId,
                   "A batch entry id can only contain alphanumeric characters, hyphens and "
                   "underscores. It can be at most 80 letters long."};
    }
    if (std::ranges::find(ids, id) != ids.end()) {
      return Fault{FaultKind::BatchEntryIdsNotDistinct, fmt::format("Id {} repeated.", id)};
    }
    ids[index] = id;
  }
  return entries;
}

BatchReply::BatchReply(Reply& reply, std::string_view item_name) : reply_(reply) {
  reply_.open_list("Successful", item_name);
}

void BatchReply::add_success(const Node& entry, const std::function<void()>& add_members) {
  reply_.open_item();
  reply_.add("Id", entry.text_of("Id"));
  if (add_members) add_members();
  reply_.close();
}

void BatchReply::add_failure(const Node& entry, Fault fault) {
  failures_.emplace_back(entry.text_of("Id"), std::move(fault));
}

void BatchReply::finish() {
  reply_.close();
  reply_.open_list("Failed", "BatchResultErrorEntry");
  for (const auto& [id, fault] : failures_) {
    const FaultNames names = names_of(fault.kind);
    reply_.open_item();
    reply_.add("Id", id);
    reply_.add_flag("SenderFault", names.is_senders());
    reply_.add("Code", names.code);
    reply_.add("Message", fault.message);
    reply_.close();
  }
  reply_.close();
}

}  // namespace koine::sqs
