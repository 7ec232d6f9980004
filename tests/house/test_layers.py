"""Each folder under src/ includes only the folders that it stands on."""

import pytest

from source_tree import REPOSITORY, read_sources

# Lowest first. A layer may include those before it, except as NEVER says.
LAYERS = [
    "base",
    "message",
    "wire",
    "filter",
    "envelope",
    "journal",
    "core",
    "access",
    "doors",
    "admin",
    "server",
    "sdk",
    "tools",
    "cli",
]

NEVER = {
    # The journal does not know what a record means.
    "journal": {"message", "wire", "filter", "envelope"},
    # The core knows no protocol.
    "core": {"wire"},
    # A door has no storage of its own.
    "doors": {"journal"},
    # The SDK is a client of any broker, so it holds no part of this one.
    "sdk": {"journal", "core", "access", "doors", "admin", "server"},
}

# Each subfolder of these is one protocol or one kind of storage, and knows none of the others.
SEPARATE_SUBFOLDERS = {"wire", "doors", "journal"}

# The rest reach storage through the Journal interface.
MAY_CHOOSE_A_JOURNAL = {"journal", "server", "tools", "cli"}


def place_of(path):
    """The layer of a file, and its subfolder there or None."""
    parts = path.split("/")
    return parts[0], parts[1] if len(parts) > 2 else None


def may_include(includer, included):
    layer, subfolder = place_of(includer)
    other_layer, other_subfolder = place_of(included)
    if other_layer not in LAYERS:
        return False
    if layer == other_layer:
        return layer not in SEPARATE_SUBFOLDERS or other_subfolder in {None, subfolder}
    if other_layer in NEVER.get(layer, ()):
        return False
    if other_layer == "journal" and other_subfolder and layer not in MAY_CHOOSE_A_JOURNAL:
        return False
    return LAYERS.index(other_layer) < LAYERS.index(layer)


def layer_violations(tree):
    for source in read_sources(tree):
        if place_of(source.path)[0] not in LAYERS:
            yield f"src/{source.path} is in no known layer"
            continue
        for line, included in source.includes(tree):
            if not may_include(source.path, included):
                yield f"src/{source.path}:{line} may not include {included}"


def test_each_folder_includes_only_what_it_stands_on():
    violations = list(layer_violations(REPOSITORY))
    assert not violations, "\n".join(violations)


@pytest.mark.parametrize(
    ("includer", "included"),
    [
        ("base/a.h", "message/b.h"),
        ("wire/stomp/a.cpp", "wire/amqp09/b.h"),
        ("wire/stomp/a.cpp", "core/b.h"),
        ("journal/a.h", "journal/file/b.h"),
        ("journal/file/a.cpp", "journal/postgres/b.h"),
        ("journal/file/a.cpp", "message/b.h"),
        ("core/a.cpp", "wire/stomp/b.h"),
        ("core/a.cpp", "journal/file/b.h"),
        ("doors/stomp/a.cpp", "doors/amqp09/b.h"),
        ("doors/a.h", "doors/amqp09/b.h"),
        ("doors/stomp/a.cpp", "journal/b.h"),
        ("doors/stomp/a.cpp", "server/b.h"),
        ("sdk/a.cpp", "core/b.h"),
        ("tools/bench/a.cpp", "cli/b.h"),
    ],
)
def test_a_forbidden_include_is_reported(make_tree, includer, included):
    tree = make_tree({includer: f'#include <vector>\n#include "{included}"\n', included: ""})
    assert list(layer_violations(tree)) == [f"src/{includer}:2 may not include {included}"]


@pytest.mark.parametrize(
    ("includer", "included"),
    [
        ("wire/stomp/a.cpp", "wire/stomp/b.h"),
        ("journal/file/a.cpp", "journal/b.h"),
        ("core/a.cpp", "journal/b.h"),
        ("doors/stomp/a.cpp", "doors/b.h"),
        ("doors/stomp/a.cpp", "wire/stomp/b.h"),
        ("server/a.cpp", "journal/file/b.h"),
        ("tools/check/a.cpp", "journal/file/b.h"),
        ("tools/check/a.cpp", "core/b.h"),
    ],
)
def test_a_permitted_include_is_not_reported(make_tree, includer, included):
    tree = make_tree({includer: f'#include "{included}"\n', included: ""})
    assert list(layer_violations(tree)) == []


@pytest.mark.parametrize("spelling", ['"../core/b.h"', "<core/b.h>", '"base/../core/b.h"'])
def test_another_spelling_does_not_hide_an_include(make_tree, spelling):
    tree = make_tree({"base/a.h": f"#  include {spelling}\n", "core/b.h": ""})
    assert list(layer_violations(tree)) == ["src/base/a.h:1 may not include core/b.h"]


def test_a_new_folder_must_be_given_a_place(make_tree):
    tree = make_tree({"utils/a.h": ""})
    assert list(layer_violations(tree)) == ["src/utils/a.h is in no known layer"]
