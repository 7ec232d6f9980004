"""Runs clang-tidy in parallel, skipping each file that has already passed with the same inputs.

A pass is an empty file in the user's cache, named by a hash of those inputs. The hash leaves out
where the checkout is, so clones and worktrees share their results.
"""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

CLANG_TIDY = "clang-tidy-19"
# The build reports the compiler's own warnings.
TIDY_OPTIONS = ["--quiet", "--extra-arg=-w"]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "koine/clang-tidy"
CACHE_LIFETIME_SECONDS = 30 * 24 * 60 * 60
INCLUDE = re.compile(rb'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)


@dataclass(frozen=True)
class Unit:
    """A translation unit, usually of a whole folder. `files` is every project file it reaches."""

    source: Path
    arguments: list[str]
    files: set[Path]


@functools.cache
def direct_includes(file: Path, search_path: tuple[Path, ...]) -> list[Path]:
    """Ignores `#if`, so it may find more headers than the compiler does, but never fewer."""
    names = [name.decode() for name in INCLUDE.findall(file.read_bytes())]
    candidates = [folder / name for name in names for folder in (file.parent, *search_path)]
    return [candidate.resolve() for candidate in candidates if candidate.is_file()]


def reachable_files(source: Path, search_path: tuple[Path, ...]) -> set[Path]:
    reached: set[Path] = set()
    pending = [source]
    while pending:
        if (file := pending.pop()) not in reached:
            reached.add(file)
            pending += direct_includes(file, search_path)
    return reached


def make_unit(source: Path, arguments: list[str]) -> Unit:
    search_path = tuple(Path(word[2:]) for word in arguments if word.startswith("-I"))
    return Unit(source, arguments, reachable_files(source, search_path))


def units_covering(wanted: set[Path], build_dir: Path) -> list[Unit]:
    entries = json.loads((build_dir / "compile_commands.json").read_text())
    built = [make_unit(Path(entry["file"]), shlex.split(entry["command"])) for entry in entries]
    units = [unit for unit in built if unit.files & wanted]
    # clang-tidy checks a file that the build never reads with the flags of a neighbour.
    for file in sorted(wanted.difference(*(unit.files for unit in units))):
        neighbour = max(built, key=lambda unit: len(os.path.commonpath([unit.source, file])))
        units.append(make_unit(file, neighbour.arguments))
    return units


def digest_of(unit: Unit, root: Path, tool_version: str) -> str:
    configs = {folder / ".clang-tidy" for file in unit.files for folder in file.parents}
    files = unit.files | {path for path in configs if path.is_relative_to(root) and path.exists()}
    words = [tool_version, *TIDY_OPTIONS, *unit.arguments]
    words += [word for file in sorted(files) for word in (str(file), file.read_text())]
    return hashlib.sha256("\0".join(words).replace(str(root), "").encode()).hexdigest()


def read_tool_version() -> str:
    # The lines after the first describe the machine.
    return subprocess.check_output([CLANG_TIDY, "--version"], text=True).splitlines()[0]


def check(unit: Unit, build_dir: Path) -> str | None:
    """Returns clang-tidy's complaints, or None if the unit passed."""
    command = [CLANG_TIDY, *TIDY_OPTIONS, "-p", str(build_dir), str(unit.source)]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    # clang-tidy falls back to its defaults, and exits with 0, if it cannot read its configuration.
    if result.returncode == 0 and "Error parsing" not in result.stderr:
        return None
    errors = re.sub(r"(?m)^\d+ warnings? generated\.\n", "", result.stderr)
    return result.stdout + errors or f"{unit.source}: clang-tidy ended with {result.returncode}\n"


def check_all(units: Iterable[Unit], root: Path, build_dir: Path, jobs: int) -> bool:
    version = read_tool_version()
    passes = [(unit, CACHE / digest_of(unit, root, version)) for unit in units]
    stale = [(unit, record) for unit, record in passes if not record.exists()]
    # The largest first, so that none is left to run alone at the end.
    stale.sort(key=lambda entry: -len(entry[0].files))
    for _, record in passes:
        if record.exists():
            record.touch()
    print(f"clang-tidy: {len(stale)} to check, {len(passes) - len(stale)} unchanged", flush=True)

    clean = True
    pool = ThreadPoolExecutor(jobs)
    try:
        running = {pool.submit(check, unit, build_dir): (unit, record) for unit, record in stale}
        for future in as_completed(running):
            unit, record = running[future]
            if (complaints := future.result()) is not None:
                print(complaints, end="", flush=True)
                clean = False
            elif digest_of(unit, root, version) == record.name:  # Else it was edited meanwhile.
                record.touch()
    finally:
        pool.shutdown(cancel_futures=True)
    return clean


def forget_unused_passes() -> None:
    for record in CACHE.iterdir():
        if time.time() - record.stat().st_mtime > CACHE_LIFETIME_SECONDS:
            record.unlink(missing_ok=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build-dir", type=Path, required=True)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("files", type=Path, nargs="+", help="sources and headers")
    options = parser.parse_args()

    units = units_covering({file.resolve() for file in options.files}, options.build_dir)
    CACHE.mkdir(parents=True, exist_ok=True)
    clean = check_all(units, Path.cwd(), options.build_dir, options.jobs)
    forget_unused_passes()
    return 0 if clean else 1


if __name__ == "__main__":
    sys.exit(main())
