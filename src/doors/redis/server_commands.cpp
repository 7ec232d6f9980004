#include <fmt/core.h>

#include <array>

#include "base/version.h"
#include "doors/redis/call.h"
#include "doors/redis/glob.h"
#include "doors/redis/profile.h"

namespace koine::redis {
namespace {

std::string human_size(std::size_t size) {
  if (size < kibibyte) return fmt::format("{}B", size);
  std::string_view units = "KMGT";
  std::size_t unit = kibibyte;
  for (; size / unit >= kibibyte && units.size() > 1; unit *= kibibyte) units.remove_prefix(1);
  return fmt::format("{:.2f}{}", static_cast<double>(size) / static_cast<double>(unit),
                     units.front());
}

std::string server_section(Call& call) {
  const auto uptime = (call.now() - call.session().commons.started_at).count() / 1000;
  return fmt::format(
      "redis_version:{}\r\nkoine_version:{}\r\nredis_mode:standalone\r\narch_bits:64\r\n"
      "uptime_in_seconds:{}\r\nuptime_in_days:{}\r\n",
      imitated_version, version(), uptime, uptime / 86'400);
}

std::string clients_section(Call& call) {
  const auto& sessions = call.hub().sessions;
  return fmt::format("connected_clients:{}\r\nblocked_clients:{}\r\n", sessions.size(),
                     std::ranges::count_if(
                         sessions, [](const auto& it) { return it.second->blocker.is_blocked(); }));
}

std::string memory_section(Call& call) {
  const KeyHandle::Usage usage = call.keys().usage();
  std::size_t& peak = call.hub().footprint_peak;
  peak = std::max(peak, usage.footprint);
  return fmt::format(
      "used_memory:{}\r\nused_memory_human:{}\r\nused_memory_peak:{}\r\nused_memory_peak_human:{}"
      "\r\nmaxmemory:{}\r\nmaxmemory_human:{}\r\nmaxmemory_policy:noeviction\r\n",
      usage.footprint, human_size(usage.footprint), peak, human_size(peak), usage.footprint_max,
      human_size(usage.footprint_max));
}

std::string stats_section(Call& call) {
  const Hub& hub = call.hub();
  return fmt::format(
      "total_connections_received:{}\r\ntotal_commands_processed:{}\r\nevicted_keys:0\r\n"
      "pubsub_channels:{}\r\npubsub_patterns:{}\r\n",
      call.session().commons.last_session_id, hub.command_count,
      hub.channels.audiences(Channels::Channel).size(),
      hub.channels.audiences(Channels::Pattern).size());
}

/// Counting lists means looking at every queue, which is too much for each client's handshake.
std::string keyspace_section(Call& call) {
  std::string text;
  for (std::uint32_t space = 0; space < space_count; ++space) {
    const auto [count, expiring_count] = call.keys().census(space);
    if (count == 0) continue;
    text += fmt::format("db{}:keys={},expires={},avg_ttl=0\r\n", space, count, expiring_count);
  }
  return text;
}

Outcome info(Call& call) {
  using Section = std::pair<std::string_view, std::string (*)(Call&)>;
  static constexpr std::array sections{
      Section{"Server", server_section},
      Section{"Clients", clients_section},
      Section{"Memory", memory_section},
      Section{"Persistence", [](Call&) -> std::string { return "loading:0\r\naof_enabled:1\r\n"; }},
      Section{"Stats", stats_section},
      Section{"Replication",
              [](Call&) -> std::string { return "role:master\r\nconnected_slaves:0\r\n"; }},
      Section{"Cluster", [](Call&) -> std::string { return "cluster_enabled:0\r\n"; }},
      Section{"Keyspace", keyspace_section},
  };
  std::string text;
  for (const Section& section : sections) {
    const auto names_it = [&](ByteView word) {
      return std::ranges::equal(word, section.first, {}, to_lower, to_lower) ||
             is_word(word, "all") || is_word(word, "default") || is_word(word, "everything");
    };
    if (call.size() > 1 && std::ranges::none_of(call.from(1), names_it)) continue;
    text += fmt::format("{}# {}\r\n{}", text.empty() ? "" : "\r\n", section.first,
                        section.second(call));
  }
  call.reply().verbatim(text);
  return {};
}

Outcome config_get(Call& call) {
  std::vector<std::pair<std::string_view, std::string>> settings{
      {"appendfsync", "always"},
      {"appendonly", "yes"},
      {"cluster-enabled", "no"},
      {"databases", std::to_string(space_count)},
      {"maxmemory", std::to_string(call.keys().usage().footprint_max)},
      {"maxmemory-policy", "noeviction"},
      {"notify-keyspace-events", ""},
      {"proto-max-bulk-len", std::to_string(call.session().gate.limits().message_size)},
      {"save", ""},
      {"timeout", "0"},
  };
  Globber globber(call.time_max());
  std::erase_if(settings, [&](const auto& setting) {
    return std::ranges::none_of(call.from(2), [&](ByteView pattern) {
      return is_word(pattern, setting.first) || globber.matches(pattern, setting.first);
    });
  });
  call.reply().map(settings.size());
  for (const auto& [name, value] : settings) {
    call.reply().bulk(name);
    call.reply().bulk(value);
  }
  return globber.check();
}

Outcome tell_time(Call& call) {
  const std::int64_t millis = call.now().time_since_epoch().count();
  call.reply().array(2);
  call.reply().bulk(std::to_string(millis / 1000));
  call.reply().bulk(std::to_string(millis % 1000 * 1000));
  return {};
}

Outcome role(Call& call) {
  call.reply().array(3);
  call.reply().bulk("master");
  call.reply().integer(0);
  call.reply().array(0);
  return {};
}

bool is_subcommand(const Command* command) {
  return command->name.find('|') != std::string_view::npos;
}

std::vector<const Command*> top_commands() {
  std::vector<const Command*> commands;
  std::ranges::remove_copy_if(all_commands(), std::back_inserter(commands), is_subcommand);
  return commands;
}

void describe_command(resp::Reply& reply, const Command& command) {
  std::vector<std::string_view> flags;
  if (command.has(flag::writes)) flags.emplace_back("write");
  if (command.has(flag::reads) && !command.has(flag::writes)) flags.emplace_back("readonly");
  if (command.has(flag::grows)) flags.emplace_back("denyoom");
  if (command.has(flag::no_script)) flags.emplace_back("noscript");
  if (command.has(flag::blocks)) flags.emplace_back("blocking");
  if (command.has(flag::before_login)) flags.emplace_back("no_auth");
  reply.array(10);
  reply.bulk(command.name);
  reply.integer(command.arity);
  reply.set(flags.size());
  for (const std::string_view name : flags) reply.status(name);
  for (const int position : {command.keys.first, command.keys.last, command.keys.step}) {
    reply.integer(position);
  }
  // Its categories, tips, key specifications and subcommands.
  for (int count = 0; count < 4; ++count) reply.set(0);
}

Outcome command_info(Call& call) {
  std::vector<const Command*> commands =
      call.size() > 2 ? std::vector<const Command*>() : top_commands();
  for (std::size_t index = 2; index < call.size(); ++index) {
    commands.push_back(find_command(call[index]));
  }
  call.reply().array(commands.size());
  for (const Command* command : commands) {
    command == nullptr ? call.reply().null() : describe_command(call.reply(), *command);
  }
  return {};
}

Outcome command_count(Call& call) {
  call.reply().integer(top_commands().size());
  return {};
}

Outcome command_list(Call& call) {
  call.reply().array(all_commands().size());
  for (const Command* command : all_commands()) call.reply().bulk(command->name);
  return {};
}

}  // namespace

Family server_commands() {
  static constexpr std::array commands{
      Command{"info", -1, 0, no_keys, info},
      Command{"time", 1, 0, no_keys, tell_time},
      Command{"role", 1, flag::no_script, no_keys, role},
      Command{"config", -2},
      Command{"config|get", -3, flag::no_script, no_keys, config_get},
      Command{"command", -1, flag::has_subcommands, no_keys, command_info},
      Command{"command|info", -2, 0, no_keys, command_info},
      Command{"command|count", 2, 0, no_keys, command_count},
      Command{"command|list", 2, 0, no_keys, command_list},
  };
  return commands;
}

}  // namespace koine::redis
