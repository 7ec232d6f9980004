"""A project fetches the SDK from git, on a machine that lacks the broker's libraries."""

import re
import shutil

import pytest

from outside_project import REPOSITORY, build_project, output_of, pass_a_job

FETCH = """
include(FetchContent)
FetchContent_Declare(koine GIT_REPOSITORY file://{} GIT_TAG main)
FetchContent_MakeAvailable(koine)
"""
HIDDEN_PACKAGES = ["absl", "CLI11", "simdjson", "spdlog", "tomlplusplus"]
HIDDEN_HEADERS = r"/(absl|CLI|isa-l|lua5\.1|prometheus|re2|simdjson|sodium|spdlog|toml\+\+|wslay)\b"


def commit_sources(repository):
    """The checkout's own history lacks what has not been committed yet."""
    for folder in ("cmake", "include", "src"):
        shutil.copytree(REPOSITORY / folder, repository / folder)
    shutil.copy(REPOSITORY / "CMakeLists.txt", repository)
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    output_of(*git, "init", "--initial-branch=main")
    output_of(*git, "add", ".")
    output_of(*git, "commit", "--no-gpg-sign", "--message=Add the sources")


@pytest.mark.timeout(900)
def test_only_the_sdk_is_built_with_the_transports_that_the_machine_allows(broker, tmp_path):
    commit_sources(tmp_path / "koine")
    found = tmp_path / "pkgconfig"
    found.mkdir()
    shutil.copy(output_of("pkg-config", "--path", "hiredis").strip(), found)

    program = build_project(
        tmp_path,
        FETCH.format(tmp_path / "koine"),
        "-DKOINE_SDK_AMQP10=OFF",
        *(f"-DCMAKE_DISABLE_FIND_PACKAGE_{it}=ON" for it in HIDDEN_PACKAGES),
        PKG_CONFIG_LIBDIR=str(found),
    )

    pass_a_job(program, broker, "redis", "stomp")
    assert "build it with -DKOINE_SDK_KAFKA=ON" in output_of(program, "kafka://127.0.0.1")
    read = output_of("ninja", "-C", program.parent, "-t", "deps")
    assert "/hiredis/" in read
    assert re.findall(f"{HIDDEN_HEADERS}|/src/(core|doors|server)/", read) == []
