"""Reads the C++ under src/ as far as the house rules need: folders, includes and words."""

import posixpath
import re
from dataclasses import dataclass
from pathlib import Path

REPOSITORY = Path(__file__).parents[2]

INCLUDE = re.compile(r'\s*#\s*include\s*(["<])([^">]+)[">]')
# Literals are matched too, so that a `//` inside one does not start a comment.
LITERAL_OR_COMMENT = re.compile(
    r"""("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])')|//[^\n]*|/\*(?s:.*?)\*/"""
)


@dataclass(frozen=True)
class Source:
    path: str  # From src/, as an include names it.
    lines: list[str]  # Without comments.

    def includes(self, tree):
        """Yields the line number and the path from src/ of each include of a project file."""
        for number, line in enumerate(self.lines, start=1):
            if not (match := INCLUDE.match(line)):
                continue
            delimiter, name = match.groups()
            beside = posixpath.normpath(posixpath.join(posixpath.dirname(self.path), name))
            if delimiter == '"' and (tree / "src" / beside).exists():
                yield number, beside
            elif (tree / "src" / name).is_file():
                yield number, posixpath.normpath(name)


def read_sources(tree):
    paths = sorted(path for path in (tree / "src").rglob("*") if path.suffix in {".h", ".cpp"})
    assert paths, f"no sources under {tree}/src"
    return [
        Source(path.relative_to(tree / "src").as_posix(), strip_comments(path.read_text()))
        for path in paths
    ]


def strip_comments(text):
    def keep_literal_or_line_breaks(match):
        return match[1] or "\n" * match[0].count("\n")

    return LITERAL_OR_COMMENT.sub(keep_literal_or_line_breaks, text).split("\n")
