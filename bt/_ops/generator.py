"""Random number generators, which give PyTorch's numbers from the same seed."""

from __future__ import annotations

import operator
import os
import struct
from typing import Any

import numpy as np

from bt._core.dtypes import uint8
from bt._core.interop import as_array, from_numpy
from bt._core.sampling import Stream
from bt._core.tensor import Tensor
from bt._ops.declare import FUNCTIONS
from bt._ops.devices import CPU, DeviceLike, on_meta

DEFAULT_SEED = 67280421310721
# The bytes of a saved state: seed, words left plus one, whether seeded, position, the words, then cached normals.
STATE = struct.Struct("=QiiQ624Q8xd8xi12x")


class Generator:
    """A stream of random numbers with a seed of its own."""

    __module__ = "bt"
    device = CPU

    def __init__(self, device: DeviceLike = "cpu") -> None:
        if on_meta(device or CPU):
            raise RuntimeError("there is no generator for the meta device")
        self._stream = Stream()
        self.manual_seed(DEFAULT_SEED)

    def manual_seed(self, seed: int) -> Generator:
        """Restarts the stream from a seed."""
        seed = operator.index(seed)
        if not -(2**63) <= seed < 2**64:
            raise ValueError(f"a seed must fit in 64 bits, and {seed} does not")
        self._seed = seed % 2**64
        self._stream.seed(self._seed)
        return self

    def seed(self) -> int:
        """Restarts the stream from an unpredictable seed, and returns it."""
        return self.manual_seed(int.from_bytes(os.urandom(8)))._seed

    def initial_seed(self) -> int:
        """The seed from which the stream started."""
        return self._seed

    def get_state(self) -> Tensor:
        """The whole state, as bytes that PyTorch also accepts."""
        words, position, normal = self._stream.state
        packed = STATE.pack(self._seed, len(words) + 1 - position, 1, position, *words, normal or 0, normal is not None)
        return from_numpy(np.frombuffer(packed, np.uint8).copy())

    def set_state(self, new_state: Tensor) -> Generator:
        """Continues from a state that `get_state` gave."""
        if not isinstance(new_state, Tensor) or new_state.dtype is not uint8:
            raise TypeError("RNG state must be a torch.ByteTensor")
        if new_state.numel() != STATE.size:
            raise RuntimeError(f"Expected an RNG state of {STATE.size} bytes but got {new_state.numel()}")
        seed, left, _, _, *words, normal, has_normal = STATE.unpack(as_array(new_state).tobytes())
        self._stream.state = [word % 2**32 for word in words], len(words) + 1 - left, normal if has_normal else None
        self._seed = seed
        return self

    def clone_state(self) -> Generator:
        """An independent generator that will give the same numbers."""
        return Generator().set_state(self.get_state())

    def __reduce__(self) -> tuple[Any, ...]:
        return Generator, (), (self._seed, None, self.get_state())

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.set_state(state[2])


default_generator = Generator()
default_generator.seed()


def stream_of(generator: Generator | None) -> Stream:
    if generator is None:
        return default_generator._stream
    if not isinstance(generator, Generator):
        raise TypeError(f"generator must be a torch.Generator, not {type(generator).__name__}")
    return generator._stream


def manual_seed(seed: int) -> Generator:
    """Restarts the default generator from a seed."""
    return default_generator.manual_seed(int(seed))


FUNCTIONS.update(
    Generator=Generator,
    default_generator=default_generator,
    manual_seed=manual_seed,
    seed=default_generator.seed,
    initial_seed=default_generator.initial_seed,
    get_rng_state=default_generator.get_state,
    set_rng_state=default_generator.set_state,
)
