#include <array>

#include "doors/redis/admission.h"
#include "doors/redis/list_access.h"
#include "doors/redis/profile.h"
#include "doors/redis/scan.h"

namespace koine::redis {
namespace {

std::string_view type_of(const keys::Entry& entry) {
  if (entry.value.as<keys::String>() != nullptr) return "string";
  if (entry.value.as<keys::Hash>() != nullptr) return "hash";
  if (entry.value.as<keys::Set>() != nullptr) return "set";
  return entry.value.as<keys::SortedSet>() != nullptr ? "zset" : "stream";
}

Outcome tell_type(Call& call) {
  const auto found = call.find_any(call[1]);
  KOINE_TRY(found);
  const std::string_view otherwise = found->is_list ? "list" : "none";
  call.reply().status(found->entry != nullptr ? type_of(*found->entry) : otherwise);
  return {};
}

Outcome count_existing(Call& call) {
  std::size_t count = 0;
  for (const ByteView name : call.from(1)) {
    const auto found = call.find_any(name);
    KOINE_TRY(found);
    if (found->exists()) ++count;
  }
  call.reply().integer(count);
  return {};
}

/// From its first few elements.
Parsed<std::uint64_t> estimate_list_size(Call& call, ByteView name) {
  constexpr std::uint64_t sample_count = 5;
  ListAccess list(call, name);
  std::uint64_t count = 0;
  std::uint64_t size = 0;
  const Outcome sampled = list.visit(ListEnd::Left, 0, [&](ElementId, ByteView element) {
    size += element.size();
    return ++count < sample_count;
  });
  KOINE_TRY(sampled);
  const Parsed<std::uint64_t> length = list.length();
  KOINE_TRY(length);
  return count > 0 ? size * *length / count : 0;
}

Outcome memory_usage(Call& call) {
  if (call.size() > 3) {
    if (call.size() != 5 || !is_word(call[3], "samples")) return syntax_error();
    KOINE_TRY(count_argument(call[4], "ERR syntax error"));
  }
  const auto found = call.find_any(call[2]);
  KOINE_TRY(found);
  if (!found->exists()) {
    call.reply().null();
    return {};
  }
  const Parsed<std::uint64_t> size =
      found->is_list ? estimate_list_size(call, call[2]) : found->entry->value.footprint();
  KOINE_TRY(size);
  call.reply().integer(call[2].size() + *size);
  return {};
}

Outcome delete_keys(Call& call) {
  // All are checked first, so that a refusal deletes none.
  for (const ByteView name : call.from(1)) {
    const auto found = call.find_any(name);
    KOINE_TRY(found);
    if (found->is_list) KOINE_TRY(call.lists().length(call.list_key(name)));
  }
  std::size_t count = 0;
  for (const ByteView name : call.from(1)) {
    if (call.keys().exists(call.key(name))) {
      KOINE_TRY(call.change(name, keys::Erased{}));
      ++count;
    } else if (call.lists().exists(call.list_key(name))) {
      KOINE_TRY(call.lists().clear(call.list_key(name)));
      ++count;
    }
  }
  call.reply().integer(count);
  return {};
}

template <bool IfFree>
Outcome rename_key(Call& call) {
  const auto from = call.find_any(call[1]);
  KOINE_TRY(from);
  KOINE_TRY(call.keys().check_change(call[2]));
  if (!from->exists()) return no_such_key();
  const bool is_taken =
      call.keys().exists(call.key(call[2])) || call.lists().exists(call.list_key(call[2]));
  if (call[1] != call[2] && !(IfFree && is_taken)) {
    if (from->is_list && call.lists().is_shared(call.list_key(call[1]))) return Error::NameTaken;
    if (!from->is_list && !is_taken && call[2].size() > call[1].size()) {
      KOINE_TRY(admit_larger_key(call));
    }
    KOINE_TRY(call.make_way(call[2]));
    if (from->is_list) {
      KOINE_TRY(call.lists().rename(call.list_key(call[1]), call.list_key(call[2])));
    } else {
      KOINE_TRY(call.change(call[1], keys::Renamed{call[2]}));
      call.signal(call[2]);
    }
  }
  IfFree ? call.reply().integer(!is_taken) : call.reply().ok();
  return {};
}

/// Adds the lists that the user may read and that no other key hides. Gives the next cursor.
std::uint64_t find_lists(Call& call, std::uint64_t cursor, std::size_t count,
                         std::vector<std::string>& names) {
  const std::uint64_t next = call.lists().scan(call.session().space, cursor, count,
                                               [&](ByteView name) { names.emplace_back(name); });
  std::erase_if(names, [&](const std::string& name) { return call.keys().exists(call.key(name)); });
  return next;
}

/// Shows each key that the user may read. The view lasts for the call.
void visit_names(Call& call, const std::function<void(ByteView)>& visit) {
  std::vector<std::string> lists;
  find_lists(call, 0, SIZE_MAX, lists);
  call.keys().scan(call.session().space, 0, SIZE_MAX,
                   [&](ByteView name, const keys::Entry&) { visit(name); });
  std::ranges::for_each(lists, visit);
}

Outcome list_keys(Call& call) {
  Globber globber(call.time_max());
  const std::size_t mark = call.reply().mark();
  std::size_t count = 0;
  visit_names(call, [&](ByteView name) {
    if (!globber.matches(call[1], name)) return;
    call.reply().bulk(name);
    ++count;
  });
  call.reply().wrap_in_array(mark, count);
  return globber.check();
}

Outcome random_key(Call& call) {
  std::optional<std::string> chosen;
  std::uint64_t count = 0;
  visit_names(call, [&](ByteView name) {
    if (call.hub().random() % ++count == 0) chosen = name;
  });
  call.reply().bulk_or_null(chosen);
  return {};
}

/// An even cursor is twice one in the key space. An odd one is among the lists, which come last.
Outcome scan_keys(Call& call) {
  auto scan = Scan::read(call, 1);
  KOINE_TRY(scan);
  std::uint64_t cursor = scan->cursor();
  if (cursor % 2 == 0) {
    cursor = 2 * call.keys().scan(call.session().space, cursor / 2, scan->count(),
                                  [&](ByteView name, const keys::Entry& entry) {
                                    if (scan->wants_type(type_of(entry))) scan->add(name);
                                  });
    if (cursor != 0) return scan->finish(call.reply(), cursor);
  }
  std::vector<std::string> lists;
  cursor = scan->wants_type("list") ? find_lists(call, cursor / 2, scan->count(), lists) : 0;
  for (const std::string& name : lists) scan->add(name);
  return scan->finish(call.reply(), cursor == 0 ? 0 : (2 * cursor) + 1);
}

Outcome count_keys(Call& call) {
  std::vector<std::string> lists;
  find_lists(call, 0, SIZE_MAX, lists);
  call.reply().integer(call.keys().census(call.session().space).count + lists.size());
  return {};
}

template <bool Everywhere>
Outcome flush_keys(Call& call) {
  if (call.size() > 2 ||
      (call.size() == 2 && !is_word(call[1], "sync") && !is_word(call[1], "async"))) {
    return syntax_error();
  }
  for (std::uint32_t space = 0; space < space_count; ++space) {
    if (!Everywhere && space != call.session().space) continue;
    call.keys().clear(space);
    call.lists().clear_all(space);
  }
  call.reply().ok();
  return {};
}

}  // namespace

Family key_commands() {
  static constexpr std::array commands{
      Command{"type", 2, flag::reads, one_key, tell_type},
      Command{"exists", -2, flag::reads, all_keys, count_existing},
      Command{"touch", -2, flag::reads, all_keys, count_existing},
      Command{"memory", -2},
      Command{"memory|usage", -3, flag::reads, {2, 2, 1}, memory_usage},
      Command{"del", -2, flag::writes, all_keys, delete_keys},
      Command{"unlink", -2, flag::writes, all_keys, delete_keys},
      Command{"rename", 3, flag::reads | flag::writes, two_keys, rename_key<false>},
      Command{"renamenx", 3, flag::reads | flag::writes, two_keys, rename_key<true>},
      Command{"keys", 2, flag::reads, no_keys, list_keys},
      Command{"randomkey", 1, flag::reads, no_keys, random_key},
      Command{"scan", -2, flag::reads, no_keys, scan_keys},
      Command{"dbsize", 1, flag::reads, no_keys, count_keys},
      Command{"flushdb", -1, flag::writes, no_keys, flush_keys<false>},
      Command{"flushall", -1, flag::writes, no_keys, flush_keys<true>},
  };
  return commands;
}

}  // namespace koine::redis
