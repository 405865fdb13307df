"""Help for tests of code that uses tensors."""

from bt.testing._comparison import assert_allclose, assert_close
from bt.testing._creation import make_tensor

__all__ = ["assert_allclose", "assert_close", "make_tensor"]
