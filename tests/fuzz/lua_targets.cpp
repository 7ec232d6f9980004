#include "doors/redis/lua/interpreter.h"
#include "fuzz/target.h"

namespace koine::fuzz {
namespace {

using namespace std::string_literals;

/// ARGV is the input's first line and the rest of it. Every command is answered with its last word.
void run_lua(std::string_view source, ByteView input) {
  redis::lua::Interpreter interpreter({.time = Millis(50), .memory = 4 * mebibyte}, 1);
  const auto function = interpreter.compile(source);
  if (!function) return;
  const ByteView line = input.substr(0, input.find('\n'));
  const std::array arguments{line, input.substr(std::min(line.size() + 1, input.size()))};
  Buffer out;
  resp::Reply reply(out, resp::Protocol::Resp3);
  interpreter.run(
      {*function, "fuzzed", {}, arguments},
      [](resp::Arguments request, resp::Reply& answer) { answer.bulk(request.back()); }, reply);
  KOINE_CHECK(out.view().ends_with("\r\n") && out.view() != "+unstable\r\n");
}

// In these two, what has been written must be readable again.

void fuzz_msgpack(ByteView input) {
  run_lua(R"(local once = cmsgpack.pack((cmsgpack.unpack(ARGV[1] .. ARGV[2])))
             local is_read, value = pcall(cmsgpack.unpack, once)
             if not is_read and not value:find('index is nil') then return {ok = 'unstable'} end
             return {value, cmsgpack.unpack_limit(ARGV[2], 2, #ARGV[1])})",
          input);
}

void fuzz_json(ByteView input) {
  run_lua(R"(local once = cjson.encode(cjson.decode(ARGV[1] .. ARGV[2]))
             if #cjson.encode(cjson.decode(once)) ~= #once then return {ok = 'unstable'} end)",
          input);
}

void fuzz_struct(ByteView input) {
  run_lua("return {struct.pack(ARGV[1], struct.unpack(ARGV[1], ARGV[2])), struct.size(ARGV[1])}",
          input);
}

void fuzz_pattern(ByteView input) {
  run_lua(R"(for _ in ARGV[2]:gmatch(ARGV[1]) do end
             return {{ARGV[2]:find(ARGV[1], -9)}, ARGV[2]:gsub(ARGV[1], ARGV[2])})",
          input);
}

void fuzz_script(ByteView input) { run_lua(input, "1\ntwo"); }

}  // namespace

std::vector<Target> lua_targets() {
  return {
      {"lua_msgpack",
       fuzz_msgpack,
       {"\x93\x01\xa1k\x81\xa1k\xcb\x3f\xf8\0\0\0\0\0\0"s, "\xdc\0\x02\xd1\xff\0\xc3\n\xc0"s,
        "\xde\0\x01\xd9\x01k\xcf\1\2\3\4\5\6\7\x08"s}},
      {"lua_json", fuzz_json, {R"({"a":[1,-2.5e3,null,true],"b\n":"\u00e9\ud83d\ude00"})"}},
      {"lua_struct", fuzz_struct, {">!4bi3Bc0sxd\n\1...\2\3\4\2abs\0.12345678901234"s}},
      {"lua_patterns", fuzz_pattern, {"^(%a+)%s-[^%d-f]?%b()%1()$\nab (c)ab", "%f[%w].*\na %1"}},
      {"lua_scripts",
       fuzz_script,
       {"local t = {ARGV, {map = {a = 1}}} table.insert(t, 1, redis.call('x', 1.5)) return t",
        "return {xpcall(function() error({err = 'a'}) end, cjson.encode), bit.tohex(-1, 2)}",
        "local j = cjson.new() j.encode_sparse_array(true, 1, 2) return j.encode({[9] = 1})",
        "return coroutine.wrap(function(...) return unpack({...}, 1, 2) end)(('a'):rep(3))"}},
  };
}

}  // namespace koine::fuzz
