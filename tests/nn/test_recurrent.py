"""Recurrent layers over several panels of units, and packed sequences."""

import pytest

import bt
from bt.compat import crosscheck

from .layer_inputs import FLOATS, assert_threads_agree, normal

LAYERS = [("RNN", {}), ("RNN", {"nonlinearity": "relu"}), ("GRU", {}), ("LSTM", {}), ("LSTM", {"proj_size": 3})]
each_layer = pytest.mark.parametrize("name, options", LAYERS, ids=str)
pytestmark = pytest.mark.filterwarnings("ignore:LSTM with projections")


@each_layer
@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("steps, batch, units", [(1, 2, 70), (2, 9, 33), (6, 7, 70)])
def test_stacked_layers(name, options, dtype, steps, batch, units):
    def run(torch, x):
        layer = getattr(torch.nn, name)(5, units, 2, bidirectional=True, batch_first=True, dtype=x.dtype, **options)
        return layer(x, layer(x)[1]), list(layer.parameters())

    crosscheck(run, normal(batch, steps, 5, dtype=dtype), seed=0)


@each_layer
def test_packed_sequences_with_dropout_and_second_derivatives(name, options):
    def run(torch, x):
        rnn = torch.nn.utils.rnn
        layer = getattr(torch.nn, name)(3, 5, 2, bidirectional=True, dropout=0.3, dtype=x.dtype, **options)
        packed = rnn.pack_padded_sequence(x, [2, 5, 1, 5], enforce_sorted=False)
        output, state = layer(packed, layer(packed)[1])
        return rnn.pad_packed_sequence(output), state, list(layer.parameters())

    crosscheck(run, normal(6, 4, 3, dtype="float64"), seed=0, gradients=2)


@pytest.mark.parametrize("batch_first", [False, True])
@pytest.mark.parametrize("lengths", [[4, 2, 2, 1], [2, 4, 1, 2], [3]], ids=str)
def test_padding_and_packing(lengths, batch_first):
    def run(torch, pieces):
        rnn = torch.nn.utils.rnn
        padded = rnn.pad_sequence(pieces, batch_first, -1.0)
        packed = rnn.pack_padded_sequence(padded, lengths, batch_first, lengths == sorted(lengths, reverse=True))
        left = rnn.pad_sequence(pieces, batch_first, padding_side="left")
        return (
            padded,
            left,
            tuple(packed),
            rnn.pad_packed_sequence(packed, batch_first, 7.0),
            rnn.unpack_sequence(packed),
        )

    crosscheck(run, [normal(length, 3) + number for number, length in enumerate(lengths)])


@pytest.mark.parametrize("batch_sizes", [[2, 3], [3, 1], [9, -4]], ids=str)
def test_inconsistent_batch_sizes_are_refused(batch_sizes):
    with pytest.raises(RuntimeError, match="batch sizes"):
        bt.nn.GRU(2, 2)(bt.nn.utils.rnn.PackedSequence(bt.zeros(5, 2), bt.tensor(batch_sizes)))


@pytest.mark.parametrize("name", ["RNN", "GRU", "LSTM"])
@pytest.mark.parametrize("steps", [1, 5])
def test_same_bits_at_any_thread_count(name, steps):
    assert_threads_agree(lambda torch, x: getattr(torch.nn, name)(8, 150)(x)[0], normal(steps, 9, 8))


def test_sequences_of_equal_length_keep_their_order_when_packed():
    packed = bt.nn.utils.rnn.pack_padded_sequence(bt.zeros(2, 40), [1, 2] * 20, enforce_sorted=False)
    assert packed.sorted_indices.tolist() == [*range(1, 40, 2), *range(0, 40, 2)]
