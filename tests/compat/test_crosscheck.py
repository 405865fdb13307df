import numpy as np
import pytest
import torch

import bt
from bt.compat import crosscheck
from tests.planted import planted, with_gradient_scaled

X = np.arange(1, 7, dtype=np.float32).reshape(2, 3) / 4


def exp(torch, x):
    return torch.exp(x)


def raiser(error):
    def fail(*_):
        raise error

    return fail


def one_element_off(x):
    return torch.exp(x) + torch.tensor([[0, 0, 0], [0, 0, 1e-3]])


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (one_element_off, r"1 of 6 elements differ; worst at \[1, 2\]: bt 4.4826"),
        (lambda x: torch.exp(x) * torch.nan, "bt nan"),
        (lambda x: torch.exp(x).double(), "dtype bt float64, PyTorch float32"),
        (lambda x: torch.exp(x)[None], "shape"),
        (lambda x: torch.exp(x).T.contiguous().T, r"strides bt \(1, 2\), PyTorch \(3, 1\)"),
        (lambda x: x.exp_(), "aliasing bt input tensor 0 itself, PyTorch new memory"),
        (lambda x: (torch.exp(x), x.zero_())[0], "input tensor 0 after the call"),
        (lambda x: (torch.exp(x),), "bt tuple of 1"),
        (lambda x: torch.exp(x).detach(), "requires_grad"),
        (lambda x: with_gradient_scaled(torch.exp(x), 1.001), "gradient of input tensor 0"),
        (raiser(ValueError("no")), "bt raised ValueError: no; PyTorch returned"),
    ],
)
def test_planted_fault_is_found(fault, message):
    with pytest.raises(AssertionError, match=message):
        crosscheck(exp, X, library=planted({"exp": fault}))


def test_upstream_gradients_are_random():
    def flip_with_unflipped_gradient(x, dims):
        return x.detach().flip(dims) + (x - x.detach())

    with pytest.raises(AssertionError, match="gradient"):
        crosscheck(lambda torch, x: torch.flip(x, [1]), X, library=planted({"flip": flip_with_unflipped_gradient}))


def test_second_gradients_are_compared_on_request():
    linearised = planted({"exp": lambda x: x.detach().exp() * (1 + (x - x.detach()))})
    crosscheck(exp, X, library=linearised)
    with pytest.raises(AssertionError, match="second gradient"):
        crosscheck(exp, X, library=linearised, gradients=2)


def test_leaves_in_the_result_get_gradients():
    def fn(torch):
        weight = torch.ones(3, requires_grad=True)
        return torch.exp(weight), weight

    with pytest.raises(AssertionError, match=r"gradient of output\[1\]"):
        crosscheck(fn, library=planted({"exp": lambda x: with_gradient_scaled(x.exp(), 2)}))


def test_strides_can_be_left_out():
    transposing = planted({"exp": lambda x: torch.exp(x).T.contiguous().T})
    assert crosscheck(exp, X, library=transposing, strides=False).stride() == (1, 2)


def test_large_integers_are_compared_exactly():
    with pytest.raises(AssertionError, match="1 of 1 elements"):
        crosscheck(lambda torch, x: torch.abs(x), np.array([2**62]), library=planted({"abs": lambda x: x + 1}))


def test_error_types():
    def mismatch(torch, x):
        return torch.mm(x, x)

    assert isinstance(crosscheck(mismatch, X, library=torch, raises=True), RuntimeError)
    for wrong in (ValueError(), NotImplementedError()):
        with pytest.raises(AssertionError, match=type(wrong).__name__):
            crosscheck(mismatch, X, library=planted({"mm": raiser(wrong)}))
    with pytest.raises(RuntimeError):
        crosscheck(mismatch, X, library=torch, raises=False)
    with pytest.raises(AssertionError, match="expected to fail"):
        crosscheck(exp, X, library=torch, raises=True)


def test_a_misspelt_name_is_no_agreement():
    with pytest.raises(AttributeError, match="expp"):
        crosscheck(lambda torch, x: torch.expp(x), X, library=torch)


def test_a_more_accurate_result_passes_and_a_less_accurate_one_fails():
    def cancel(torch, x):
        return torch.sub(x + 4096, 4096)

    values = np.random.default_rng(0).random(100, np.float32)
    crosscheck(
        lambda torch, x: torch.abs(x) if hasattr(torch, "exact") else cancel(torch, x),
        values,
        library=planted({"exact": True}),
    )
    with pytest.raises(AssertionError, match="elements differ"):
        crosscheck(cancel, values, library=planted({"sub": lambda a, b: a - b + 0.002}))


def test_another_random_stream_is_not_excused_as_rounding():
    def draw(torch, x):
        return torch.rand_like(x)

    crosscheck(draw, X, seed=3, library=torch)
    with pytest.raises(AssertionError, match="elements differ"):
        crosscheck(draw, X, seed=3, library=planted({"rand_like": lambda x: torch.rand_like(x.double()).float()}))


@pytest.mark.parametrize("source", [torch, bt])
def test_inputs_keep_strides_and_sharing_and_are_left_alone(source):
    base = source.arange(12.0).reshape(3, 4).to(source.bfloat16)

    def fn(torch, nest, dtype, size):
        whole, part = nest["whole"], nest["parts"][0]
        assert isinstance(whole, torch.Tensor) and dtype is torch.int8 and isinstance(size, torch.Size)
        whole.zero_()
        return part.stride(), part.storage_offset(), part.tolist()

    nest = {"whole": base, "parts": [base[1:, ::2]]}
    assert crosscheck(fn, nest, source.int8, base.shape, raises=False) == ((4, 2), 4, [[0, 0], [0, 0]])
    assert base[2, 3].item() == 11


def test_numpy_arrays_arrive_as_tensors_with_their_strides():
    strides = crosscheck(lambda torch, *xs: [x.stride() for x in xs], X.T, X[:, ::2], X[::-1], raises=False)
    assert strides == [(1, 3), (3, 2), (3, 1)]


def test_bt_is_the_default_library():
    assert isinstance(crosscheck(exp, X), bt.Tensor)
