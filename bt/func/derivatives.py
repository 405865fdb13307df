"""Derivatives of functions, by reverse mode alone: a forward derivative is the reverse one of a linear pullback.

Inside `vmap` the inputs are first repeated for every sample. The samples are then independent, so one backward pass
over the whole batch gives each its own gradient.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import bt
from bt import Tensor
from bt._core.graph import edge_to
from bt._ops.interception import disabled_torch_function
from bt.func.batched import for_each_sample, top_level
from bt.func.batching import levels, rewrapped, unwrapped
from bt.utils._pytree import tree_flatten, tree_leaves, tree_map, tree_map_only

Argnums = int | tuple[int, ...]
Function = Callable[..., Any]


class _Leaf(Tensor):
    """An input that a transform made differentiable. Outside that transform nobody can ask for its gradient."""

    __torch_function__ = disabled_torch_function
    in_use = True


def _can_be_differentiated(outputs: list[Tensor]) -> bool:
    """Whether the graph reaches a leaf of the program's, or of a transform that is still running."""
    seen, stack = {None}, [edge_to(output) for output in outputs]
    while stack:
        if (node := stack.pop()) not in seen:
            if node.edges is None and getattr(node.variable, "in_use", True):
                return True
            seen.add(node)
            stack += node.edges or ()
    return False


def _differentiable(tensor: Any, sizes: tuple[int, ...]) -> Tensor:
    if not isinstance(tensor, Tensor):
        raise ValueError(f"only tensors can be differentiated by, not {type(tensor).__name__}")
    real = unwrapped(tensor, sizes)
    return (
        real.view_as(real) if real.requires_grad and bt.is_grad_enabled() else Tensor._make_subclass(_Leaf, real, True)
    )


def vjp(func: Function, *primals: Any, has_aux: bool = False) -> tuple[Any, ...]:
    """`func(*primals)`, and a function from a cotangent of that to one for each primal."""
    sizes, (leaves, input_spec) = levels.sizes, tree_flatten(primals)
    inputs = [_differentiable(leaf, sizes) for leaf in leaves]
    with bt.enable_grad():
        result = func(*input_spec.unflatten(rewrapped(inputs, sizes)))
        if has_aux and not (isinstance(result, tuple) and len(result) == 2):
            raise RuntimeError("with has_aux=True, the function must return a tuple (output, aux)")
        results, output_spec = tree_flatten(result[0] if has_aux else result)
        if not all(isinstance(leaf, Tensor) and (leaf.is_floating_point() or leaf.is_complex()) for leaf in results):
            raise RuntimeError("the function must return floating-point or complex tensors")
        outputs = [unwrapped(leaf, sizes) for leaf in results]
    for input in inputs:
        input.in_use = False
    connected = bt.is_grad_enabled() and _can_be_differentiated(outputs)

    def pullback(cotangents: Any, retain_graph: bool = True, create_graph: bool | None = None) -> Any:
        if (level := top_level(cotangents)) > len(sizes):
            return for_each_sample(pullback, level, (cotangents, True, create_graph), {})
        given = [unwrapped(cotangent, sizes) for cotangent in output_spec.flatten_up_to(cotangents)]
        if create_graph is None:
            create_graph = bt.is_grad_enabled() and (connected or any(tensor.requires_grad for tensor in given))
        pairs = [pair for pair in zip(outputs, given) if pair[0].requires_grad]
        grads: Any = [None] * len(inputs)
        if pairs:
            roots, seeds = zip(*pairs)
            grads = bt.autograd.grad(
                roots, inputs, seeds, retain_graph or create_graph, create_graph, allow_unused=True
            )
        grads = [bt.zeros_like(input) if grad is None else grad for input, grad in zip(inputs, grads)]
        return input_spec.unflatten(rewrapped(grads, sizes))

    result = result if connected else tree_map_only(Tensor, Tensor.detach, result)
    return (result[0], pullback, result[1]) if has_aux else (result, pullback)


def _linearised(func: Function, argnums: Argnums, has_aux: bool, args: Any, kwargs: Any) -> tuple[Any, ...]:
    """The chosen arguments, the output, the pullback to those arguments, and a tuple of the aux if there is one."""
    chosen = (argnums,) if isinstance(argnums, int) else argnums
    if not chosen or not all(-len(args) <= number < len(args) for number in chosen):
        raise RuntimeError(f"argnums={argnums} does not fit {len(args)} positional arguments")

    def of_chosen(values: Any) -> Any:
        filled = list(args)
        for number, value in zip(chosen, (values,) if isinstance(argnums, int) else values):
            filled[number] = value
        return func(*filled, **kwargs)

    primals = args[argnums] if isinstance(argnums, int) else tuple(args[number] for number in argnums)
    output, pullback, *aux = vjp(of_chosen, primals, has_aux=has_aux)
    return primals, output, lambda *given: pullback(*given)[0], aux


def grad_and_value(func: Function, argnums: Argnums = 0, has_aux: bool = False) -> Function:
    """A function that gives the gradient of a scalar `func` by the arguments at `argnums`, and its result."""

    @functools.wraps(func)
    def both(*args: Any, **kwargs: Any) -> Any:
        _, output, pullback, aux = _linearised(func, argnums, has_aux, args, kwargs)
        if not isinstance(output, Tensor) or output.ndim:
            raise RuntimeError("grad needs a function that returns a 0-d tensor: use vjp or jacrev for any other")
        return pullback(bt.ones((), dtype=output.dtype), False), (output, *aux) if has_aux else output

    return both


def grad(func: Function, argnums: Argnums = 0, has_aux: bool = False) -> Function:
    """A function that gives the gradient of a scalar `func` by the arguments at `argnums`."""

    @functools.wraps(func)
    def gradient(*args: Any, **kwargs: Any) -> Any:
        grads, value = grad_and_value(func, argnums, has_aux)(*args, **kwargs)
        return (grads, value[1]) if has_aux else grads

    return gradient


def _pushforward(output: Any, pullback: Function) -> Function:
    return vjp(pullback, tree_map(bt.zeros_like, output))[1]


def jvp(func: Function, primals: Any, tangents: Any, *, strict: bool = False, has_aux: bool = False) -> tuple[Any, ...]:
    """`func(*primals)`, and its derivative along `tangents`."""
    if not isinstance(primals, tuple) or not isinstance(tangents, tuple):
        raise RuntimeError("jvp: primals and tangents must be tuples")
    if strict:
        raise NotImplementedError("jvp(strict=True) is not implemented")
    output, pullback, *aux = vjp(func, *primals, has_aux=has_aux)
    return output, _pushforward(output, pullback)(tangents)[0], *aux


def _matrices(linear: Function, arguments: Any, results: Any) -> list[list[Tensor]]:
    """A linear map's matrix for each leaf of its argument and of its result, shaped argument + result."""
    leaves, spec = tree_flatten(arguments)
    zeros = [bt.zeros(leaf.shape, dtype=leaf.dtype) for leaf in leaves]
    blocks = []
    for place, leaf in enumerate(leaves):
        rows = []
        for position in range(leaf.numel()):
            unit = bt.zeros_like(zeros[place])
            unit.view(-1)[position] = 1
            rows.append(tree_leaves(linear(spec.unflatten([*zeros[:place], unit, *zeros[place + 1 :]]))))
        shapes = [(*leaf.shape, *result.shape) for result in tree_leaves(results)]
        stacks = [bt.stack(column) for column in zip(*rows)] or [leaf.new_zeros(0)] * len(shapes)
        blocks.append([stack.reshape(shape) for stack, shape in zip(stacks, shapes)])
    return blocks


def _jacobian(func: Function, argnums: Argnums, has_aux: bool) -> Function:
    """Takes one pass for each input element or for each output element, whichever are fewer."""

    @functools.wraps(func)
    def jacobian(*args: Any, **kwargs: Any) -> Any:
        primals, output, pullback, aux = _linearised(func, argnums, has_aux, args, kwargs)
        (inputs, input_spec), (outputs, output_spec) = tree_flatten(primals), tree_flatten(output)
        if any(leaf.is_complex() for leaf in (*inputs, *outputs)):
            raise RuntimeError("a Jacobian needs real inputs and outputs")
        if sum(leaf.numel() for leaf in outputs) <= 4 * sum(leaf.numel() for leaf in inputs):
            blocks = _matrices(pullback, output, primals)
        else:
            columns = _matrices(_pushforward(output, pullback), primals, output)
            blocks = [
                [block.movedim([*range(x.ndim)], [*range(-x.ndim, 0)]) for block, x in zip(row, inputs)]
                for row in zip(*columns)
            ]
        result = output_spec.unflatten(map(input_spec.unflatten, blocks))
        return (result, *aux) if has_aux else result

    return jacobian


def jacrev(func: Function, argnums: Argnums = 0, *, has_aux: bool = False, chunk_size: int | None = None) -> Function:
    """A function that gives the Jacobian of `func`. Rows are computed one at a time, whatever the `chunk_size`."""
    return _jacobian(func, argnums, has_aux)


def jacfwd(func: Function, argnums: Argnums = 0, has_aux: bool = False, *, randomness: str = "error") -> Function:
    """A function that gives the Jacobian of `func`, which is run once, so any random draws are the same throughout."""
    if randomness == "different":
        raise NotImplementedError("jacfwd(randomness='different') is not implemented")
    return _jacobian(func, argnums, has_aux)


def hessian(func: Function, argnums: Argnums = 0) -> Function:
    """A function that gives the second derivatives of `func`."""
    return jacrev(jacrev(func, argnums), argnums)
