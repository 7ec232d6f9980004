"""What a process uses of the machine, as Linux tells it."""

import os
from contextlib import suppress
from pathlib import Path

KIB = 1024
MIB = 1024 * KIB
GIB = 1024 * MIB


def cpu_seconds(pid: int) -> float:
    """User and system time of all its threads."""
    # The name may hold spaces, so fields are counted from its closing bracket.
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def resident_bytes(pid: int) -> int:
    return _memory_bytes(pid, "VmRSS")


def peak_resident_bytes(pid: int) -> int:
    return _memory_bytes(pid, "VmHWM")


def _memory_bytes(pid: int, name: str) -> int:
    for line in Path(f"/proc/{pid}/status").read_text().splitlines():
        if line.startswith(f"{name}:"):
            return int(line.split()[1]) * KIB
    raise ProcessLookupError(f"process {pid} has ended")


def largest_in_group(group: int) -> int:
    """The member of a process group with the most memory: a server, not its start script."""
    sizes: dict[int, int] = {}
    for pid in (int(entry) for entry in os.listdir("/proc") if entry.isdigit()):
        with suppress(OSError):
            if os.getpgid(pid) == group:
                sizes[pid] = resident_bytes(pid)
    return max(sizes, key=sizes.__getitem__, default=group)


def disk_bytes(directory: Path) -> int:
    """The space that a directory's files take, preallocated space included."""
    total = 0
    for path in directory.rglob("*"):
        with suppress(FileNotFoundError):
            total += path.stat().st_blocks * 512
    return total
