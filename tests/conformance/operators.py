"""The cases of an OpInfo entry: each dtype, layout and way to call it, its gradients and its errors."""

import functools
from dataclasses import replace

import torch
from bt.compat.checker.bridge import FrozenTensor, is_inexact, map_tensors
from bt.compat.checker.comparison import Options
from torch.testing._internal.common_methods_invocations import op_db
from torch.testing._internal.opinfo.core import SampleInput, UnaryUfuncInfo

from .case import Case, call_text, generate
from .invariants import INVARIANTS, PICKS_AMONG_TIES, with_ties_merged
from .layouts import strided
from .rebinding import OutOfScope, freeze_sample, is_random, is_test_code, rebind, recording_layers, resolve
from .scope import DTYPES

# The other ways to call an operator share its kernel, so about this many samples a dtype go through them.
SAMPLES_PER_FORM = 12
# A sampled run is meant to be quick, and leaves operands of more elements than this to the whole run.
LARGEST_SAMPLED = 20_000


def function_of(op):
    """`call(library, x, args, kwargs)` for the entry's main form."""
    if is_test_code(op.op):
        return _rebound(op.op)
    return _named(f"Tensor.{op.name}" if op.op is getattr(torch.Tensor, op.name, None) else op.name)


def _named(path):
    return lambda library, x, args, kwargs: resolve(library, path)(x, *args, **kwargs)


def _rebound(fn):
    return lambda library, x, args, kwargs: rebind(fn, library)(x, *args, **kwargs)


def _method(name):
    return lambda library, x, args, kwargs: getattr(x, name)(*args, **kwargs)


def _variant(fn, method_name):
    return _method(method_name) if fn is getattr(torch.Tensor, method_name, None) else _rebound(fn)


def _operator(fn):
    return lambda library, x, args, kwargs: fn(x, *args, **kwargs)


def _on_a_copy(call):
    """An in-place form that autograd allows."""
    return lambda library, x, args, kwargs: call(library, x.clone(), args, kwargs)


def _merging_ties(call):
    return lambda library, x, args, kwargs: call(library, with_ties_merged(library, x), args, kwargs)


def _into_out(call, invariant, turn):
    """The `out=` form, into empty tensors that must grow on even turns and into strided ones on odd turns."""

    def make_out(library, like):
        if turn % 2:
            return library.zeros((*like.shape, 2), dtype=like.dtype)[..., 1]
        return library.empty(0, dtype=like.dtype)

    def fn(library, x, args, kwargs):
        plain = call(library, x, args, kwargs)
        is_single = isinstance(plain, library.Tensor)
        outs = [make_out(library, like) for like in ([plain] if is_single else plain)]
        result = call(library, x, args, {**kwargs, "out": outs[0] if is_single else tuple(outs)})
        returned = [result] if is_single else result or ()
        are_returned = [ours is given for ours, given in zip(returned, outs, strict=False)]
        written = outs[0] if is_single else tuple(outs)
        return invariant(library, written, x, *args, **kwargs) if invariant else written, are_returned

    return fn


def _through(call, invariant):
    if invariant is None:
        return call
    return lambda library, x, args, kwargs: invariant(library, call(library, x, args, kwargs), x, *args, **kwargs)


def _other_forms(op):
    """(form, name shown, call, whether it writes to its first operand) for all but the main and `out=` forms."""
    if op.method_variant is not None:
        yield "method", f"Tensor.{op.name}", _variant(op.method_variant, op.name), False
    if op.inplace_variant is not None:
        yield "inplace", f"{op.name}_", _variant(op.inplace_variant, f"{op.name}_"), True
    for fn, writes in ((op.operator_variant, False), (op.inplace_operator_variant, True)):
        if fn is not None:
            yield "operator", f"operator.{fn.__name__}", _operator(fn), writes
    for alias in op.aliases:
        name = alias.name.removeprefix("torch.")
        yield "alias", name, _named(name), False
        if alias.method_variant is not None:
            yield "alias", f"Tensor.{alias.name}", _method(alias.name), False
        if alias.inplace_variant is not None:
            yield "alias", f"Tensor.{alias.name}_", _method(f"{alias.name}_"), True


def frozen_sample(sample):
    """(input, args, kwargs), or `None` for a sample out of scope."""
    if sample.kwargs.get("sparse") or sample.kwargs.get("sparse_grad"):
        return None
    try:
        return freeze_sample((sample.input, sample.args, sample.kwargs))
    except OutOfScope:
        return None


def _folded(sample, shape):
    x = sample.input.detach().reshape(shape).requires_grad_(sample.input.requires_grad)
    return SampleInput(x, args=sample.args, kwargs=sample.kwargs)


def samples_of(op, dtype, requires_grad=False, extremal=False):
    make = (extremal and op.reference_inputs_func) or op.sample_inputs_func
    with recording_layers():
        samples = generate(make, op, "cpu", getattr(torch, dtype), requires_grad)
    if extremal:
        return [sample for sample in samples if not torch.is_tensor(sample.input) or sample.input.numel() < 10_000]
    if isinstance(op, UnaryUfuncInfo) and samples[0].input.shape == (20,):
        # The database gives these one axis at most, which shows nothing of memory order.
        samples += [_folded(samples[0], shape) for shape in ((4, 5), (2, 5, 2))]
    return samples


def _is_small(sample):
    return all(each.numel() <= LARGEST_SAMPLED for each in (sample.input, *sample.args) if torch.is_tensor(each))


def _picked(op, dtype, selection, requires_grad):
    """(index, sample, frozen inputs, whether the other forms take it too)."""
    samples = samples_of(op, dtype, requires_grad, selection.extremal and not requires_grad)
    if selection.sample is not None:
        samples = [sample for sample in samples if _is_small(sample)]
    # An odd step visits both layouts.
    step = (len(samples) // SAMPLES_PER_FORM) | 1
    for position, (index, sample) in enumerate(selection.pick(samples, f"{op.full_name} {dtype}")):
        if (inputs := frozen_sample(sample)) is not None:
            yield index, sample, inputs, index % step == 0 or (selection.sample is not None and position == 0)


def _case(op, dtype, index, form, name, fn, inputs, compares_errors=False, **options):
    x, args, kwargs = inputs
    options = Options(**{"gradients": 0, "seed": index if is_random(op.op) else None, **options})
    describe = functools.partial(call_text, name, (x, *args), kwargs)
    return Case(form, dtype, fn, inputs, options, index, describe, compares_errors)


def _forward_cases(op, dtype, selection):
    call, invariant, forms = function_of(op), INVARIANTS.get(op.name), list(_other_forms(op))
    for index, sample, inputs, takes_all_forms in _picked(op, dtype, selection, False):
        case = functools.partial(_case, op, dtype, index)
        turn = index + DTYPES.index(dtype)
        inputs = map_tensors(lambda tensor: replace(tensor, requires_grad=False), inputs)
        relaid = strided(inputs, turn, op.name)
        yield case("function", op.name, _through(call, invariant), inputs)
        yield case("strided", op.name, _through(call, invariant), relaid)
        if not takes_all_forms:
            continue
        for form, name, other, writes in forms if isinstance(inputs[0], FrozenTensor) else ():
            if not writes:
                yield case(form, name, _through(other, invariant), inputs)
            elif not sample.broadcasts_input and op.name not in ("resize_", "resize_as_"):
                yield case(form, name, other, relaid if index // 2 % 2 else inputs, compares_errors=True)
        if op.supports_out:
            yield case("out", f"{op.name}[out=]", _into_out(call, invariant, turn), inputs, strides=bool(turn % 2))


def _gradient_cases(op, dtype, selection):
    order = 2 if op.supports_gradgrad and dtype in ("float64", "complex128") else 1
    call = function_of(op)
    if op.name in PICKS_AMONG_TIES and dtype in ("float16", "bfloat16"):
        call = _merging_ties(call)
    for index, sample, inputs, takes_all_forms in _picked(op, dtype, selection, True):
        # The forward cases have reported on layout already.
        case = functools.partial(_case, op, dtype, index, gradients=order, strides=False, aliasing=False)
        invariant = INVARIANTS.get(op.name) or _differentiable_part(sample)
        yield case("grad", op.name, _through(call, invariant), inputs)
        if not takes_all_forms or dtype not in ("float32", "float64"):
            continue
        relaid = strided(inputs, index + DTYPES.index(dtype), op.name)
        yield case("grad", op.name, _through(call, invariant), relaid)
        can_write = op.inplace_variant is not None and op.supports_inplace_autograd and not sample.broadcasts_input
        if can_write and isinstance(inputs[0], FrozenTensor):
            in_place = _on_a_copy(_variant(op.inplace_variant, f"{op.name}_"))
            yield case("inplace-grad", f"{op.name}_", in_place, inputs)


def _differentiable_part(sample):
    return lambda library, result, *_, **__: rebind(sample.output_process_fn_grad, library)(result)


def _error_cases(op):
    for index, error in enumerate(generate(op.error_inputs_func, op, "cpu") if op.error_inputs_func else ()):
        inputs = frozen_sample(error.sample_input)
        # No program calls a reflected operator on anything but a tensor.
        if inputs is not None and (isinstance(inputs[0], FrozenTensor) or not op.name.startswith("__")):
            yield _case(op, "any", index, "errors", op.name, function_of(op), inputs, compares_errors=True)


def _cases(op, selection):
    for dtype in selection.dtypes_among(op.supported_dtypes("cpu")):
        yield from _forward_cases(op, dtype, selection)
    for dtype in filter(is_inexact, selection.dtypes_among(op.supported_backward_dtypes("cpu"))):
        yield from _gradient_cases(op, dtype, selection)
    yield from _error_cases(op)


OPERATORS = {op.full_name: op for op in op_db}
ENTRIES = {name: functools.partial(_cases, op) for name, op in OPERATORS.items()}
