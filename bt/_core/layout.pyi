from collections.abc import Iterable
from typing import Any, SupportsIndex, overload

class Size(tuple[int, ...]):
    """A tensor's shape: a tuple of ints."""

    def __new__(cls, sizes: Iterable[SupportsIndex] = ()) -> Size: ...
    @overload
    def __getitem__(self, key: SupportsIndex, /) -> int: ...
    @overload
    def __getitem__(self, key: slice, /) -> Size: ...
    def numel(self) -> int:
        """The product of the sizes."""

def __getattr__(name: str) -> Any: ...
