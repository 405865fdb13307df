"""The process in which one library runs: `python -m benchmarks.worker LIBRARY THREADS SEED SOCKET_FD`."""

import functools
import gc
import importlib
import re
import sys
import time
import timeit
from multiprocessing.connection import Connection
from typing import Any

import numpy as np

from . import limits
from .case import Case, cases_of
from .results import Digest, digests


class Bench:
    """Holds one case at a time, ready to be timed."""

    def __init__(self, library_name: str, threads: int, seed: int) -> None:
        self.library: Any = importlib.import_module(library_name)
        self.seed = seed
        self.cases = functools.cache(lambda group: cases_of(group, seed))
        self.timer = timeit.Timer()
        if self.library is not np:
            self.library.set_num_threads(threads)

    def _names(self, case: Case) -> dict[str, Any]:
        rng, torch = np.random.default_rng(self.seed), self.library
        arrays = {name: np.asarray(make(rng)) for name, make in case.inputs.items()}
        if torch is np:
            return {"np": np, **arrays}
        # The clone puts the data in the library's own memory.
        tensors = {name: torch.from_numpy(array).clone() for name, array in arrays.items()}
        names = {"np": np, "torch": torch, "nn": torch.nn, "F": torch.nn.functional, **tensors}
        torch.manual_seed(self.seed)
        if callable(case.setup):
            return names | case.setup(torch, **tensors)
        exec(case.setup, names)
        return names

    def prepare(self, group: str, index: int) -> tuple[list[Digest], float]:
        """Run the case once, for its result and a first guess at its time."""
        self.timer = timeit.Timer()
        case = self.cases(group)[index]
        expression = {"numpy": case.numpy, "bt": case.bt}.get(self.library.__name__) or case.expression
        names = self._names(case)
        # Collection stays on, as it is in users' programs.
        self.timer = timeit.Timer(expression, gc.enable, globals=names)
        start = time.perf_counter()
        result = eval(expression, names)
        seconds = time.perf_counter() - start
        self.case, self.names, self.result = case, names, result
        return digests(result), seconds

    def limit(self) -> float:
        """The seconds that the machine needs for the case's arithmetic, or to move its inputs and result once."""
        tensors = [self.names[name] for name in self.case.inputs if re.search(rf"\b{name}\b", self.case.expression)]
        if self.case.flops:
            return self.case.flops * limits.seconds_a_flop(self.library, tensors[0].dtype.name)
        results = self.result if isinstance(self.result, tuple) else [self.result]
        return limits.seconds_to_move(self.library, sum(tensor.nbytes for tensor in (*tensors, *results)))

    def time(self, calls: int) -> float:
        return self.timer.timeit(calls) / calls


def main() -> None:
    library_name, threads, seed, descriptor = sys.argv[1:]
    bench, link = Bench(library_name, int(threads), int(seed)), Connection(int(descriptor))
    while True:
        try:
            method, arguments = link.recv()
        except EOFError:
            return
        try:
            link.send((getattr(bench, method)(*arguments), None))
        except Exception as error:
            link.send((None, f"{type(error).__name__}: {error}"))


if __name__ == "__main__":
    main()
