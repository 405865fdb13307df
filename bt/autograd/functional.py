"""Derivatives of functions: Jacobians, Hessians and their products with vectors.

Each takes and gives a tensor or a tuple of tensors wherever `func` does. With `strict`, an output that does not depend
on an input is an error instead of a zero. `create_graph` makes the results differentiable.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from bt._core.tensor import Tensor
from bt._ops.factories import ones_like, zeros_like
from bt._ops.joining import stack
from bt.autograd.grad_mode import enable_grad
from bt.autograd.gradients import grad

__all__ = ["hessian", "hvp", "jacobian", "jvp", "vhp", "vjp"]
Tensors = tuple[Tensor, ...]
Func = Callable[..., Any]


def _tupled(values: Any, role: str) -> Tensors:
    tensors = values if isinstance(values, tuple) else (values,)
    for value in tensors:
        if not isinstance(value, Tensor):
            raise TypeError(f"The {role} must be either a Tensor or a tuple of Tensors, but one is {type(value)}.")
    return tensors


def _packed(values: Any, like: Any) -> Any:
    return tuple(values) if isinstance(like, tuple) else values[0]


def _returned(values: Any, like: Any, create_graph: bool) -> Any:
    return _packed([value if create_graph else value.detach() for value in values], like)


def _evaluate(func: Func, inputs: Any, create_graph: bool) -> tuple[Tensors, Tensors, Any]:
    """Tracked stand-ins for the inputs, the outputs for them, and those outputs as `func` gave them."""
    points = tuple(
        point.view_as(point) if create_graph and point.requires_grad else point.detach().requires_grad_()
        for point in _tupled(inputs, "inputs")
    )
    result = func(*points)
    return points, _tupled(result, "outputs of the function"), result


def _vectors(v: Any, like: Tensors) -> Tensors:
    if v is None:
        if len(like) != 1 or like[0].numel() != 1:
            raise RuntimeError("The vector v can only be None if it would be a single Tensor with a single element.")
        return (ones_like(like[0]),)
    vectors = _tupled(v, "v")
    if (given := [vector.shape for vector in vectors]) != (wanted := [tensor.shape for tensor in like]):
        raise RuntimeError(f"v has invalid size: should be {wanted} but got {given}.")
    return vectors


def _pull_back(outputs: Tensors, inputs: Tensors, vectors: Tensors, create_graph: bool, strict: bool) -> Tensors:
    live = [(output, vector) for output, vector in zip(outputs, vectors) if output.requires_grad]
    if strict and len(live) < len(outputs):
        raise RuntimeError("An output does not require gradients. This is not allowed in strict mode.")
    found: Any = [None] * len(inputs)
    if live:
        roots, seeds = zip(*live)
        found = grad(roots, inputs, seeds, retain_graph=True, create_graph=create_graph, allow_unused=True)
    for position, gradient in enumerate(found):
        if strict and (gradient is None or create_graph and not gradient.requires_grad):
            raise RuntimeError(f"A result is independent of input {position}. This is not allowed in strict mode.")
    return tuple(zeros_like(point) if gradient is None else gradient for point, gradient in zip(inputs, found))


def _push_forward(outputs: Tensors, inputs: Tensors, vectors: Tensors, create_graph: bool, strict: bool) -> Tensors:
    """A pull-back is linear in its vectors, so pulling back through it gives the transposed product."""
    probes = tuple(zeros_like(output, requires_grad=True) for output in outputs)
    return _pull_back(_pull_back(outputs, inputs, probes, True, strict), probes, vectors, create_graph, strict)


def _slopes(outputs: Tensors, result: Any, points: Tensors, strict: bool) -> Tensors:
    if isinstance(result, tuple) or result.numel() != 1:
        raise RuntimeError("The function should return a single Tensor with a single element")
    return _pull_back(outputs, points, _vectors(None, outputs), True, strict)


@enable_grad()
def vjp(func: Func, inputs: Any, v: Any = None, create_graph: bool = False, strict: bool = False) -> Any:
    """`func(*inputs)`, and the product of `v` with its Jacobian."""
    points, outputs, result = _evaluate(func, inputs, create_graph)
    product = _pull_back(outputs, points, _vectors(v, outputs), create_graph, strict)
    return _returned(outputs, result, create_graph), _returned(product, inputs, create_graph)


@enable_grad()
def jvp(func: Func, inputs: Any, v: Any = None, create_graph: bool = False, strict: bool = False) -> Any:
    """`func(*inputs)`, and the product of its Jacobian with `v`."""
    points, outputs, result = _evaluate(func, inputs, create_graph)
    product = _push_forward(outputs, points, _vectors(v, points), create_graph, strict)
    return _returned(outputs, result, create_graph), _returned(product, result, create_graph)


@enable_grad()
def vhp(func: Func, inputs: Any, v: Any = None, create_graph: bool = False, strict: bool = False) -> Any:
    """The scalar `func(*inputs)`, and the product of `v` with its Hessian."""
    points, outputs, result = _evaluate(func, inputs, create_graph)
    product = _pull_back(_slopes(outputs, result, points, strict), points, _vectors(v, points), create_graph, strict)
    return _returned(outputs, result, create_graph), _returned(product, inputs, create_graph)


@enable_grad()
def hvp(func: Func, inputs: Any, v: Any = None, create_graph: bool = False, strict: bool = False) -> Any:
    """The scalar `func(*inputs)`, and the product of its Hessian with `v`."""
    points, outputs, result = _evaluate(func, inputs, create_graph)
    product = _push_forward(_slopes(outputs, result, points, strict), points, _vectors(v, points), create_graph, strict)
    return _returned(outputs, result, create_graph), _returned(product, inputs, create_graph)


def _blocks(output: Tensor, points: Tensors, create_graph: bool, strict: bool) -> list[Tensor]:
    """One output's Jacobian with respect to each input, a row to a backward pass."""
    rows = []
    for position in range(output.numel()):
        unit = output.new_zeros(output.numel())
        unit[position] = 1
        rows.append(_pull_back((output,), points, (unit.view(output.shape),), create_graph, strict))
    if not rows:
        return [point.new_zeros(output.shape + point.shape) for point in points]
    return [stack(column).reshape(output.shape + point.shape) for point, column in zip(points, zip(*rows))]


@enable_grad()
def jacobian(
    func: Func,
    inputs: Any,
    create_graph: bool = False,
    strict: bool = False,
    vectorize: bool = False,
    strategy: str = "reverse-mode",
) -> Any:
    """The derivative of each output by each input, of shape `output.shape + input.shape`.

    `vectorize` and `strategy` choose among ways to the same result, of which bt has one.
    """
    if strategy not in ("forward-mode", "reverse-mode"):
        raise AssertionError(f'Expected strategy to be either "forward-mode" or "reverse-mode", not {strategy!r}')
    if strict and vectorize:
        raise RuntimeError("`strict=True` and `vectorize=True` are not supported together.")
    points, outputs, result = _evaluate(func, inputs, create_graph)
    blocks = [_blocks(output, points, create_graph, strict) for output in outputs]
    return _packed([_returned(row, inputs, create_graph) for row in blocks], result)


def hessian(
    func: Func,
    inputs: Any,
    create_graph: bool = False,
    strict: bool = False,
    vectorize: bool = False,
    outer_jacobian_strategy: str = "reverse-mode",
) -> Any:
    """The second derivatives of a scalar function, by each pair of inputs."""

    def slopes(*points: Tensor) -> Any:
        result = func(*points)
        return _packed(_slopes(_tupled(result, "outputs of the function"), result, points, strict), inputs)

    return jacobian(slopes, inputs, create_graph, strict, vectorize, outer_jacobian_strategy)
