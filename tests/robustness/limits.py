"""Limits that a child process puts on itself."""

import os
import resource
from pathlib import Path

SANITIZED = "BT_SANITIZE" in os.environ


def cap_memory(extra_bytes):
    """Lets the address space grow by this much and no more."""
    pages = int(Path("/proc/self/statm").read_text().split()[0])
    resource.setrlimit(resource.RLIMIT_AS, (pages * resource.getpagesize() + extra_bytes, resource.RLIM_INFINITY))
