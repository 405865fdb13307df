"""Random programs of views, in-place writes, broadcasts and reductions give PyTorch's values and gradients.

`BT_PROGRAMS=100000 pytest tests/autograd/test_programs.py` runs more of them.
"""

import os
import random

import numpy as np
from bt.compat.checker.check import pytorch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import bt

PROGRAMS = int(os.environ.get("BT_PROGRAMS", 400))
BATCH = 20  # drawing an example costs more than running a program


def _slice(random, size):
    start = random.randrange(size)
    return f"{start}:{random.randint(start + 1, size)}:{random.choice([1, 1, 2])}"


def _key(random, shape):
    items = [random.choice([str(random.randrange(size)), ":", _slice(random, size)]) for size in shape]
    return ", ".join(items[: random.randint(0, len(items))]) or "..."


def _view(random, x, shape):
    axis, other = (random.randrange(max(len(shape), 1)) for _ in range(2))
    choices = [f"[{_key(random, shape)}]"] * 3 + [".reshape(-1)", ".squeeze()", f".transpose({axis}, {other})"]
    choices += [f".permute({random.sample(range(len(shape)), len(shape))})", ".contiguous()"]
    if len(shape) < 4:
        choices += [f".unsqueeze({axis})", f".expand(2, *{x}.shape)"]
    if len(shape) > 1:
        choices += [".diagonal()", ".flatten(1)"]
    return x + random.choice(choices)


def _fitted(random, y, source, target):
    """An expression of `y` that broadcasts to the target's shape."""
    if len(source) <= len(target) and all(a in (1, b) for a, b in zip(source[::-1], target[::-1])):
        return y
    if target and np.prod(source) >= target[-1]:
        return f"{y}.reshape(-1)[:{target[-1]}]"
    return f"{y}.{random.choice(['sum', 'mean'])}()"


def _statement(random, shapes, writable):
    """A line over the variables so far, and whether it is an expression for a new one."""
    x, y = (random.choice(list(shapes)[-random.choice([3, 100]) :]) for _ in range(2))
    kind = random.choice(["view", "view", "write", "write", "pointwise", "reduce"])
    if kind == "write" and writable:
        x = random.choice(writable)
        # The copy keeps PyTorch right where the operands overlap.
        value = f"({_fitted(random, y, shapes[y], shapes[x])} * 0.5)"
        calls = [f".add_({value})", f".mul_({value}.cos())", f".copy_({value})", f".sub_({value}, alpha=2)"]
        calls += [".zero_()", ".neg_()", ".fill_(1.5)", ".mul_(0.75)", f"[{_key(random, shapes[x])}] = {y}.mean()"]
        return x + random.choice(calls), False
    if kind == "reduce":
        axis = f"{random.randrange(len(shapes[x]))}, keepdim={random.random() < 0.5}" if shapes[x] else ""
        return f"{x}.{random.choice(['sum', 'mean'])}({axis})", True
    if kind == "pointwise":
        value = _fitted(random, y, shapes[y], shapes[x])
        return random.choice([f"{x} + {value}", f"{value} - {x}", f"({x} + 1) * ({value} * 0.5)", f"{x}.clone()"]), True
    return _view(random, x, shapes[x]), True


def _run_while_writing(random, leaves):
    """Makes up a program a line at a time, running it on PyTorch to learn the shapes."""
    variables, lines = {}, [f"v{index} = leaves[{index}].clone()" for index in range(len(leaves))]
    exec("\n".join(lines), {"leaves": leaves}, variables)
    for _ in range(random.randint(1, 14)):
        shapes = {name: tuple(value.shape) for name, value in variables.items()}
        writable = [name for name, value in variables.items() if 0 not in value.stride()]
        line, is_new = _statement(random, shapes, writable)
        lines.append(f"v{len(variables)} = {line}" if is_new else line)
        try:
            exec(lines[-1], {}, variables)
        except RuntimeError as error:
            # PyTorch takes a view for a leaf once its untracked base has been given a history. bt does not.
            assert "a leaf Variable that requires grad" in str(error)
            lines.pop()
    return "\n".join(lines), variables


def _observed(library, variables, leaves, seed):
    numbers = np.random.default_rng(seed)
    values = [value.detach().numpy().copy() for value in variables.values()]
    loss = sum((value * library.tensor(numbers.normal(size=tuple(value.shape)))).sum() for value in variables.values())
    loss.backward()
    return values, [None if leaf.grad is None else leaf.grad.numpy() for leaf in leaves]


def check_program(seed):
    choices, numbers = random.Random(seed), np.random.default_rng(seed)
    arrays = [numbers.normal(size=[choices.randint(1, 4) for _ in range(choices.randint(0, 3))]) for _ in range(3)]
    tracked = [True, choices.random() < 0.7, choices.random() < 0.3]
    theirs, ours = (
        [library.tensor(array, requires_grad=flag) for array, flag in zip(arrays, tracked)]
        for library in (pytorch(), bt)
    )
    program, their_variables = _run_while_writing(choices, theirs)
    our_variables = {}
    exec(program, {"leaves": ours}, our_variables)
    expected, actual = _observed(pytorch(), their_variables, theirs, seed), _observed(bt, our_variables, ours, seed)
    for name, value in our_variables.items():
        assert value.requires_grad == their_variables[name].requires_grad, f"{name} in\n{program}"
    for found, wanted in zip(actual[0] + actual[1], expected[0] + expected[1]):
        assert np.shape(found) == np.shape(wanted) and (found is None) == (wanted is None), program
        assert found is None or np.abs(found - wanted).max() <= 1e-9 * (1 + np.abs(wanted).max()), program


@settings(
    max_examples=PROGRAMS // BATCH,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(st.integers(0, 2**40))
def test_random_programs(batch):
    for seed in range(batch * BATCH, (batch + 1) * BATCH):
        check_program(seed)
