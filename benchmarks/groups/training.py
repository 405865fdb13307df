"""Whole training steps, and an epoch of data loading."""

from collections.abc import Callable, Iterator
from typing import Any

from .. import networks
from ..case import Case, Sizes, floats, integers, label


def _training(name: str, build: Callable[..., networks.Task], *sizes: Any) -> Case:
    return Case(name, "task.step(torch)", setup=lambda torch: {"task": build(torch, *sizes)})


def cases(sizes: Sizes) -> Iterator[Case]:
    yield _training("classifier 784-128-10, batch 64, SGD", networks.perceptron)
    yield _training("classifier 11-64-64-4, batch 32, SGD", networks.perceptron, 32, (11, 64, 64, 4))
    yield _training(f"PPO update, batch {(batch := sizes.odd(128))}", networks.ppo, batch)
    yield _training(f"physics-informed, {(points := sizes.odd(1000))} points", networks.physics, points)
    yield _training(f"ResNet-8, batch {(batch := sizes.odd(32))}", networks.resnet, batch)
    yield _training(f"GPT, {label(*(shape := (sizes.odd(12), 64)))} tokens", networks.gpt, *shape)
    yield _training(f"LSTM, {label(*(shape := (sizes.odd(20), sizes.odd(35))))} tokens", networks.lstm, *shape)
    rows = sizes.odd(4000)
    yield Case(
        f"DataLoader, {rows}x784, batch 64, shuffled",
        "[labels for _, labels in loader][-1]",
        {"images": floats(rows, 784), "labels": integers(10, rows)},
        setup="data = torch.utils.data; loader = data.DataLoader(data.TensorDataset(images, labels), 64, shuffle=True)",
    )
