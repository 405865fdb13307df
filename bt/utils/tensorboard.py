"""TensorBoard logs, written by tensorboardX (the `tensorboard` extra)."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from bt import Tensor
from bt.utils._pytree import tree_map_only

try:
    import tensorboardX
except ModuleNotFoundError as error:
    raise ImportError("torch.utils.tensorboard needs a writer: pip install 'bendtorch[tensorboard]'") from error


def _with_arrays(add: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(add)
    def add_arrays(*args: Any, **kwargs: Any) -> Any:
        args, kwargs = tree_map_only(Tensor, _as_array, (args, kwargs))
        return add(*args, **kwargs)

    return add_arrays


def _as_array(tensor: Tensor) -> Any:
    return (tensor.float() if tensor.dtype.name == "bfloat16" else tensor).numpy(force=True)


class SummaryWriter(tensorboardX.SummaryWriter):
    """Writes scalars, text, histograms and images for TensorBoard."""

    def __init__(
        self,
        log_dir: Any = None,
        comment: str = "",
        purge_step: int | None = None,
        max_queue: int = 10,
        flush_secs: int = 120,
        filename_suffix: str = "",
    ) -> None:
        super().__init__(log_dir and str(log_dir), comment, purge_step, max_queue, flush_secs, filename_suffix)
        self.log_dir = self.logdir

    def get_logdir(self) -> str:
        """The folder of the event files."""
        return self.logdir

    def add_graph(self, *args: Any, **kwargs: Any) -> None:
        raise NotImplementedError("SummaryWriter.add_graph is not implemented: it needs TorchScript's tracer")


for _name in dir(SummaryWriter):
    if _name.startswith("add_"):
        setattr(SummaryWriter, _name, _with_arrays(getattr(SummaryWriter, _name)))
