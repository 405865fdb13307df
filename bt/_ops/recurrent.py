"""Recurrent layers and their cells."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from bt._core.dtypes import int64
from bt._core.kernels.recurrence import Cell
from bt._core.matmul import product
from bt._core.modes import is_grad_enabled
from bt._core.recurrence import run_backward, run_forward
from bt._core.tensor import Tensor, allocate
from bt._ops.declare import function, primitive
from bt._ops.dropout import dropout as drop
from bt._ops.joining import cat, stack
from bt._ops.products import affine
from bt._ops.recomputation import recorded_gradients

RNN_TANH, RNN_RELU, GRU, LSTM = map(int, (Cell.RNN_TANH, Cell.RNN_RELU, Cell.GRU, Cell.LSTM))
States = tuple[Tensor, ...]  # the hidden state, and for an LSTM the cell state
Weights = Sequence[Any]  # of the input and of the state, then their biases, which may be None


def _cell_in_steps(kind: int, from_input: Tensor, from_state: Tensor, states: States) -> States:
    if kind == LSTM:
        admit, keep, new, show = (from_input + from_state).chunk(4, 1)
        cell = keep.sigmoid() * states[1] + admit.sigmoid() * new.tanh()
        return show.sigmoid() * cell.tanh(), cell
    if kind == GRU:
        ours, theirs = from_input.chunk(3, 1), from_state.chunk(3, 1)
        new = (ours[2] + (ours[0] + theirs[0]).sigmoid() * theirs[2]).tanh()
        return ((states[0] - new) * (ours[1] + theirs[1]).sigmoid() + new,)
    return ((from_input + from_state).tanh() if kind == RNN_TANH else (from_input + from_state).relu(),)


def _sweep_in_steps(
    kind: int,
    input: Tensor,
    states: States,
    weights: Weights,
    batch_sizes: Tensor,
    reverse: bool,
    projection: Tensor | None = None,
) -> States:
    """`_sweep` in plain operators, which also serves an LSTM that projects its hidden state."""
    w_ih, w_hh, b_ih, b_hh = weights
    pieces, outputs = affine(input, w_ih, b_ih).split(batch_sizes.tolist()), []
    for piece in reversed(pieces) if reverse else pieces:
        rows, whole = len(piece), len(piece) == len(states[0])
        active = states if whole else tuple(state[:rows] for state in states)
        active = _cell_in_steps(kind, piece, affine(active[0], w_hh, b_hh), active)
        if projection is not None:
            active = (affine(active[0], projection, None), active[1])
        outputs.append(active[0])
        states = active if whole else tuple(cat([new, old[rows:]]) for new, old in zip(active, states, strict=True))
    return cat(outputs[::-1] if reverse else outputs), *states


def _gradients(
    grad: tuple[Tensor | None, ...],
    input: Tensor,
    hidden: Tensor,
    cell: Tensor | None,
    w_ih: Tensor,
    w_hh: Tensor,
    b_ih: Tensor | None,
    b_hh: Tensor | None,
    saved: tuple[Any, ...],
    plan: tuple[int, Tensor, bool],
    needs: list[bool],
) -> Any:
    kind, batch_sizes, reverse = plan
    if is_grad_enabled():

        def steps(input: Tensor, hidden: Tensor, cell: Tensor | None, *weights: Tensor | None) -> States:
            states = (hidden,) if cell is None else (hidden, cell)
            return _sweep_in_steps(kind, input, states, weights, batch_sizes, reverse)

        return recorded_gradients(steps, (input, hidden, cell, w_ih, w_hh, b_ih, b_hh), needs, grad)
    last = [hidden.new_zeros(hidden.shape) if given is None else given for given in (*grad, None)[1:3]]
    ours, theirs, hidden_grad, cell_grad = run_backward(kind, grad[0], *last, saved, w_hh, batch_sizes, reverse)
    bias_grad = ours.sum(0) if needs[5] or needs[6] else None
    return (
        ours @ w_ih if needs[0] else None,
        hidden_grad,
        cell_grad,
        ours.t() @ input if needs[3] else None,
        theirs.t() @ saved[1] if needs[4] else None,
        bias_grad,
        None if bias_grad is None else bias_grad.clone() if theirs is ours else theirs.sum(0),
    )


@primitive(joint=(("input", "hidden", "cell", "w_ih", "w_hh", "b_ih", "b_hh"), _gradients), node_name="RnnBackward0")
def _record(
    computed: States,
    input: Tensor,
    hidden: Tensor,
    cell: Tensor | None,
    w_ih: Tensor,
    w_hh: Tensor,
    b_ih: Tensor | None,
    b_hh: Tensor | None,
    saved: tuple[Any, ...],
    plan: tuple[int, Tensor, bool],
) -> States:
    return computed


def _sweep(kind: int, input: Tensor, states: States, weights: Weights, batch_sizes: Tensor, reverse: bool) -> States:
    """One direction of one layer over the rows of a packed sequence: the outputs, then the last states."""
    w_ih, w_hh, b_ih, b_hh = weights
    hidden, cell = states[0], states[1] if kind == LSTM else None
    if w_hh.shape != (w_ih.shape[0], hidden.shape[-1]) or cell is not None and cell.shape != hidden.shape:
        raise RuntimeError(f"states {[list(state.shape) for state in states]} do not suit a weight {list(w_hh.shape)}")
    if not input.dtype is w_hh.dtype is hidden.dtype is states[-1].dtype:
        raise RuntimeError(
            f"the input, the weights and the states must have one dtype, but the input has {input.dtype}"
        )
    if input.dtype.itemsize < 4:
        wide = [None if weight is None else weight.float() for weight in weights]
        results = _sweep(kind, input.float(), tuple(state.float() for state in states), wide, batch_sizes, reverse)
        return tuple(result.to(input.dtype) for result in results)
    if input.dtype.is_complex:
        return _sweep_in_steps(kind, input, states, weights, batch_sizes, reverse)
    gates = product(input, w_ih, b_ih, True)
    *results, saved = run_forward(kind, gates, hidden, cell, w_hh, b_hh, batch_sizes, reverse)
    return _record(
        tuple(results[: 1 + len(states)]), input, hidden, cell, *weights, saved, (kind, batch_sizes, reverse)
    )


def _equal_batches(steps: int, batch: int) -> Tensor:
    return allocate((steps,), int64).fill_(batch)


def _packed_layers(
    kind: int,
    data: Tensor,
    batch_sizes: Tensor,
    hx: Any,
    params: Sequence[Tensor],
    has_biases: bool,
    num_layers: int,
    dropout: float,
    train: bool,
    bidirectional: bool,
) -> States:
    directions, firsts, lasts = 1 + bidirectional, hx if kind == LSTM else (hx,), []
    each, spare = divmod(len(params), num_layers * directions)
    projects = kind == LSTM and each == 3 + 2 * has_biases
    if spare or each != 2 + 2 * has_biases + projects or any(len(first) != num_layers * directions for first in firsts):
        raise RuntimeError("got an incorrect number of RNN parameters or hidden states")
    for layer in range(num_layers):
        data, outputs = drop(data, dropout, train and layer > 0), []
        for position in range(layer * directions, (layer + 1) * directions):
            own, states = params[position * each : (position + 1) * each], tuple(first[position] for first in firsts)
            arguments = (kind, data, states, own[:4] if has_biases else (*own[:2], None, None), batch_sizes)
            reverse = position % directions == 1
            output, *last = _sweep_in_steps(*arguments, reverse, own[-1]) if projects else _sweep(*arguments, reverse)
            outputs.append(output)
            lasts.append(last)
        data = cat(outputs, 1) if bidirectional else outputs[0]
    return data, *map(stack, zip(*lasts, strict=True))


def _padded_layers(
    kind: int,
    input: Tensor,
    hx: Any,
    params: Sequence[Tensor],
    has_biases: bool,
    num_layers: int,
    dropout: float,
    train: bool,
    bidirectional: bool,
    batch_first: bool,
) -> States:
    input = input.transpose(0, 1) if batch_first else input
    steps, batch, _ = input.shape
    if steps == 0:
        raise RuntimeError("Expected sequence length to be larger than 0 in RNN")
    options = (hx, params, has_biases, num_layers, dropout, train, bidirectional)
    rows, *last = _packed_layers(kind, input.flatten(0, 1), _equal_batches(steps, batch), *options)
    output = rows.view(steps, batch, rows.shape[1])
    return output.transpose(0, 1) if batch_first else output, *last


def _declare(kind: int, name: str) -> tuple[Any, Any]:
    def layers(*args: Any, **kwargs: Any) -> States:
        """A stack of recurrent layers, on a padded batch or on the `data` and `batch_sizes` of a packed one.

        The arguments are `input`, or those two, and then `hx`, `params`, `has_biases`, `num_layers`, `dropout`,
        `train`, `bidirectional` and, unless packed, `batch_first`. Returns the outputs and the last states.
        """
        packed = "batch_sizes" in kwargs or len(args) > 1 and isinstance(args[1], Tensor) and args[1].dtype is int64
        return _packed_layers(kind, *args, **kwargs) if packed else _padded_layers(kind, *args, **kwargs)

    def cell(
        input: Tensor, hx: Any, w_ih: Tensor, w_hh: Tensor, b_ih: Tensor | None = None, b_hh: Tensor | None = None
    ) -> Any:
        """One step of a recurrent layer: the next hidden state, and for an LSTM the next cell state too."""
        states = tuple(hx) if kind == LSTM else (hx,)
        if input.ndim != 2 or len(states) != 1 + (kind == LSTM) or states[0].shape[:-1] != input.shape[:1]:
            raise RuntimeError(f"an input of shape {list(input.shape)} does not match the hidden state's batch size")
        results = _sweep(kind, input, states, (w_ih, w_hh, b_ih, b_hh), _equal_batches(1, len(input)), False)
        return results[1:] if kind == LSTM else results[1]

    layers.__name__, cell.__name__ = name, f"{name}_cell"
    return function(layers), function(cell)


rnn_tanh, rnn_tanh_cell = _declare(RNN_TANH, "rnn_tanh")
rnn_relu, rnn_relu_cell = _declare(RNN_RELU, "rnn_relu")
gru, gru_cell = _declare(GRU, "gru")
lstm, lstm_cell = _declare(LSTM, "lstm")
