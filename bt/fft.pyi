# Written by `python -m tools.write_stubs`; do not edit.
# fmt: off
# ruff: noqa: E501, E741, E743, F811, I001
# mypy: disable-error-code="override"

from bt._core.dtypes import DType
from bt._core.tensor import Tensor
from collections.abc import Sequence
from typing import Any

def fft(input: Tensor, n: int | None = None, dim: int = -1, norm: str | None = None, *, out: Tensor | None = None) -> Tensor: """The spectrum of a signal, along one axis."""
def fft2(input: Tensor, s: int | Sequence[int] | None = None, dim: int | Sequence[int] | None = ..., norm: str | None = None, *, out: Tensor | None = None) -> Tensor: """The spectrum of a signal, along two axes."""
def fftfreq(n: int, d: float = 1.0, *, dtype: DType | None = None, **options: Any) -> Tensor: """The frequency of each bin of `fft`, for `n` samples that lie `d` apart."""
def fftn(input: Tensor, s: int | Sequence[int] | None = None, dim: int | Sequence[int] | None = None, norm: str | None = None, *, out: Tensor | None = None) -> Tensor: """The spectrum of a signal, along several axes, or all."""
def fftshift(input: Tensor, dim: int | Sequence[int] | None = None, *, out: Tensor | None = None) -> Tensor: """Rolls the zero frequency to the middle of some axes, or of all."""
def hfft(input: Tensor, n: int | None = None, dim: int = -1, norm: str | None = None, *, out: Tensor | None = None) -> Tensor: """The real spectrum of a Hermitian signal, given by half, along one axis."""
def hfft2(input: Tensor, s: int | Sequence[int] | None = None, dim: int | Sequence[int] | None = ..., norm: str | None = None, *, out: Tensor | None = None) -> Tensor: """The real spectrum of a Hermitian signal, given by half, along two axes."""
def hfftn(input: Tensor, s: int | Sequence[int] | None = None, dim: int | Sequence[int] | None = None, norm: str | None = None, *, out: Tensor | None = None) -> Tensor: """The real spectrum of a Hermitian signal, given by half, along several axes, or all."""
def ifft(input: Tensor, n: int | None = None, dim: int = -1, norm: str | None = None, *, out: Tensor | None = None) -> Tensor: """The signal that has this spectrum, along one axis."""
def ifft2(input: Tensor, s: int | Sequence[int] | None = None, dim: int | Sequence[int] | None = ..., norm: str | None = None, *, out: Tensor | None = None) -> Tensor: """The signal that has this spectrum, along two axes."""
def ifftn(input: Tensor, s: int | Sequence[int] | None = None, dim: int | Sequence[int] | None = None, norm: str | None = None, *, out: Tensor | None = None) -> Tensor: """The signal that has this spectrum, along several axes, or all."""
def ifftshift(input: Tensor, dim: int | Sequence[int] | None = None, *, out: Tensor | None = None) -> Tensor: """Undoes `fftshift`."""
def ihfft(input: Tensor, n: int | None = None, dim: int = -1, norm: str | None = None, *, out: Tensor | None = None) -> Tensor: """Half the Hermitian signal that has this real spectrum, along one axis."""
def ihfft2(input: Tensor, s: int | Sequence[int] | None = None, dim: int | Sequence[int] | None = ..., norm: str | None = None, *, out: Tensor | None = None) -> Tensor: """Half the Hermitian signal that has this real spectrum, along two axes."""
def ihfftn(input: Tensor, s: int | Sequence[int] | None = None, dim: int | Sequence[int] | None = None, norm: str | None = None, *, out: Tensor | None = None) -> Tensor: """Half the Hermitian signal that has this real spectrum, along several axes, or all."""
def irfft(input: Tensor, n: int | None = None, dim: int = -1, norm: str | None = None, *, out: Tensor | None = None) -> Tensor: """The real signal that has this half of a spectrum, along one axis."""
def irfft2(input: Tensor, s: int | Sequence[int] | None = None, dim: int | Sequence[int] | None = ..., norm: str | None = None, *, out: Tensor | None = None) -> Tensor: """The real signal that has this half of a spectrum, along two axes."""
def irfftn(input: Tensor, s: int | Sequence[int] | None = None, dim: int | Sequence[int] | None = None, norm: str | None = None, *, out: Tensor | None = None) -> Tensor: """The real signal that has this half of a spectrum, along several axes, or all."""
def rfft(input: Tensor, n: int | None = None, dim: int = -1, norm: str | None = None, *, out: Tensor | None = None) -> Tensor: """The non-negative half of a real signal's spectrum, along one axis."""
def rfft2(input: Tensor, s: int | Sequence[int] | None = None, dim: int | Sequence[int] | None = ..., norm: str | None = None, *, out: Tensor | None = None) -> Tensor: """The non-negative half of a real signal's spectrum, along two axes."""
def rfftfreq(n: int, d: float = 1.0, *, dtype: DType | None = None, **options: Any) -> Tensor: """The frequency of each bin of `rfft`, for `n` samples that lie `d` apart."""
def rfftn(input: Tensor, s: int | Sequence[int] | None = None, dim: int | Sequence[int] | None = None, norm: str | None = None, *, out: Tensor | None = None) -> Tensor: """The non-negative half of a real signal's spectrum, along several axes, or all."""
