from bt._core.runtime.threads import HAS_OPENMP


def is_available() -> bool:
    """Whether bt was built with threads."""
    return HAS_OPENMP
