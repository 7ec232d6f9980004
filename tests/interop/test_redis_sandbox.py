"""What a script cannot do to the broker or to the scripts after it."""

import hashlib

import pytest

from redis_socket import NULL

MIB = 2**20


@pytest.fixture
def broker(start_broker):
    return start_broker(config='limits = {script_time = "100ms", script_memory = "16MiB"}')


@pytest.fixture
def patient(start_broker, redis_socket):
    """A client of a broker at which a script runs out of memory before it runs out of time."""
    return redis_socket(
        start_broker(config='limits = {script_time = "1m", script_memory = "4MiB"}')
    )


SPIN = "function() while true do end end"
# Small in memory, and 2^100 values when it is written out.
WIDE = "local t = {} for i = 1, 100 do t = {t, t, t, t, t, t, t, t} end"


def test_a_script_is_stopped_wherever_it_spends_its_time(redis):
    for script in [
        "while true do end",
        "local function f() return f() end return f()",
        f"while true do pcall({SPIN}) end",
        f"return pcall({SPIN})",
        f"while true do xpcall({SPIN}, {SPIN}) end",
        f"while true do coroutine.resume(coroutine.create({SPIN})) end",
        f"coroutine.wrap(function() while true do pcall({SPIN}) end end)()",
        f"table.sort({{1, 2, 3}}, {SPIN})",
        f"return (('a'):gsub('a', {SPIN}))",
        "return ('a'):rep(200):find(('a*'):rep(50) .. 'b')",
        "return ('a'):rep(1e6):match('.-.-b')",
        "return ('('):rep(1e6):gsub('%b()', '')",
        "return ('a'):rep(1e6):gsub('', ('%0'):rep(1e5))",
        "table.insert({}, -2^31 + 1, 1)",
        "return loadstring('return ' .. ('a or '):rep(60000) .. 'a')",
        "while true do redis.call('LLEN', 'jobs') end",
    ]:
        assert "stopped after 100 ms" in redis.error("EVAL", script, 0), script
        assert redis("EVAL", "return 1", 0) == 1


def test_a_script_is_refused_memory_wherever_it_asks(patient):
    for script in [
        "local t = {} for i = 1, 1e9 do t[i] = i end",
        "local s = 'a' while true do s = s .. s end",
        "return ('a'):rep(2^31 - 1)",
        "return ('a'):rep(1e4):gsub('.', ('b'):rep(1e4))",
        f"{WIDE} return t",
        f"{WIDE} return cjson.encode(t)",
        "cjson.encode_sparse_array(false, 0) return cjson.encode({[2e9] = 1})",
        "cjson.encode_sparse_array(false, 1e9) return cjson.encode({[1e9] = 1, [1e10] = 1})",
        "pcall(cjson.encode_sparse_array, false, 0, 'x') return cjson.encode({[2e9] = 1})",
        "return ('a'):find(('a?'):rep(1e6))",
        f"{WIDE} return cmsgpack.pack(t)",
        "return cjson.decode('[' .. ('{},'):rep(3e5) .. '1]')",
        "local t, s = {}, ('a'):rep(1e6) for i = 1, 999 do t[i] = s end "
        "redis.call('RPUSH', unpack(t))",
    ]:
        assert "not enough memory" in patient.error("EVAL", script, 0), script
        assert patient("EVAL", "return #('a'):rep(1e6)", 0) == 10**6


def test_what_nests_too_deeply_is_an_error(patient):
    for script, complaint in [
        ("local t = {} t[1] = t return t", "reached lua stack limit"),
        ("local t = {} t.map = {t} return t", "reached lua stack limit"),
        ("return cjson.decode(('['):rep(1e5))", "too many nested"),
        ("return cmsgpack.unpack(('\\145'):rep(1e5))", "too many nested"),
        ("local function f() ('a'):gsub('a', f) end f()", "stack overflow"),
        ("local function f() coroutine.wrap(f)() end f()", "stack overflow"),
        ("return " + "(" * 10**5, "too many syntax levels"),
        ("error({})", "unknown error"),
    ]:
        assert complaint in patient.error("EVAL", script, 0).lower(), script


def test_nothing_reaches_outside_the_interpreter(redis):
    names = "os io debug package require dofile loadfile load print setfenv getfenv newproxy"
    for name in names.split():
        assert "nonexistent global variable" in redis.error("EVAL", f"return {name}", 0)
    assert redis("EVAL", "return string.dump", 0) == NULL
    assert "bytecode" in redis.error("EVAL", b"\x1bLuaQ", 0)
    assert b"bytecode" in redis("EVAL", "return select(2, loadstring('\\27LuaQ'))", 0)


def test_a_script_leaves_nothing_for_the_next(redis):
    for script in [
        "left = 1",
        "_G.left = 1",
        "loadstring('left = 1')()",
        "coroutine.wrap(function() left = 1 end)()",
        "rawset(cjson, 'left', 1)",
        "table.insert(math, 1)",
        "setmetatable(redis, nil)",
        "getmetatable(_G).__index.left = 1",
        "getmetatable('').__index.left = 1",
        "select(2, pairs(string)).left = 1",
        "collectgarbage('stop')",
    ]:
        redis.error("EVAL", script, 0)

    redis("EVAL", "cjson.encode_number_precision(1) redis.setresp(3) KEYS[1] = 1", 0)
    after = "return {cjson.encode(123), type(redis.call('LPOP', 'missing')), #KEYS}"
    assert redis("EVAL", after, 0) == [b"123", b"boolean", 0]

    def draw_after_seeding():
        redis("EVAL", "math.randomseed(1)", 0)
        return redis("EVAL", "return tostring(math.random())", 0)

    assert draw_after_seeding() != draw_after_seeding()


def test_the_cache_forgets_evaluated_scripts_before_loaded_ones(patient):
    loaded = patient("SCRIPT", "LOAD", "return 'loaded'")
    scripts = [f"return {number} --".ljust(MIB) for number in range(20)]
    assert [patient("EVAL", script, 0) for script in scripts] == list(range(20))
    first, *_, last = (hashlib.sha1(script.encode()).hexdigest() for script in scripts)
    assert patient("SCRIPT", "EXISTS", loaded, first, last) == [1, 0, 1]
    assert "larger than" in patient.error("EVAL", scripts[0] + " ", 0)

    digests = patient.pipeline(*(["SCRIPT", "LOAD", f"return {n}"] for n in range(10_001)))
    assert patient("SCRIPT", "EXISTS", *digests[:2]) == [0, 1]


def test_a_script_logs_a_bounded_amount_and_only_as_text(broker, redis):
    redis(
        "EVAL",
        "for i = 1, 1000 do redis.log(redis.LOG_WARNING, 'a\\nb', ARGV[1]) end",
        0,
        "c" * MIB,
    )
    lines = [line for line in broker.log.splitlines() if "a script says: a\\x0ab c" in line]
    assert len(lines) == 100
    assert max(map(len, lines)) < 1200


def test_what_one_script_writes_is_limited(patient):
    patient("RPUSH", "ring", bytes(MIB))
    script = "while true do redis.call('RPOPLPUSH', 'ring', 'ring') collectgarbage() end"
    assert "written too much" in patient.error("EVAL", script, 0)
    assert patient("LRANGE", "ring", 0, -1) == [bytes(MIB)]


def test_a_script_cannot_push_more_than_a_client_could(start_broker, redis_socket):
    redis = redis_socket(start_broker(config='limits.message_size = "1KiB"'))
    script = "return redis.call('RPUSH', 'jobs', ('a'):rep(ARGV[1]))"
    assert redis("EVAL", script, 0, 1024) == 1
    assert "limits.message_size" in redis.error("EVAL", script, 0, 1025)


def test_a_script_has_the_rights_of_its_caller(start_broker, redis_socket):
    user = (
        'password = "secret", permissions."/" = {configure = "", write = "^own$", read = "^own$"}'
    )
    redis = redis_socket(start_broker(config=f"users.alice = {{{user}}}"))
    redis("AUTH", "alice", "secret")
    assert redis("EVAL", "return redis.call('RPUSH', 'own', 1)", 0) == 1
    for call in "'RPUSH', 'other', 1", "'LPOP', 'other'", "'RPOPLPUSH', 'own', 'other'":
        assert redis.error("EVAL", f"return redis.call({call})", 0).startswith("NOPERM")
    assert redis("LLEN", "own") == 1
