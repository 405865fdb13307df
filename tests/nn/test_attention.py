"""Attention across several tiles, with each kind of mask, and the modules built on it."""

import numpy as np
import pytest

import bt
import bt.nn.functional as F
from bt.compat import crosscheck

from .layer_inputs import FLOATS, assert_threads_agree, normal, several


def attention(**options):
    return lambda torch, *inputs: torch.nn.functional.scaled_dot_product_attention(*inputs, **options)


def heads(queries, keys, depth=12, key_heads=4, dtype="float32"):
    """A query, a key and a value, laid out as when split from one projection."""
    parts = [normal(2, queries, 4, depth, dtype=dtype), *several(2, 2, keys, key_heads, depth, dtype=dtype)]
    return [part.transpose(0, 2, 1, 3) for part in parts]


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("causal", [False, True])
@pytest.mark.parametrize("queries, keys, depth", [(1, 50, 8), (5, 9, 8), (9, 1, 3), (70, 300, 20), (200, 131, 64)])
def test_tiles(queries, keys, depth, causal, dtype):
    crosscheck(attention(is_causal=causal, enable_gqa=True), *heads(queries, keys, depth, 2, dtype))


@pytest.mark.parametrize("shape", [(70, 150), (2, 1, 1, 150), (2, 4, 70, 150)], ids=str)
def test_masks(shape):
    allowed = normal(*shape) > 0
    allowed[..., :140] &= np.arange(shape[-2])[:, None] != 3  # this query sees nothing in the first tile,
    allowed &= np.arange(shape[-2])[:, None] != 5  # and this one nothing at all
    crosscheck(attention(), *heads(70, 150), allowed)
    crosscheck(attention(scale=0.3), *heads(70, 150), normal(*shape))
    crosscheck(lambda torch, q, k, v, mask: attention()(torch, q, k, v, mask.detach()), *heads(70, 150), normal(*shape))


def test_a_row_of_the_least_float_is_uniform_and_has_the_gradient_of_a_mean():
    query, key, value = [bt.tensor(part, requires_grad=True) for part in heads(16, 10)]
    out = F.scaled_dot_product_attention(query, key, value, bt.full((16, 10), bt.finfo(bt.float32).min))
    out.sum().backward()
    np.testing.assert_allclose(value.grad.numpy(), 1.6, rtol=1e-6)


def test_dropout_follows_the_seed():
    crosscheck(attention(dropout_p=0.3, is_causal=True), *heads(70, 150), seed=1)


def test_second_derivatives_when_the_inputs_are_one_tensor():
    def attend(torch, x):
        from_math = torch.nn.attention.sdpa_kernel(torch.nn.attention.SDPBackend.MATH)
        with from_math:
            return attention(is_causal=True)(torch, x, x, x).contiguous()

    crosscheck(attend, normal(2, 2, 11, 4, dtype="float64"), gradients=2)


@pytest.mark.parametrize("batch_first", [False, True])
def test_a_transformer_from_a_seed(batch_first):
    def run(torch, source, target):
        model = torch.nn.Transformer(8, 2, 2, 2, 16, 0.2, batch_first=batch_first).double()
        causal = model.generate_square_subsequent_mask(10, dtype=torch.float64)
        return model(source, target, tgt_mask=causal), list(model.parameters())

    crosscheck(run, *several(2, 10, 10, 8, dtype="float64"), seed=0)


@pytest.mark.filterwarnings("ignore:.*nested tensors")
def test_an_encoder_gives_zeros_for_trailing_padding_in_inference():
    def run(torch, x, padding):
        layer = torch.nn.TransformerEncoderLayer(8, 2, 16, batch_first=True)
        with torch.no_grad():
            return torch.nn.TransformerEncoder(layer, 2).eval()(x, src_key_padding_mask=padding)

    crosscheck(run, normal(3, 9, 8), np.arange(9) >= np.array([[9], [4], [1]]), seed=0, gradients=0)


def test_same_bits_at_any_thread_count():
    assert_threads_agree(attention(is_causal=True, enable_gqa=True, dropout_p=0.1), *heads(150, 150, 16, 2))


@pytest.mark.parametrize("queries", [1, 3, 7])
def test_decoding_without_a_graph(queries):
    allowed = (normal(2, 1, queries, 77) > 0) & np.array([True, False]).reshape(2, 1, 1, 1)
    crosscheck(attention(enable_gqa=True), *heads(queries, 77, 40, 2), allowed, gradients=0)
    crosscheck(attention(is_causal=True), *heads(queries, 5), gradients=0)
