"""The outside world reaches the inner folders only through what is passed in to them."""

import re

import pytest

from source_tree import REPOSITORY, read_sources


def header(names):
    return rf"#\s*include\s*<(?:{names})>"


ASIO = header(r"(?:boost/)?asio[./].*") + r"|\basio::"

# A protocol's name as a word of an identifier, in any case: not the `redis` of `redistribute`.
PROTOCOLS = "amqp stomp sqs redis kafka pulsar bmq blazingmq rabbit rabbitmq artemis servicebus"
PROTOCOL_NAME = "|".join(
    rf"(?<![A-Za-z])(?i:{name})(?![a-z])|{name.capitalize()}(?![a-z])" for name in PROTOCOLS.split()
)

PATTERNS = {
    "Asio": ASIO,
    "sockets": header(r"sys/(?:socket|un|epoll|select)\.h|netinet/.*|arpa/.*|netdb\.h|poll\.h"),
    "files": header(r"filesystem|fstream|iostream|(?:fcntl|unistd|dirent|sys/(?:stat|mman))\.h")
    + r"|\bfopen\(",
    "a clock": r"::now\(|\b(?:clock_gettime|gettimeofday)\(|\btime\((?:nullptr|NULL|0)\)"
    + r"|\b(?:instant|wall)_now\(",
    "threads": header(r"thread|(?:shared_)?mutex|condition_variable|future|atomic|pthread\.h")
    + r"|\bstd::(?:j?thread|mutex|async)\b",
    "a source of randomness": r"\brandom_device\b|\b(?:s?rand|getrandom)\(",
    "a protocol's name": PROTOCOL_NAME,
}

IO = {"sockets", "files"}
FORBIDDEN = {
    "message": IO,
    "wire": IO,
    "filter": IO,
    "envelope": IO,
    "core": IO | {"a clock", "threads", "a source of randomness", "a protocol's name"},
    "doors": IO,
}
MAY_USE_ASIO = {"server", "sdk"}


def purity_violations(tree):
    for source in read_sources(tree):
        layer = source.path.split("/")[0]
        forbidden = FORBIDDEN.get(layer, set()) | (set() if layer in MAY_USE_ASIO else {"Asio"})
        for number, line in enumerate(source.lines, start=1):
            for what in sorted(forbidden):
                if re.search(PATTERNS[what], line):
                    yield f"src/{source.path}:{number} may not use {what}"


def test_no_folder_uses_what_it_must_be_handed():
    violations = list(purity_violations(REPOSITORY))
    assert not violations, "\n".join(violations)


@pytest.mark.parametrize(
    ("path", "line", "what"),
    [
        ("core/a.cpp", "#include <sys/socket.h>", "sockets"),
        ("core/a.cpp", "#include <filesystem>", "files"),
        ("core/a.cpp", "auto at = std::chrono::steady_clock::now();", "a clock"),
        ("core/a.cpp", "auto at = wall_now();", "a clock"),
        ("core/a.cpp", 'log("a://b", Clock::now());', "a clock"),
        ("core/a.h", "#include <mutex>", "threads"),
        ("core/a.h", "std::jthread sweeper_;", "threads"),
        ("core/a.cpp", "std::random_device seed;", "a source of randomness"),
        ("core/a.h", "bool made_by_amqp09;", "a protocol's name"),
        ("core/a.h", "struct FromKafkaGroup;", "a protocol's name"),
        ("core/a.cpp", 'return "STOMP";', "a protocol's name"),
        ("wire/stomp/a.cpp", "#include <unistd.h>", "files"),
        ("doors/stomp/a.cpp", "#include <netinet/tcp.h>", "sockets"),
        ("doors/stomp/a.cpp", "#include <boost/asio/ip/tcp.hpp>", "Asio"),
        ("tools/bench/a.cpp", "#include <boost/asio.hpp>", "Asio"),
    ],
)
def test_a_forbidden_use_is_reported(make_tree, path, line, what):
    tree = make_tree({path: f"/* Two\n   lines. */\n{line}\n"})
    assert list(purity_violations(tree)) == [f"src/{path}:3 may not use {what}"]


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("core/a.cpp", "int credit;  // As in AMQP, and never from Clock::now()."),
        ("core/a.cpp", "void redistribute(Redispatch how);"),
        ("journal/file/a.cpp", "#include <unistd.h>"),
        ("server/a.cpp", "#include <boost/asio/io_context.hpp>"),
        ("tools/bench/a.cpp", "#include <sys/socket.h>"),
    ],
)
def test_a_permitted_use_is_not_reported(make_tree, path, line):
    assert list(purity_violations(make_tree({path: line}))) == []
