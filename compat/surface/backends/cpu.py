from bt._core.runtime.cpu import ISA


def get_cpu_capability() -> str:
    """The instruction set that the kernels use, by PyTorch's name for it."""
    return "DEFAULT" if ISA == "baseline" else ISA.upper()
