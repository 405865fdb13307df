"""Recurrent layers and their cells."""

from __future__ import annotations

import warnings
from numbers import Number
from typing import Any

from bt._core.tensor import Tensor
from bt._ops import recurrent
from bt.nn import init
from bt.nn.modules.module import Module
from bt.nn.modules.normalization import add_parameters
from bt.nn.utils.rnn import PackedSequence

__all__ = ["GRU", "LSTM", "RNN", "GRUCell", "LSTMCell", "RNNBase", "RNNCell", "RNNCellBase"]

GATES = {"RNN_TANH": 1, "RNN_RELU": 1, "GRU": 3, "LSTM": 4}


class _Recurrent(Module):
    def reset_parameters(self) -> None:
        """Draws every parameter uniformly within `hidden_size ** -0.5` of zero."""
        bound = 1 / self.hidden_size**0.5 if self.hidden_size > 0 else 0
        for parameter in self.parameters():
            init.uniform_(parameter, -bound, bound)

    def _describe(self, **defaults: Any) -> str:
        settings = {name: getattr(self, name, usual) for name, usual in defaults.items()}
        changed = [f"{name}={value}" for name, value in settings.items() if value != defaults[name]]
        return ", ".join([str(self.input_size), str(self.hidden_size), *changed])


def _check_settings(mode: str, sizes: dict[str, int], flags: dict[str, bool], dropout: Any, proj_size: int) -> None:
    if mode not in GATES:
        raise ValueError(f"Unrecognized RNN mode: {mode}")
    if not isinstance(dropout, Number) or isinstance(dropout, bool) or not 0 <= dropout <= 1:  # type: ignore[operator]
        raise ValueError("dropout should be a probability: a number in range [0, 1]")
    for kind, settings in ((int, sizes), (bool, flags)):
        for name, value in settings.items():
            if not isinstance(value, kind) and (kind is bool or not hasattr(value, "__index__")):
                raise TypeError(f"{name} should be of type {kind.__name__}, got: {type(value).__name__}")
    for name, size in sizes.items():
        if size <= 0:
            raise ValueError(f"{name} must be greater than zero")
    if not 0 <= proj_size < sizes["hidden_size"] or proj_size and mode != "LSTM":
        raise ValueError("proj_size is only for an LSTM, and must be smaller than hidden_size and not negative")
    if dropout and sizes["num_layers"] == 1:
        warnings.warn(f"dropout={dropout} acts between layers, so it does nothing with num_layers=1", stacklevel=3)


class RNNBase(_Recurrent):
    """A stack of recurrent layers of one kind: RNN_TANH, RNN_RELU, GRU or LSTM."""

    def __init__(
        self,
        mode: str,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        bias: bool = True,
        batch_first: bool = False,
        dropout: float = 0.0,
        bidirectional: bool = False,
        proj_size: int = 0,
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__()
        sizes = {"input_size": input_size, "hidden_size": hidden_size, "num_layers": num_layers}
        _check_settings(mode, sizes, {"bias": bias, "batch_first": batch_first}, dropout, proj_size)
        self.mode, self.input_size, self.hidden_size, self.num_layers = mode, input_size, hidden_size, num_layers
        self.bias, self.batch_first, self.dropout = bias, batch_first, float(dropout)
        self.bidirectional, self.proj_size = bidirectional, proj_size
        self._all_weights: list[list[str]] = []
        gates, width = GATES[mode] * hidden_size, proj_size or hidden_size
        suffixes = ("", "_reverse") if bidirectional else ("",)
        for layer in range(num_layers):
            shapes: dict[str, tuple[int, ...]] = {
                "weight_ih": (gates, width * len(suffixes) if layer else input_size),
                "weight_hh": (gates, width),
                **({"bias_ih": (gates,), "bias_hh": (gates,)} if bias else {}),
                **({"weight_hr": (proj_size, hidden_size)} if proj_size else {}),
            }
            for suffix in suffixes:
                self._all_weights.append([f"{name}_l{layer}{suffix}" for name in shapes])
                for name, shape in zip(self._all_weights[-1], shapes.values(), strict=True):
                    add_parameters(self, shape, device, dtype, **{name: True})
        self.reset_parameters()

    @property
    def all_weights(self) -> list[list[Tensor]]:
        """The parameters of each layer and direction."""
        return [[getattr(self, name) for name in names] for names in self._all_weights]

    @property
    def _flat_weights(self) -> list[Tensor]:
        return [getattr(self, name) for name in self._flat_weights_names]

    @property
    def _flat_weights_names(self) -> list[str]:
        return [name for names in self._all_weights for name in names]

    def __getstate__(self) -> dict[str, Any]:
        """PyTorch stores these two lists, and needs them to load a pickled layer."""
        lists = {"_flat_weights": self._flat_weights, "_flat_weights_names": self._flat_weights_names}
        return super().__getstate__() | lists

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({name: value for name, value in state.items() if not name.startswith("_flat_weight")})

    def flatten_parameters(self) -> None:
        """Does nothing, as in PyTorch on a CPU: the kernels take the weights wherever they lie."""

    def _first_states(self, hx: Any, rows: Tensor, batch: tuple[int, ...]) -> list[Tensor]:
        """The given states, checked, or zeros. `batch` is empty for a lone sequence."""
        widths = (self.proj_size or self.hidden_size, self.hidden_size)[: 1 + (self.mode == "LSTM")]
        shapes = [(len(self._all_weights), *batch, width) for width in widths]
        if hx is None:
            return [rows.new_zeros(shape) for shape in shapes]
        states = list(hx) if self.mode == "LSTM" else [hx]
        if [state.shape for state in states] != shapes:
            raise RuntimeError(f"Expected hidden sizes {shapes}, got {[list(state.shape) for state in states]}")
        return states

    def _run(self, inputs: tuple[Tensor, ...], states: list[Tensor], *batch_first: bool) -> Any:
        weights = self._flat_weights
        if inputs[0].dtype is not weights[0].dtype:
            raise ValueError(f"RNN input dtype ({inputs[0].dtype}) does not match weight dtype ({weights[0].dtype})")
        if inputs[0].size(-1) != self.input_size:
            raise RuntimeError(
                f"input.size(-1) must be equal to input_size {self.input_size}: got {inputs[0].size(-1)}"
            )
        settings = (self.bias, self.num_layers, self.dropout, self.training, bool(self.bidirectional), *batch_first)
        hx = states if self.mode == "LSTM" else states[0]
        return getattr(recurrent, self.mode.lower())(*inputs, hx, weights, *settings)

    def forward(self, input: Tensor | PackedSequence, hx: Any = None) -> tuple[Any, Any]:
        """The last layer's outputs, and every layer's last state: for an LSTM, the pair of hidden and cell states."""
        if isinstance(input, PackedSequence):
            states = self._first_states(hx, input.data, (int(input.batch_sizes[0]),))
            rows, *last = self._run((input.data, input.batch_sizes), _reordered(states, input.sorted_indices))
            output, last = input._replace(data=rows), _reordered(last, input.unsorted_indices)
        elif input.ndim == 3:
            states = self._first_states(hx, input, (input.shape[0 if self.batch_first else 1],))
            output, *last = self._run((input,), states, self.batch_first)
        elif input.ndim == 2:
            states = [state.unsqueeze(1) for state in self._first_states(hx, input, ())]
            output, *last = [result.squeeze(1) for result in self._run((input.unsqueeze(1),), states, False)]
        else:
            raise ValueError(f"{type(self).__name__}: Expected input to be 2D or 3D, got {input.ndim}D instead")
        return output, tuple(last) if self.mode == "LSTM" else last[0]

    def extra_repr(self) -> str:
        return self._describe(proj_size=0, num_layers=1, bias=True, batch_first=False, dropout=0, bidirectional=False)


def _reordered(states: list[Tensor], order: Tensor | None) -> list[Tensor]:
    return states if order is None else [state.index_select(1, order) for state in states]


class RNN(RNNBase):
    """Elman layers, whose state is the tanh or ReLU of a linear map of the input and the state before."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        num_layers: int = 1,
        nonlinearity: str = "tanh",
        *args: Any,
        **kwargs: Any,
    ) -> None:
        if nonlinearity not in ("tanh", "relu"):
            raise ValueError(f"Unknown nonlinearity '{nonlinearity}'. Select from 'tanh' or 'relu'.")
        super().__init__(f"RNN_{nonlinearity.upper()}", input_size, hidden_size, num_layers, *args, **kwargs)
        self.nonlinearity = nonlinearity


class GRU(RNNBase):
    """Layers of gated recurrent units."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__("GRU", *args, **kwargs)


class LSTM(RNNBase):
    """Long short-term memory layers."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__("LSTM", *args, **kwargs)


class RNNCellBase(_Recurrent):
    """The parameters of one step of a recurrent layer with `num_chunks` gates."""

    def __init__(
        self, input_size: int, hidden_size: int, bias: bool, num_chunks: int, device: Any = None, dtype: Any = None
    ) -> None:
        super().__init__()
        self.input_size, self.hidden_size, self.bias = input_size, hidden_size, bias
        add_parameters(self, (num_chunks * hidden_size, input_size), device, dtype, weight_ih=True)
        add_parameters(self, (num_chunks * hidden_size, hidden_size), device, dtype, weight_hh=True)
        add_parameters(self, num_chunks * hidden_size, device, dtype, bias_ih=bias, bias_hh=bias)
        self.reset_parameters()

    def _step(self, cell: Any, input: Tensor, hx: Any, paired: bool = False) -> Any:
        if hx is None:
            states = [input.new_zeros(*input.shape[:-1], self.hidden_size)] * (1 + paired)
        else:
            states = list(hx) if paired else [hx]
        for tensor in (input, *states):
            if tensor.ndim not in (1, 2):
                raise ValueError(f"{type(self).__name__}: Expected 1D or 2D tensors, got {tensor.ndim}D instead")
        lone = input.ndim == 1
        if lone:
            input, states = input.unsqueeze(0), [state.unsqueeze(0) for state in states]
        new = cell(input, states if paired else states[0], self.weight_ih, self.weight_hh, self.bias_ih, self.bias_hh)
        if not lone:
            return new
        return tuple(state.squeeze(0) for state in new) if paired else new.squeeze(0)

    def extra_repr(self) -> str:
        return self._describe(bias=True, nonlinearity="tanh")


class RNNCell(RNNCellBase):
    """One step of an Elman layer."""

    def __init__(
        self,
        input_size: int,
        hidden_size: int,
        bias: bool = True,
        nonlinearity: str = "tanh",
        device: Any = None,
        dtype: Any = None,
    ) -> None:
        super().__init__(input_size, hidden_size, bias, 1, device, dtype)
        self.nonlinearity = nonlinearity

    def forward(self, input: Tensor, hx: Tensor | None = None) -> Tensor:
        if self.nonlinearity not in ("tanh", "relu"):
            raise RuntimeError(f"Unknown nonlinearity: {self.nonlinearity}")
        return self._step(
            recurrent.rnn_tanh_cell if self.nonlinearity == "tanh" else recurrent.rnn_relu_cell, input, hx
        )


class GRUCell(RNNCellBase):
    """One step of a layer of gated recurrent units."""

    def __init__(
        self, input_size: int, hidden_size: int, bias: bool = True, device: Any = None, dtype: Any = None
    ) -> None:
        super().__init__(input_size, hidden_size, bias, 3, device, dtype)

    def forward(self, input: Tensor, hx: Tensor | None = None) -> Tensor:
        return self._step(recurrent.gru_cell, input, hx)


class LSTMCell(RNNCellBase):
    """One step of a long short-term memory layer."""

    def __init__(
        self, input_size: int, hidden_size: int, bias: bool = True, device: Any = None, dtype: Any = None
    ) -> None:
        super().__init__(input_size, hidden_size, bias, 4, device, dtype)

    def forward(self, input: Tensor, hx: tuple[Tensor, Tensor] | None = None) -> tuple[Tensor, Tensor]:
        return self._step(recurrent.lstm_cell, input, hx, paired=True)
