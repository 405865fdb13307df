"""Differential testing of a running program: each operation is repeated on PyTorch from the same inputs."""

import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

from bt._core.modes import get_modes, set_modes

import bt
from bt._ops.interception import active_modes, set_active_modes
from bt.optim.optimizer import register_optimizer_step_pre_hook
from bt.overrides import TorchFunctionMode
from bt.utils._pytree import tree_leaves

from .bridge import freeze, tensors_in
from .check import Outcome, pytorch
from .counterparts import as_program, optimizer_program, paths_of, portable
from .judging import judge
from .reproducer import write_reproducer

OWN_FOLDERS = (Path(bt.__file__).parent, Path(__file__).parents[1])
LARGE_ELEMENTS, LARGE_REPEATS = 2_000_000, 2
PROGRESS_SECONDS = 5
# These compute nothing, or give memory that is uninitialised.
PASSED_OVER = frozenset(
    """backward requires_grad_ detach_ retain_grad register_hook untyped_storage storage numpy share_memory_ set_
    empty empty_like empty_strided new_empty new resize_ resize_as_ is_tensor as_strided apply_""".split()
)
FREE_SIGNS = frozenset("svd eig eigh qr".split())
FREE_ORDER_OF_TIES = frozenset("topk sort kthvalue median mode".split())


class Mismatch(AssertionError):
    """bt and PyTorch disagree on an operation."""


def _callers() -> list[str]:
    """The innermost line outside bt, and if that is in a library, the innermost of the user's own."""
    lines: list[str] = []
    frame: Any = sys._getframe()
    while frame is not None:
        path = Path(frame.f_code.co_filename)
        is_library = "site-packages" in path.parts or path.is_relative_to(sys.base_prefix) or "<frozen" in path.name
        if not any(path.is_relative_to(folder) for folder in OWN_FOLDERS) and not (lines and is_library):
            lines.append(f"{path}:{frame.f_lineno}")
            if not is_library:
                break
        frame = frame.f_back
    return lines


def _is_another_right_answer(path: str, outcome: Outcome) -> bool:
    name = path.rpartition(".")[2]
    if any(difference.aspect not in ("values", "gradient") for difference in outcome.differences):
        return False
    places = {difference.text.partition(": ")[0] for difference in outcome.differences}
    return (
        name in FREE_SIGNS or name in FREE_ORDER_OF_TIES and "output[0][1]" in places and "output[0][0]" not in places
    )


@contextmanager
def _unobserved() -> Iterator[Any]:
    """Lets a comparison run in plain grad mode, and leave no trace on the program. Gives the generator's state."""
    modes, switches, state = active_modes(), get_modes(), bt.get_rng_state()
    set_active_modes(())
    set_modes(0)
    pytorch().set_default_dtype(getattr(pytorch(), bt.get_default_dtype().name))
    try:
        yield state.numpy()
    finally:
        bt.set_rng_state(state)
        set_active_modes(modes)
        set_modes(switches)


class check(TorchFunctionMode):
    """Repeats on PyTorch each operation and optimizer step that this thread runs in the block.

    An operation that autograd records has its gradients compared too. The first disagreement raises `Mismatch`, with
    the line that caused it and the path of a script that repeats it.
    """

    def __init__(self, progress: bool = False) -> None:
        self.progress, self.shown_at = progress, time.monotonic()
        self.agreed = self.gradients = 0
        self.not_compared: Counter[str] = Counter()
        self.mismatch: Mismatch | None = None
        self._large_calls: Counter[tuple[str, ...]] = Counter()

    def __enter__(self) -> "check":
        paths_of(bt.add)  # imports PyTorch before anything is watched
        self._step_hook = register_optimizer_step_pre_hook(self._on_step)
        super().__enter__()
        return self

    def __exit__(self, *error: object) -> None:
        super().__exit__(*error)
        self._step_hook.remove()
        if self.mismatch is not None and error[0] is not Mismatch:  # the program caught it
            raise self.mismatch

    def summary(self) -> str:
        """How many operations agreed, and which could not be compared."""
        others = ", ".join(f"{name} ({count})" for name, count in self.not_compared.most_common())
        agreed = f"{self.agreed:,} operations agreed with PyTorch, {self.gradients:,} of them also in their gradients."
        return f"{agreed} Not compared: {others}." if others else agreed

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if func.__name__ not in PASSED_OVER and self.mismatch is None and bt.get_default_device().type == "cpu":
            self._on_operation(func, args, kwargs)
        return func(*args, **kwargs)

    def _on_operation(self, func: Any, args: Any, kwargs: Any) -> None:
        tensors = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, bt.Tensor)]
        if any(tensor._storage.is_meta for tensor in tensors) or not paths_of(func):
            self.not_compared[func.__name__] += 1
        elif self._worth_repeating(func.__name__, tensors):
            inputs = portable((args, kwargs))
            with _unobserved() as state:
                frozen = freeze(inputs, (bt,))
                for path in paths_of(func):
                    outcome = judge(as_program(path, state), frozen)
                    if not isinstance(outcome.expected.errors.get("output"), TypeError):
                        return self._conclude(path, f"as_program({path!r}, rng_state.numpy())", frozen, outcome, state)
            self.not_compared[func.__name__] += 1

    def _on_step(self, optimizer: Any, args: Any, kwargs: Any) -> None:
        name, groups = type(optimizer).__name__, [group["params"] for group in optimizer.param_groups]
        if self not in active_modes() or type(optimizer) is not getattr(bt.optim, name, None) or name == "LBFGS":
            return  # any other optimizer is made of operations that are compared one by one
        if self._worth_repeating(f"optim.{name}", tree_leaves(groups)):
            with _unobserved() as state, bt.no_grad():
                grads = [[parameter.grad for parameter in group] for group in groups]
                frozen = freeze(portable((optimizer.state_dict(), groups, grads)), (bt,))
                outcome = judge(optimizer_program(name), frozen)
                self._conclude(f"optim.{name}", f"optimizer_program({name!r})", frozen, outcome, state)

    def _worth_repeating(self, name: str, tensors: list[Any]) -> bool:
        """Copying a whole data set for every batch that is taken from it would make the check useless."""
        if sum(tensor.numel() for tensor in tensors) < LARGE_ELEMENTS:
            return True
        call = (name, *_callers(), *(str(tensor.shape) for tensor in tensors))
        self._large_calls[call] += 1
        if self._large_calls[call] > LARGE_REPEATS:
            self.not_compared[f"repeats of a large {name}"] += 1
        return self._large_calls[call] <= LARGE_REPEATS

    def _conclude(self, name: str, program: str, frozen: Any, outcome: Outcome, state: Any) -> None:
        if not outcome.differences:
            self.agreed += 1
            self.gradients += "gradient" in outcome.expected.stages
        elif _is_another_right_answer(name, outcome):
            self.not_compared[name] += 1
        else:
            self._report(name, program, frozen, outcome, state)
        if self.progress and time.monotonic() - self.shown_at > PROGRESS_SECONDS:
            self.shown_at = time.monotonic()
            print(f"bt check: {self.agreed:,} operations agree so far", file=sys.stderr, flush=True)

    def _report(self, name: str, program: str, frozen: Any, outcome: Outcome, state: Any) -> NoReturn:
        location = ", called from ".join(_callers())
        lines = [
            f"{location}: bt and PyTorch disagree on torch.{name}",
            f"inputs: {', '.join(map(repr, tensors_in(frozen)))}",
            *(difference.text.replace("output[0]", "output", 1) for difference in outcome.differences[:4]),
            f"to repeat it: python {write_reproducer(location, program, frozen, state)}",
        ]
        self.mismatch = Mismatch("\n  ".join(lines))
        raise self.mismatch
