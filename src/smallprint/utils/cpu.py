"""The number of CPU cores that this process may use."""

import math
import os
from contextlib import suppress
from pathlib import Path

_cpu_limit: int | None = None


def get_cpu_count() -> int:
    return _cpu_limit or _count_available_cpus()


def set_cpu_limit(cpu_count: int) -> None:
    """Limit this process to `cpu_count` cores."""
    global _cpu_limit
    _cpu_limit = cpu_count


def _count_available_cpus() -> int:
    count = os.process_cpu_count() or 1
    with suppress(OSError, ValueError):  # A container sees all its host's cores, whatever its quota.
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        return min(count, math.ceil(quota / period))
    return count
