"""The cross-checker's entry points."""

import importlib
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

from ..alias import suspended
from .bridge import Library, freeze, is_inexact, map_tensors, tensors_in, widen
from .comparison import Difference, Options, compare
from .observation import Observation, observe

_MOST_LINES = 8


class Outcome(NamedTuple):
    actual: Observation
    expected: Observation
    differences: list[Difference]


@cache
def pytorch() -> Library:
    """The real PyTorch, also while `import torch` gives bt."""
    with suspended():
        try:
            return importlib.import_module("torch")
        except ModuleNotFoundError as error:
            raise ModuleNotFoundError("the cross-checker needs PyTorch: pip install 'bendtorch[test]'") from error


def _promoting_to_double(fn: Callable[..., Any]) -> Callable[..., Any]:
    """Integer inputs are computed in the default dtype, so that is what must widen."""

    def call(library: Library, *inputs: Any) -> Any:
        before = library.get_default_dtype()
        library.set_default_dtype(library.float64)
        try:
            return fn(library, *inputs)
        finally:
            library.set_default_dtype(before)

    return call


def run_both(library: Library, fn: Callable[..., Any], frozen: Any, options: Options) -> Outcome:
    """Run `fn` on frozen inputs with `library` and with PyTorch, and compare."""

    def on_pytorch(inputs: Any, call: Callable[..., Any] = fn) -> Observation:
        reference = pytorch()
        with suspended():
            return observe(reference, call, inputs, options.gradients, options.seed)

    exact: list[Observation] = []

    def in_double_precision() -> Observation:
        if not exact:
            tensors = tensors_in(frozen)
            are_integers = tensors and not any(is_inexact(tensor.dtype) for tensor in tensors)
            exact.append(on_pytorch(widen(frozen), _promoting_to_double(fn) if are_integers else fn))
        return exact[0]

    expected = on_pytorch(frozen)
    actual = observe(library, fn, frozen, options.gradients, options.seed)
    return Outcome(actual, expected, list(compare(actual, expected, options, in_double_precision)))


def _assert_no_difference(differences: list[Difference], frozen: Any) -> None:
    __tracebackhide__ = True
    if differences:
        lines = [difference.text for difference in differences[:_MOST_LINES]]
        message = "\n  ".join([f"bt and PyTorch differ on {repr(list(frozen))[:300]}", *lines])
        raise AssertionError(message) from differences[0].cause


def crosscheck(
    fn: Callable[..., Any],
    *inputs: Any,
    gradients: int = 1,
    seed: int | None = None,
    strides: bool = True,
    aliasing: bool = True,
    raises: bool | None = None,
    rtol: float | None = None,
    atol: float | None = None,
    library: Library = None,
) -> Any:
    """Call `fn(torch, *inputs)` with bt and with PyTorch, and raise `AssertionError` where they differ.

    Each library gets its own copy of the inputs, with the same strides and shared storage. Tensors of either library
    and NumPy arrays arrive as its tensors, also inside lists, tuples and dicts. The results are compared in structure,
    shape, dtype, values, strides, aliasing of the inputs and `requires_grad`, and so are the inputs after the call.

    Args:
        gradients: The highest order compared (0, 1 or 2), under random upstream gradients. They are taken for the
            inputs that require them and for leaves in the result, such as a module's parameters. If no input requires
            one, a second run has every floating input do so.
        seed: Seeds each library's default generator before its call.
        strides, aliasing: `False` leaves that aspect out.
        raises: Whether the call must fail. By default it may, if both libraries raise the same type of error.
        rtol, atol: Replace the tolerances of `torch.testing.assert_close`. With neither given, a result below double
            precision also passes if it is about as near to PyTorch's float64 result as PyTorch's own is.
        library: Stands in for bt.

    Returns:
        bt's result, or the error that it raised.
    """
    __tracebackhide__ = True
    if gradients not in (0, 1, 2):
        raise ValueError(f"gradients must be 0, 1 or 2, not {gradients!r}")
    library = library or importlib.import_module("bt")
    options = Options(gradients, seed, strides, aliasing, rtol, atol)
    frozen = freeze(inputs, (library, pytorch()))
    actual, expected, differences = run_both(library, fn, frozen, options)
    error = expected.errors.get("output")
    # A misspelt name fails alike on both libraries, and would pass for agreement.
    if error is not None and (raises is False or (raises is None and isinstance(error, NameError | AttributeError))):
        raise error
    if error is None and raises:
        raise AssertionError("the call was expected to fail, but PyTorch returned")
    _assert_no_difference(differences, frozen)
    if error is not None:
        return actual.errors["output"]

    tensors = tensors_in(frozen)
    if gradients and any(is_inexact(t.dtype) for t in tensors) and not any(t.requires_grad for t in tensors):
        tracked = map_tensors(lambda tensor: replace(tensor, requires_grad=is_inexact(tensor.dtype)), frozen)
        second = run_both(library, fn, tracked, options)
        if "output" not in second.expected.errors:
            _assert_no_difference(second.differences, tracked)
    return actual.result
