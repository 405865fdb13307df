"""Checks of gradients against finite differences."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from bt._core.interop import as_array, from_array
from bt._core.tensor import Tensor
from bt.autograd.grad_mode import enable_grad
from bt.autograd.gradients import grad

__all__ = ["GradcheckError", "gradcheck", "gradgradcheck"]


class GradcheckError(RuntimeError):
    """A gradient failed its check."""


def _tupled(values: Any) -> tuple[Any, ...]:
    return tuple(values) if isinstance(values, tuple | list) else (values,)


def _is_tracked(value: Any) -> bool:
    return isinstance(value, Tensor) and value.requires_grad


def _is_inexact(value: Any) -> bool:
    return isinstance(value, Tensor) and (value.dtype.is_floating_point or value.dtype.is_complex)


def _coordinates(tensor: Tensor) -> np.ndarray:
    """A flat copy of the real numbers that make up a tensor."""
    tensor = tensor.detach()
    return as_array(tensor.cdouble() if tensor.dtype.is_complex else tensor.double()).flatten().view(np.float64)


def _count(tensor: Tensor) -> int:
    return tensor.numel() * (1 + tensor.dtype.is_complex)


def _shaped_like(coordinates: np.ndarray, tensor: Tensor) -> Tensor:
    values = coordinates.view(np.complex128) if tensor.dtype.is_complex else coordinates
    return from_array(values.reshape(tuple(tensor.shape)), tensor.dtype)


def _directions(tensor: Tensor, fast: bool) -> np.ndarray:
    """Unit vectors, one to a row: every axis, or if `fast` one at random."""
    if not fast:
        return np.eye(_count(tensor))
    direction = np.random.default_rng(0).random((1, _count(tensor)))
    return direction / (np.linalg.norm(direction) or 1)


def _numerical(evaluate: Callable[[], Any], point: Tensor, directions: np.ndarray, eps: float) -> list[list[Any]]:
    """For each direction, the slope of each output. The input is nudged in place, as the function may close over it."""
    values, original = point.data, point.detach().clone()

    def outputs_at(step: np.ndarray) -> list[Any]:
        values.copy_(original + _shaped_like(step, point))
        return [_coordinates(output) if _is_inexact(output) else 0.0 for output in evaluate()]

    try:
        ends = [zip(outputs_at(eps * direction), outputs_at(-eps * direction)) for direction in directions]
    finally:
        values.copy_(original)
    return [[(above - below) / (2 * eps) for above, below in pairs] for pairs in ends]


def _analytical(output: Tensor, point: Tensor, directions: np.ndarray) -> np.ndarray:
    rows = np.zeros((len(directions), _count(point)))
    for row, direction in zip(rows, directions if output.requires_grad else ()):
        (found,) = grad(output, point, _shaped_like(direction, output), retain_graph=True, allow_unused=True)
        if found is not None:
            row[:] = _coordinates(found)
    return rows


def _compare(evaluate: Any, points: list[Tensor], eps: float, tolerances: Any, nondet_tol: float, fast: bool) -> None:
    outputs = evaluate()
    any_tracked = any(map(_is_tracked, outputs))
    for input_index, point in enumerate(points):
        nudges = _directions(point, fast)
        slopes = _numerical(evaluate, point, nudges, eps)
        for index, output in enumerate(outputs):
            if not (_is_tracked(output) if any_tracked else _is_inexact(output)):
                continue
            probes, place = _directions(output, fast), f"for output {index} with respect to input {input_index}"
            rows = _analytical(output, point, probes)
            numerical = np.reshape([slope[index] for slope in slopes], (len(nudges), _count(output)))
            analytical = rows.T
            if fast:
                numerical, analytical = numerical @ probes.T, nudges @ analytical
            if not np.allclose(analytical, numerical, **tolerances):
                raise GradcheckError(f"Jacobian mismatch {place},\nnumerical:{numerical}\nanalytical:{analytical}")
            if not np.allclose(rows, _analytical(output, point, probes), rtol=0, atol=nondet_tol):
                raise GradcheckError(f"Backward is not reentrant {place}: two runs differ by over {nondet_tol}")
            if _analytical(output, point, np.zeros((1, _count(output)))).any():
                raise GradcheckError(f"backward not multiplied by grad_output {place}")


@enable_grad()
def gradcheck(
    func: Callable[..., Any],
    inputs: Any,
    *,
    eps: float = 1e-6,
    atol: float = 1e-5,
    rtol: float = 1e-3,
    raise_exception: bool = True,
    nondet_tol: float = 0.0,
    check_undefined_grad: bool = True,
    check_grad_dtypes: bool = False,
    check_batched_grad: bool = False,
    check_batched_forward_grad: bool = False,
    check_forward_ad: bool = False,
    check_backward_ad: bool = True,
    fast_mode: bool = False,
    masked: bool | None = None,
) -> bool:
    """Whether the gradients of `func(*inputs)` match central differences of step `eps`, for inputs that require grad.

    `fast_mode` compares one random projection of each Jacobian. The checks of undefined, batched and mistyped
    gradients hold by construction: the engine skips the first, loops over the second and converts the third.
    """
    if check_forward_ad or check_batched_forward_grad or not check_backward_ad:
        raise NotImplementedError("forward-mode differentiation is not implemented")
    arguments = _tupled(inputs)
    points = list(filter(_is_tracked, arguments))
    if not points:
        raise ValueError("gradcheck expects at least one input tensor to require gradient, but none of them does.")
    for index, point in enumerate(points):
        if point.dtype.to_real().itemsize < 8:
            warnings.warn(f"Input #{index} is not of double precision, so this check will likely fail.", stacklevel=4)
        if any(step == 0 and size > 1 for size, step in zip(point.shape, point.stride())):
            raise RuntimeError(f"Input #{index} has a dimension with stride 0, so its elements cannot be nudged apart.")
    try:
        _compare(lambda: _tupled(func(*arguments)), points, eps, {"rtol": rtol, "atol": atol}, nondet_tol, fast_mode)
    except GradcheckError:
        if raise_exception:
            raise
        return False
    return True


@enable_grad()
def gradgradcheck(
    func: Callable[..., Any],
    inputs: Any,
    grad_outputs: Any = None,
    *,
    gen_non_contig_grad_outputs: bool = False,
    check_fwd_over_rev: bool = False,
    check_rev_over_rev: bool = True,
    **options: Any,
) -> bool:
    """Runs `gradcheck`, with its options, on the gradients of `func` under `grad_outputs` (by default random)."""
    arguments = _tupled(inputs)
    if grad_outputs is None:
        random, grad_outputs = np.random.default_rng(0), []
        for output in filter(_is_tracked, _tupled(func(*arguments))):
            seed = _shaped_like(random.uniform(-1, 1, _count(output)), output)
            if gen_non_contig_grad_outputs:
                seed = seed.new_empty((*seed.shape, 2))[..., 0].copy_(seed).detach()
            grad_outputs.append(seed.requires_grad_())

    def gradients(*values: Any) -> tuple[Tensor, ...]:
        given, seeds = values[: len(arguments)], values[len(arguments) :]
        outputs, points = list(filter(_is_tracked, _tupled(func(*given)))), list(filter(_is_tracked, given))
        found = grad(outputs, points, seeds, create_graph=True, allow_unused=True)
        return tuple(gradient for gradient in found if gradient is not None)

    options |= {"check_forward_ad": check_fwd_over_rev, "check_backward_ad": check_rev_over_rev}
    return gradcheck(gradients, arguments + _tupled(grad_outputs), **options)
