"""Each folder under src/ is a CMake target, so that no source goes uncompiled."""

import posixpath
import re

from source_tree import REPOSITORY, read_sources

LIBRARY = re.compile(r"^\s*koine_folder\(\s*([\w/]+)", re.MULTILINE)
PROGRAM = re.compile(r"^\s*file\(GLOB \w+ CONFIGURE_DEPENDS ([\w/]+)/\*\.cpp\)", re.MULTILINE)


def folders_without_a_target(tree):
    cmake = "\n".join(path.read_text() for path in (tree / "src").rglob("CMakeLists.txt"))
    targets = {*LIBRARY.findall(cmake), *PROGRAM.findall(cmake)}
    paths = [source.path for source in read_sources(tree)]
    return {posixpath.dirname(path) for path in paths if path.endswith(".cpp")} - targets


def test_each_folder_with_sources_is_a_target():
    assert folders_without_a_target(REPOSITORY) == set()


def test_a_folder_without_a_target_is_reported(make_tree):
    cmake = """
        koine_folder(journal koine_base)
        # koine_folder(core)
        file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
    """
    sources = ["journal/a.cpp", "journal/file/a.cpp", "core/a.cpp", "cli/main.cpp"]
    tree = make_tree({"CMakeLists.txt": cmake} | dict.fromkeys(sources, ""))
    assert folders_without_a_target(tree) == {"journal/file", "core"}
