"""Random Redis requests, a few of them wrong, whose replies depend on no clock or chance."""

import random

# Absolute expiries start here, in 2096. Relative ones stay far below it.
FAR_SECONDS = 4_000_000_000
# All its members have one score, as ranges of names require.
LEXICAL = "lexical"
FAMILIES = ["string", "bits", "hash", "set", "sorted", "stream", "list"]
KEYS = [f"{family}{number}" for family in FAMILIES for number in (1, 2)]


class Requests:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.family = FAMILIES[0]
        self.stream_time = 1
        self.makers = {
            "string": self._strings(),
            "bits": self._bits(),
            "hash": self._hashes(),
            "set": self._sets(),
            "sorted": self._sorted_sets() + self._ranges(),
            "stream": self._streams(),
            "list": self._lists(),
        }
        self.for_any_type = self._generic()

    def next(self):
        self.family = self.rng.choice(FAMILIES)
        is_generic = self.rng.random() < 0.15
        return self.rng.choice(self.for_any_type if is_generic else self.makers[self.family])()

    def one(self, *choices):
        return self.rng.choice(choices)

    def mostly(self, usual, *odd):
        return self.one(*odd) if self.rng.random() < 0.04 else usual

    def maybe(self, *words, chance=0.3):
        return list(words) if self.rng.random() < chance else []

    def flags(self, *words):
        return [word for word in words if self.rng.random() < 0.15] + self.maybe("x", chance=0.01)

    def some(self, *makers, most=3):
        return [make() for _ in range(self.rng.randint(1, most)) for make in makers]

    def key(self):
        return self.mostly(f"{self.family}{self.one(1, 2)}", "missing", *KEYS)

    def counted_keys(self):
        keys = self.some(self.key)
        return [self.mostly(len(keys), 0, -1, 9, "x"), *keys]

    def member(self):
        return self.one("a", "b", "c", "d", "", b"\0\xff", 1, 2, 10, -7)

    def value(self):
        return self.one(self.member(), self.number(), "1.5", "007", " 1", "x" * 40)

    def number(self):
        return self.mostly(self.rng.randint(-6, 6), "x", "", 1.5, 2**63 - 1, 1 - 2**63, 2**63)

    def small(self):
        return self.mostly(self.rng.randint(0, 5), -1, "x")

    def score(self):
        usual = self.one(self.rng.randint(-3, 3), self.rng.randint(-40, 40) / 8)
        return self.mostly(usual, "inf", "-inf", "nan", "x", "", "1e3", "1e400", "0x10")

    def timeout(self):
        return self.mostly(0.001, -1, "soon")

    def pattern(self):
        return self.one("*", "s*", "*1", "?", "[a-c]", "[^a]*", "s?t[12]", "\\a", "*s*t*", "[")

    def scan_options(self):
        return [self.mostly(0, "x"), "COUNT", 1000, *self.maybe("MATCH", self.pattern())]

    def seconds(self):
        return self.mostly(1000 * self.rng.randint(1, 9), 0, -1, "x", 2**63 - 1)

    def millis(self):
        return self.mostly(1_000_000 * self.rng.randint(1, 9), 0, -1, "x", 2**63 - 1)

    def second(self):
        """Never a valid time in the past: Redis counts a key that SET gave one, for a while."""
        return self.mostly(FAR_SECONDS + self.rng.randint(0, 5), 0, "x", 2**63 - 1)

    def milli(self):
        return self.mostly(1000 * FAR_SECONDS + self.rng.randint(0, 5000), -1, "x")

    def expiry(self):
        options = {"EX": self.seconds, "px": self.millis, "EXAT": self.second, "PXAT": self.milli}
        name = self.one(*options)
        return self.maybe(name, options[name]())

    def _generic(self):
        def conditions():
            return self.flags("NX", "XX", "GT", "LT")

        return [
            lambda: [self.one("DEL", "UNLINK"), *self.some(self.key, most=2)],
            lambda: [self.one("EXISTS", "TOUCH"), *self.some(self.key)],
            lambda: [self.one("TYPE", "PERSIST"), self.key()],
            lambda: [self.one("TTL", "PTTL", "EXPIRETIME", "PEXPIRETIME"), self.key()],
            lambda: [self.one("RENAME", "RENAMENX"), self.key(), self.key()],
            lambda: [
                "COPY",
                self.key(),
                self.key(),
                *self.flags("REPLACE"),
                *self.maybe("DB", self.small()),
            ],
            lambda: ["MOVE", self.key(), self.mostly(self.one(0, 1), 16, "x")],
            lambda: ["EXPIRE", self.key(), self.seconds(), *self.flags("NX", "XX")],
            lambda: ["PEXPIRE", self.key(), self.millis()],
            lambda: ["EXPIREAT", self.key(), self.second(), *conditions()],
            lambda: ["PEXPIREAT", self.key(), self.milli(), *conditions()],
            lambda: ["KEYS", self.pattern()],
            lambda: [
                "SCAN",
                *self.scan_options(),
                *self.maybe("TYPE", self.one("zset", "LIST", "set")),
            ],
            lambda: self.mostly(["DBSIZE"], ["FLUSHDB"], ["FLUSHALL", self.one("async", "x")]),
            lambda: ["SELECT", self.mostly(self.one(0, 0, 0, 1), 16, -1, "x")],
            lambda: self.one(
                ["PING"], ["ECHO", self.value()], ["PUBLISH", self.member(), self.value()]
            ),
        ]

    def _strings(self):
        return [
            lambda: ["SET", self.key(), self.value()],
            lambda: [
                "SET",
                self.key(),
                self.value(),
                *self.flags("NX", "XX", "GET", "KEEPTTL"),
                *self.expiry(),
            ],
            lambda: [self.one("SETNX", "GETSET", "APPEND"), self.key(), self.value()],
            lambda: ["SETEX", self.key(), self.seconds(), self.value()],
            lambda: ["PSETEX", self.key(), self.millis(), self.value()],
            lambda: [self.one("GET", "GETDEL", "STRLEN", "INCR", "DECR"), self.key()],
            lambda: ["GETEX", self.key(), *self.expiry(), *self.flags("PERSIST", "NX")],
            lambda: [self.one("MSET", "MSETNX"), *self.some(self.key, self.value), *self.flags()],
            lambda: ["MGET", *self.some(self.key)],
            lambda: [self.one("INCRBY", "DECRBY"), self.key(), self.number()],
            lambda: ["INCRBYFLOAT", self.key(), self.one(self.score(), 0.1)],
            lambda: ["SETRANGE", self.key(), self.small(), self.value()],
            lambda: [self.one("GETRANGE", "SUBSTR"), self.key(), self.number(), self.number()],
        ]

    def _bits(self):
        def offset():
            return self.mostly(self.rng.randrange(90), -1, "x", "#2")

        def field():
            where = [
                self.mostly(self.one("u4", "i5", "u16", "i64", "u63"), "u64", "i0", "x"),
                offset(),
            ]
            return self.one(
                ["GET", *where],
                [self.one("SET", "INCRBY"), *where, self.one(self.number(), 100, -100)],
                ["OVERFLOW", self.mostly(self.one("WRAP", "sat", "FAIL"), "x")],
            )

        def span():
            return self.maybe(
                self.number(), self.number(), *self.maybe(self.one("BIT", "byte")), chance=0.7
            )

        return [
            lambda: ["SETBIT", self.key(), offset(), self.mostly(self.one(0, 1), 2)],
            lambda: ["GETBIT", self.key(), offset()],
            lambda: ["BITCOUNT", self.key(), *span()],
            lambda: ["BITFIELD", self.key(), *field(), *field(), *field()],
            lambda: ["BITFIELD_RO", self.key(), *field()],
        ]

    def _hashes(self):
        return [
            lambda: [
                self.one("HSET", "HMSET"),
                self.key(),
                *self.some(self.member, self.value),
                *self.flags(),
            ],
            lambda: ["HSETNX", self.key(), self.member(), self.value()],
            lambda: [self.one("HGET", "HEXISTS", "HSTRLEN"), self.key(), self.member()],
            lambda: [self.one("HMGET", "HDEL"), self.key(), *self.some(self.member)],
            lambda: [self.one("HGETALL", "HKEYS", "HVALS", "HLEN"), self.key()],
            lambda: ["HINCRBY", self.key(), self.member(), self.number()],
            lambda: ["HINCRBYFLOAT", self.key(), self.member(), self.score()],
            lambda: ["HSCAN", self.key(), *self.scan_options()],
            lambda: ["HRANDFIELD", self.key(), self.one(0, 99, "x"), *self.flags("WITHVALUES")],
        ]

    def _sets(self):
        return [
            *[lambda: ["SADD", self.key(), *self.some(self.member, most=5)]] * 2,
            lambda: [self.one("SREM", "SMISMEMBER"), self.key(), *self.some(self.member)],
            lambda: ["SISMEMBER", self.key(), self.member()],
            lambda: [self.one("SCARD", "SMEMBERS"), self.key()],
            lambda: ["SMOVE", self.key(), self.key(), self.member()],
            lambda: [self.one("SPOP", "SRANDMEMBER"), self.key(), self.one(0, 99, "x")],
            lambda: [self.one("SINTER", "SUNION", "SDIFF"), *self.some(self.key)],
            lambda: [
                self.one("SINTER", "SUNION", "SDIFF") + "STORE",
                self.key(),
                *self.some(self.key),
            ],
            lambda: ["SINTERCARD", *self.counted_keys(), *self.maybe("LIMIT", self.small())],
            lambda: ["SSCAN", self.key(), *self.scan_options()],
        ]

    def _sorted_sets(self):
        def combination():
            keys = self.counted_keys()
            weights = self.maybe(
                "WEIGHTS", *[self.mostly(self.one(1, 2, 0.5), "x") for _ in keys[1:]]
            )
            return [*keys, *weights, *self.maybe("AGGREGATE", self.one("SUM", "min", "MAX", "x"))]

        def pop():
            end = self.mostly(self.one("MIN", "max"), "x")
            return [*self.counted_keys(), end, *self.maybe("COUNT", self.small())]

        options, algebra = ("NX", "XX", "GT", "LT", "CH", "INCR"), ("ZUNION", "ZINTER", "ZDIFF")
        return [
            *[lambda: ["ZADD", self.key(), *self.some(self.score, self.member, most=5)]] * 3,
            *[
                lambda: [
                    "ZADD",
                    self.key(),
                    *self.flags(*options),
                    *self.some(self.score, self.member),
                ]
            ]
            * 2,
            lambda: ["ZINCRBY", self.key(), self.score(), self.member()],
            lambda: [self.one("ZREM", "ZMSCORE"), self.key(), *self.some(self.member)],
            lambda: [self.one("ZSCORE", "ZRANK", "ZREVRANK"), self.key(), self.member()],
            lambda: ["ZCARD", self.key()],
            lambda: [self.one("ZPOPMIN", "ZPOPMAX"), self.key(), *self.maybe(self.small())],
            lambda: [self.one("BZPOPMIN", "BZPOPMAX"), *self.some(self.key), self.timeout()],
            lambda: [*self.one(["ZMPOP"], ["BZMPOP", self.timeout()]), *pop()],
            lambda: [self.one(*algebra), *combination(), *self.maybe("WITHSCORES")],
            lambda: [self.one(*algebra) + "STORE", self.key(), *combination()],
            lambda: ["ZINTERCARD", *self.counted_keys(), *self.maybe("LIMIT", self.small())],
            lambda: ["ZRANDMEMBER", self.key(), self.one(0, 99, "x"), *self.flags("WITHSCORES")],
            lambda: ["ZSCAN", self.key(), *self.scan_options()],
        ]

    def _ranges(self):
        def ranks():
            return [self.key(), self.number(), self.number()]

        def scores():
            return [
                self.key(),
                *[self.one("-inf", "+inf", self.score(), f"({self.score()}") for _ in "lh"],
            ]

        def names():
            return [
                LEXICAL,
                *[self.mostly(self.one("-", "+", "[a", "(b", "[c", "("), "a") for _ in "lh"],
            ]

        def options():
            return self.maybe("WITHSCORES") + self.maybe("LIMIT", self.small(), self.number())

        def query():
            bounds = self.one(ranks(), [*scores(), "BYSCORE"], [*names(), "BYLEX"])
            return bounds + self.maybe("REV") + options()

        return [
            *[lambda: ["ZRANGE", *query()]] * 2,
            lambda: ["ZRANGESTORE", self.key(), *query()],
            lambda: ["ZREVRANGE", *ranks(), *options()],
            lambda: [self.one("ZRANGEBYSCORE", "ZREVRANGEBYSCORE"), *scores(), *options()],
            lambda: [self.one("ZRANGEBYLEX", "ZREVRANGEBYLEX"), *names(), *options()],
            lambda: ["ZREMRANGEBYRANK", *ranks()],
            lambda: [self.one("ZCOUNT", "ZREMRANGEBYSCORE"), *scores()],
            lambda: [self.one("ZLEXCOUNT", "ZREMRANGEBYLEX"), *names()],
            lambda: ["ZADD", LEXICAL, *self.some(lambda: 0, self.member, most=5)],
        ]

    def _streams(self):
        def old_id():
            time = max(self.stream_time - self.rng.randrange(8), 0)
            return self.mostly(self.one(time, f"{time}-{self.one(0, 1)}"), "x", "1-x", "0-0", "")

        def new_id():
            self.stream_time += self.one(0, 1)
            return self.mostly(f"{self.stream_time}-{self.one(0, 1, '*', '*')}", old_id())

        def bound():
            return self.one("-", "+", old_id(), f"({old_id()}")

        def trim():
            rule, limit = self.one(("MAXLEN", self.small()), ("MINID", old_id()))
            return [rule, *self.maybe("="), limit, *self.maybe("LIMIT", self.small(), chance=0.05)]

        def add():
            options = self.flags("NOMKSTREAM") + self.maybe(*trim())
            return [
                "XADD",
                self.key(),
                *options,
                new_id(),
                *self.some(self.member, self.value),
                *self.flags(),
            ]

        def read():
            keys = self.some(self.key, most=2)
            options = self.maybe("COUNT", self.number()) + self.maybe(
                "BLOCK", self.one(1, -1), chance=0.1
            )
            ids = [self.one(old_id(), 0, "$") for _ in keys]
            return ["XREAD", *options, "STREAMS", *keys, *ids, *self.flags()]

        def count():
            return self.maybe("COUNT", self.number())

        return [
            *[add] * 3,
            read,
            lambda: ["XLEN", self.key()],
            lambda: [self.one("XRANGE", "XREVRANGE"), self.key(), bound(), bound(), *count()],
            lambda: ["XDEL", self.key(), *self.some(old_id)],
            lambda: ["XTRIM", self.key(), *trim()],
        ]

    def _lists(self):
        """Enough to mix them with the other types. Their own tests have the rest."""
        return [
            *[lambda: [self.one("LPUSH", "RPUSH"), self.key(), *self.some(self.member)]] * 3,
            lambda: [self.one("LPOP", "RPOP", "LLEN"), self.key()],
            lambda: ["LRANGE", self.key(), 0, -1],
            lambda: ["LREM", self.key(), self.number(), self.member()],
            lambda: ["LINSERT", self.key(), "BEFORE", self.member(), self.member()],
            lambda: ["RPOPLPUSH", self.key(), self.key()],
        ]
