"""The SDK's public headers need only the standard library, nlohmann's JSON and each other."""

import re

from source_tree import INCLUDE, REPOSITORY

ALLOWED = re.compile(r"[a-z_]+|koine/\w+\.h|nlohmann/json\.hpp")


def test_no_other_header_leaks_into_them():
    headers = sorted((REPOSITORY / "include/koine").glob("*.h"))
    included = {
        (header.name, match[2])
        for header in headers
        for line in header.read_text().splitlines()
        if (match := INCLUDE.match(line))
    }
    assert {it for it in included if not ALLOWED.fullmatch(it[1])} == set()
    assert {name for _, name in included} >= {f"koine/{it.name}" for it in headers} - {
        "koine/koine.h"
    }
