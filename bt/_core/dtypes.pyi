from typing import Any

class DType:
    """The type of a tensor's elements."""

    name: str
    code: int
    itemsize: int
    is_floating_point: bool
    is_complex: bool
    is_signed: bool
    def to_real(self) -> DType:
        """The dtype of each part of a complex dtype; any other dtype itself."""
    def to_complex(self) -> DType:
        """The complex dtype whose parts hold this one."""

def __getattr__(name: str) -> Any: ...
