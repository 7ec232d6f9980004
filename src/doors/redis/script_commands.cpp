#include <array>

#include "doors/redis/dispatch.h"
#include "doors/redis/scripts.h"

namespace koine::redis {
namespace {

Scripts& scripts_of(Call& call) {
  std::shared_ptr<Scripts>& scripts = call.hub().scripts;
  if (!scripts) {
    const DoorLimits& limits = call.session().gate.limits();
    scripts = std::make_shared<Scripts>(lua::Limits{limits.script_time, limits.script_memory},
                                        call.now().time_since_epoch().count());
  }
  return *scripts;
}

const Scripts::Script* find_script(Call& call, std::string_view digest) {
  return call.hub().scripts ? call.hub().scripts->find(digest) : nullptr;
}

Outcome run_for_script(Session& session, bool may_write, Arguments request, resp::Reply& reply) {
  const Command* command = find_command(request);
  if (command == nullptr) return Refusal("ERR Unknown Redis command called from script");
  if (!command->accepts(request.size())) {
    return Refusal("ERR Wrong number of args calling Redis command from script");
  }
  if (command->has(flag::no_script)) {
    return Refusal("ERR This Redis command is not allowed from script");
  }
  if (command->has(flag::writes) && !may_write) {
    return Refusal("ERR Write commands are not allowed from read-only scripts.");
  }
  return run_nested(session, *command, request, reply, Call::Origin::Script);
}

Outcome run_script(Call& call, const Scripts::Script& script, std::size_t key_count,
                   bool is_read_only) {
  if (is_read_only && script.access == Scripts::Access::Writes) {
    return Refusal("ERR Can not execute a script with write flag using *_ro command.");
  }
  Session& session = call.session();
  const bool may_write = !is_read_only && script.access != Scripts::Access::Reads;
  lua::Interpreter& interpreter = scripts_of(call).interpreter();
  bool has_more_time = false;
  const auto run_command = [&](Arguments request, resp::Reply& reply) {
    const Outcome outcome = run_for_script(session, may_write, request, reply);
    if (!outcome) reply.error(outcome.error().text);
    if (session.step.has_written && !std::exchange(has_more_time, true)) {
      interpreter.time_limit().multiply(Step::time_factor_once_written);
    }
  };
  // A script's SELECT is its own.
  const std::uint32_t space = session.space;
  interpreter.run(
      {script.function, script.digest, call.from(3).first(key_count), call.from(3 + key_count)},
      std::cref(run_command), call.reply());
  session.space = space;
  return {};
}

Parsed<std::size_t> key_count_argument(Call& call) {
  const Parsed<std::int64_t> count = integer_argument(call[2]);
  KOINE_TRY(count);
  if (*count < 0) return Refusal("ERR Number of keys can't be negative");
  if (*count > std::ssize(call.from(3))) {
    return Refusal("ERR Number of keys can't be greater than number of args");
  }
  return static_cast<std::size_t>(*count);
}

template <bool is_read_only>
Outcome eval(Call& call) {
  const Parsed<std::size_t> key_count = key_count_argument(call);
  KOINE_TRY(key_count);
  const Parsed<const Scripts::Script*> script =
      scripts_of(call).add(call[1], Scripts::Source::Eval);
  KOINE_TRY(script);
  return run_script(call, **script, *key_count, is_read_only);
}

template <bool is_read_only>
Outcome evalsha(Call& call) {
  const Parsed<std::size_t> key_count = key_count_argument(call);
  KOINE_TRY(key_count);
  const Scripts::Script* script = find_script(call, call[1]);
  if (script == nullptr) return Refusal("NOSCRIPT No matching script. Please use EVAL.");
  return run_script(call, *script, *key_count, is_read_only);
}

Outcome script_load(Call& call) {
  const Parsed<const Scripts::Script*> script =
      scripts_of(call).add(call[2], Scripts::Source::Load);
  KOINE_TRY(script);
  call.reply().bulk((*script)->digest);
  return {};
}

Outcome script_exists(Call& call) {
  call.reply().array(call.size() - 2);
  for (const ByteView digest : call.from(2)) {
    call.reply().integer(find_script(call, digest) != nullptr ? 1 : 0);
  }
  return {};
}

Outcome script_flush(Call& call) {
  if (call.size() > 3 ||
      (call.size() == 3 && !is_word(call[2], "sync") && !is_word(call[2], "async"))) {
    return Refusal("ERR SCRIPT FLUSH only support SYNC|ASYNC option");
  }
  call.hub().scripts.reset();
  call.reply().ok();
  return {};
}

// No command is read while a script runs.
Outcome script_kill(Call&) { return Refusal("NOTBUSY No scripts in execution right now."); }

}  // namespace

Family script_commands() {
  constexpr unsigned runs = flag::nests | flag::no_script;
  static constexpr std::array commands{
      Command{"eval", -3, runs, no_keys, eval<false>},
      Command{"eval_ro", -3, runs, no_keys, eval<true>},
      Command{"evalsha", -3, runs, no_keys, evalsha<false>},
      Command{"evalsha_ro", -3, runs, no_keys, evalsha<true>},
      Command{"script", -2, flag::no_script, no_keys, nullptr},
      Command{"script|load", 3, flag::no_script, no_keys, script_load},
      Command{"script|exists", -3, flag::no_script, no_keys, script_exists},
      Command{"script|flush", -2, flag::no_script, no_keys, script_flush},
      Command{"script|kill", 2, flag::no_script, no_keys, script_kill},
  };
  return commands;
}

}  // namespace koine::redis
