"""Which of the compiled instruction sets this process uses."""
import os

cdef extern from "vector.h":
    bint bt_has_avx2()
    bint bt_has_avx512()

SUPPORTED = ["baseline"]
if bt_has_avx2():
    SUPPORTED.append("avx2")
    if bt_has_avx512():
        SUPPORTED.append("avx512")

ISA = os.environ.get("BT_ISA") or SUPPORTED[len(SUPPORTED) - 1]
if ISA not in SUPPORTED:
    raise ImportError(f"BT_ISA={ISA} cannot run here: this CPU supports {', '.join(SUPPORTED)}")
