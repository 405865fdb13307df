"""Calls every public function with wrong and extreme arguments, and reports each call that crashes or hangs.

A reported call runs as it is printed, among the names in `values.NAMES`. Results are read and differentiated too.
A long call that Ctrl-C can stop is reported as slow: a fault unless it was asked for, as a billion layers are.
"""

import argparse
import collections
import contextlib
import fnmatch
import pickle
import random
import signal
import sys
import tempfile
import warnings
from pathlib import Path

import bt
from tests.conformance.isolation import Died, run_isolated
from tests.robustness.limits import SANITIZED, cap_memory

from .mutations import MOST_ELEMENTS, invented, mutated, random_tensor
from .targets import targets
from .values import NAMES, built

MEMORY = 1 << 30 if SANITIZED else 192 << 20
SLOW_SECONDS = 3 if SANITIZED else 0.5  # of CPU time
HANG_SECONDS, WALL_SECONDS = 5 * SLOW_SECONDS, 300
MOST_FAULTS = 2  # of one target
SUFFIXES = ["_copy", "_with_indices", "_ex"]


class Slow(BaseException):
    pass


def interrupt(*_):
    raise Slow


def tensors_in(result):
    if isinstance(result, list | tuple):
        return [item for item in result[:8] if isinstance(item, bt.Tensor)]
    return [result] if isinstance(result, bt.Tensor) else []


def use(result, inputs, swap):
    """Reads a result and runs its backward pass, after giving the last input the data `swap` if there is one."""
    for tensor in tensors_in(result):
        if not tensor.is_meta and 0 < tensor.numel() <= 4 * MOST_ELEMENTS:
            tensor.detach().clone()
        if tensor.grad_fn is not None and tensor.numel() <= 4 * MOST_ELEMENTS:
            if swap is not None:
                inputs[swap[0] % len(inputs)].data = built(swap[1], [])
            tensor.backward(bt.ones_like(tensor))
            return


def attempt(function, call, swap, add_note):
    """Whether the call was accepted."""
    inputs, accepted = [], False
    try:
        args, kwargs = built(call, inputs)
        result, accepted = function(*args, **kwargs), True
        add_note("using the result" + (f", after input {swap[0]} became {swap[1]}" if swap else ""))
        use(result, inputs, swap)
    except SystemError:  # compiled code broke the interpreter's rules
        raise
    except Exception:
        pass
    return accepted


def fuzz(job, leave_note):
    """Counts the calls that were made, accepted and slow."""
    expression, parameters, valid, seed, count = job
    rng, function, accepted, corpus = random.Random(f"{seed} {expression}"), eval(expression, NAMES), 0, list(valid)
    cap_memory(MEMORY)
    signal.signal(signal.SIGVTALRM, interrupt)
    slow = 0
    for number in range(count):
        call = rng.choice(valid if valid and rng.random() < 0.6 else corpus) if corpus else None
        if call is None or not valid and rng.random() < 0.3:
            call = invented(parameters, rng)
        args, kwargs = call = mutated(call, parameters, rng) if corpus or rng.random() < 0.5 else call
        swap = (rng.randrange(4), random_tensor(rng)) if rng.random() < 0.05 else None
        text = f"{number} {expression}(*{args}, **{kwargs})"
        leave_note(text)
        signal.setitimer(signal.ITIMER_PROF, HANG_SECONDS)
        signal.setitimer(signal.ITIMER_VIRTUAL, SLOW_SECONDS)
        try:
            if attempt(function, call, swap, lambda note, text=text: leave_note(f"{text}  # {note}")):
                accepted += 1
                corpus.append(call)
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        except Slow:
            print(f"slow: {text.partition(' ')[2][:1000]}", flush=True)
            if (slow := slow + 1) == MOST_FAULTS:
                break
    return collections.Counter(made=number + 1, accepted=accepted, slow=slow)


def load_valid_calls(cache):
    if cache and cache.exists():
        return pickle.loads(cache.read_bytes())
    from .seeds import valid_calls

    calls = valid_calls()
    if cache:
        cache.write_bytes(pickle.dumps(calls))
    return calls


def jobs_for(options):
    valid, chosen = load_valid_calls(options.cache), targets()
    if options.names:
        chosen = {
            key: value for key, value in chosen.items() if any(fnmatch.filter([value[0]], n) for n in options.names)
        }
    if options.sample:
        chosen = dict(random.Random(options.seed).sample(list(chosen.items()), options.sample))
    calls = {}
    for expression, (name, _) in chosen.items():
        name = name.strip("_")
        calls[expression] = next(filter(None, (valid.get(name.removesuffix(end)) for end in ["", *SUFFIXES])), [])
    # A valid call with more arguments has more ways to go wrong.
    weights = {key: min(max((len(a) + len(k) for a, k in found), default=1), 6) + 1 for key, found in calls.items()}
    share = options.calls / sum(weights.values())
    return [(key, chosen[key][1], calls[key], options.seed, int(share * weights[key]) + 1) for key in chosen]


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.robustness.calls", description=__doc__)
    parser.add_argument("names", nargs="*", help="globs for the last part of a name; by default everything")
    parser.add_argument("--calls", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sample", type=int, help="fuzz only this many functions")
    parser.add_argument("--processes", type=int, default=1)
    parser.add_argument("--cache", type=Path, help="a file that keeps the valid calls, which take long to collect")
    options = parser.parse_args()
    jobs = jobs_for(options)
    functions, counts = len(jobs), collections.Counter()
    warnings.simplefilter("ignore")
    bt.set_num_threads(1)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):  # some functions write files
        for _ in range(MOST_FAULTS):
            unfinished = []
            for job, outcome in run_isolated(fuzz, jobs, options.processes, WALL_SECONDS):
                if not isinstance(outcome, Died):
                    counts += outcome
                    continue
                number, _, call = outcome.note.partition(" ")
                print(f"{'hang' if outcome.how == 'SIGPROF' else outcome.how}: {call or job[0]}", flush=True)
                done = int(number or 0) + 1
                counts.update(made=done, faults=1)
                unfinished.append((*job[:3], f"{job[3]} again", max(job[4] - done, 1)))
            jobs = unfinished
    summary = "{made} calls of {functions} functions: {accepted} accepted, {slow} slow, {faults} crashed or hung"
    print(summary.format_map(counts | collections.Counter(functions=functions)))
    return 1 if counts["faults"] else 0


if __name__ == "__main__":
    sys.exit(main())
