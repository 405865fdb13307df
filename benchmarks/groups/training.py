"""Whole training steps."""

from collections.abc import Iterator
from typing import Any

from ..case import Case, Sizes, floats, integers


def _classifier(torch: Any, images: Any, labels: Any) -> dict[str, Any]:
    """The step of examples/train_classifier.py."""
    nn = torch.nn
    model = nn.Sequential(nn.Linear(784, 128), nn.ReLU(), nn.Linear(128, 10))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)

    def step() -> Any:
        loss = nn.functional.cross_entropy(model(images), labels)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        return loss, model[0].weight

    return {"step": step}


def cases(sizes: Sizes) -> Iterator[Case]:
    batch = {"images": floats(64, 784, low=0), "labels": integers(10, 64)}
    yield Case("classifier 784-128-10, batch 64, SGD", "step()", batch, setup=_classifier)
