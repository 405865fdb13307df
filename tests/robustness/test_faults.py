"""Kinds of fault that the fuzzers and reviews have found."""

import ctypes
import importlib
import io
import pickle
import pkgutil
import zipfile

import numpy as np
import pytest

import bt
import bt.nn.functional as F
from bt import _core

from .calls.values import containing_itself, nested
from .children import run_program


def test_every_compiled_method_checks_its_self():
    """A method that Cython binds like a Python function takes any object for an instance, and reads its memory."""
    with pytest.raises(TypeError):
        bt.Tensor.stride(3)
    modules = [importlib.import_module(f"bt._core.{module.name}") for module in pkgutil.iter_modules(_core.__path__)]
    classes = {value for module in modules for value in vars(module).values() if isinstance(value, type)}
    unchecked = [
        f"{cls.__name__}.{name}"
        for cls in classes
        for name, value in vars(cls).items()
        if "__module__" not in vars(cls) and type(value).__name__ == "cython_function_or_method"
    ]
    assert not unchecked


@pytest.mark.parametrize("value", [containing_itself(), nested(100_000)], ids=["cycle", "deep"])
def test_a_recorded_argument_may_not_nest_without_end(value):
    with pytest.raises(ValueError, match="nested"):
        F.softplus(bt.ones(2, requires_grad=True), value)


def test_long_chains_of_owners_are_freed_on_a_small_stack():
    run_program("""
        import threading, bt
        from bt._core.runtime.memory import memory_stats
        def run():
            before = memory_stats()["in_use"]
            for hand_over in (lambda x: bt.from_numpy(x.numpy()), bt.from_dlpack):
                x = bt.ones(2)
                for _ in range(5000):
                    x = hand_over(x)
                del x
            freed.append(memory_stats()["in_use"] == before)
        freed = []
        threading.stack_size(256 * 1024)
        (thread := threading.Thread(target=run)).start()
        thread.join()
        assert freed == [True]
    """)


def test_no_elements_take_no_time():
    assert bt.linalg.svdvals(bt.empty(2**40, 2, 0)).shape == (2**40, 0)
    assert bt.linalg.svd(bt.empty(0, 2**40), False).Vh.shape == (0, 2**40)
    assert bt.combinations(bt.empty(0), 2**40).shape == (0, 2**40)


def test_a_far_bound_does_not_stall_a_truncated_normal():
    bt.manual_seed(0)
    drawn = bt.nn.init.trunc_normal_(bt.empty(200), a=2.5, b=1e10)
    assert drawn.min() >= 2.5 and drawn.mean().item() == pytest.approx(2.82, abs=0.1)


def test_a_degree_that_would_take_years_is_refused():
    with pytest.raises(NotImplementedError, match="degree"):
        bt.special.legendre_polynomial_p(bt.zeros(1), 2**58)


@pytest.mark.skipif(np.__version__.startswith("2.0."), reason="it has no versioned capsules")
def test_a_capsule_of_an_unknown_version_is_refused():
    capsule = np.ones(2).__dlpack__(max_version=(1, 0))
    signature = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    address = signature(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor_versioned")
    ctypes.c_uint32.from_address(address).value = 2
    with pytest.raises(BufferError, match="version 2"):
        bt.from_dlpack(capsule)


def with_more_instructions(value, instructions):
    """A checkpoint whose pickle goes on after it has built the value."""
    bt.save(value, whole := io.BytesIO())
    with zipfile.ZipFile(whole) as source, zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in source.namelist():
            record = source.read(name)
            archive.writestr(name, record[:-1] + instructions + pickle.STOP if name.endswith(".pkl") else record)
    file.seek(0)
    return file


def test_a_checkpoint_cannot_overflow_the_stack_with_a_key():
    key = pickle.NONE + pickle.TUPLE1 * 500_000
    with pytest.raises(pickle.UnpicklingError, match="nested"):
        bt.load(with_more_instructions({}, key + pickle.NONE + pickle.SETITEM))


def test_a_checkpoint_cannot_write_through_a_subscript():
    with pytest.raises(pickle.UnpicklingError, match="items of a Tensor"):
        bt.load(with_more_instructions(bt.ones(2), pickle.NEWTRUE * 2 + pickle.SETITEM))
