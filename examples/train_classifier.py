"""Train a classifier with one hidden layer. `bt run` runs it on bt, and `python` on PyTorch.

By default it learns the UCI handwritten digits (see data/README.md); with --data, a data set in MNIST's format.
"""

import argparse
import gzip
import math
import sys
import time
import zlib
from pathlib import Path

import numpy as np
import torch
from torch import nn

DIGITS = Path(__file__).parent / "data" / "digits.csv.gz"
BATCH_SIZE, HIDDEN_UNITS, LEARNING_RATE = 64, 128, 0.1

Split = tuple[torch.Tensor, torch.Tensor]


def as_split(images: np.ndarray, labels: np.ndarray, brightest: int) -> Split:
    pixels = images.reshape(len(images), -1).astype(np.float32)
    return torch.from_numpy(pixels) / brightest, torch.from_numpy(labels.astype(np.int64))


def load_digits() -> tuple[Split, Split]:
    """Every fifth image is held out for the test."""
    rows = np.loadtxt(DIGITS, delimiter=",", dtype=np.uint8)
    train, test = np.delete(rows, np.s_[::5], axis=0), rows[::5]
    return as_split(train[:, :-1], train[:, -1], 16), as_split(test[:, :-1], test[:, -1], 16)


def read_idx(folder: Path, name: str, rank: int) -> np.ndarray:
    """The unsigned bytes of an IDX file, gzipped or not. Its name may have `-idx` or `.idx`, as both are in use."""
    spellings = [folder / f"{name}{mark}idx{rank}-ubyte{suffix}" for mark in "-." for suffix in ("", ".gz")]
    paths = [path for path in spellings if path.is_file()]
    if not paths:
        raise ValueError(f"{folder} has no {name}-idx{rank}-ubyte or {name}-idx{rank}-ubyte.gz")
    data = paths[0].read_bytes()
    try:
        data = gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
    except (OSError, EOFError, zlib.error) as error:
        raise ValueError(f"{paths[0]} is damaged: {error}") from error
    header = 4 + 4 * rank
    if data[:4] != bytes([0, 0, 8, rank]) or len(data) < header:
        raise ValueError(f"{paths[0]} is not an IDX file of bytes with {rank} axes")
    shape = np.frombuffer(data, ">u4", rank, 4).tolist()
    if len(data) - header != math.prod(shape) or 0 in shape:
        raise ValueError(f"{paths[0]} declares the shape {shape} and holds {len(data) - header} bytes")
    return np.frombuffer(data, np.uint8, offset=header).reshape(shape)


def load_idx(folder: Path) -> tuple[Split, Split]:
    splits = []
    for part in ("train", "t10k"):
        images, labels = read_idx(folder, f"{part}-images", 3), read_idx(folder, f"{part}-labels", 1)
        if len(images) != len(labels):
            raise ValueError(f"{folder} has {len(images)} {part} images but {len(labels)} labels")
        splits.append(as_split(images, labels, 255))
    if splits[0][0].shape[1] != splits[1][0].shape[1]:
        raise ValueError(f"the training and test images in {folder} differ in size")
    return splits[0], splits[1]


def train_epoch(model: nn.Module, optimizer: torch.optim.Optimizer, split: Split) -> list[float]:
    images, labels = split
    order, losses = torch.randperm(len(images)), []
    for start in range(0, len(images), BATCH_SIZE):
        batch = order[start : start + BATCH_SIZE]
        loss = nn.functional.cross_entropy(model(images[batch]), labels[batch])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return losses


def accuracy(model: nn.Module, split: Split) -> float:
    images, labels = split
    with torch.no_grad():
        return (model(images).argmax(dim=1) == labels).float().mean().item()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, metavar="DIR", help="a folder of MNIST-format IDX files, gzipped or not")
    parser.add_argument("--epochs", type=int, help="default: 20 on the digits, 1 with --data")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--save", type=Path, metavar="FILE.npz", help="write the weights and each step's loss")
    args = parser.parse_args()
    epochs = args.epochs if args.epochs is not None else 1 if args.data else 20
    if args.save and not args.save.parent.is_dir():
        parser.error(f"--save: there is no folder {args.save.parent}")
    try:
        train, test = load_idx(args.data) if args.data else load_digits()
    except (OSError, ValueError) as error:
        sys.exit(f"error: {error}")

    torch.manual_seed(args.seed)
    pixels, classes = train[0].shape[1], int(train[1].max()) + 1
    model = nn.Sequential(nn.Linear(pixels, HIDDEN_UNITS), nn.ReLU(), nn.Linear(HIDDEN_UNITS, classes))
    optimizer = torch.optim.SGD(model.parameters(), lr=LEARNING_RATE)
    print(f"{torch.__name__} {torch.__version__}: {pixels}-{HIDDEN_UNITS}-{classes} on {len(train[0]):,} images")
    history: list[float] = []
    for epoch in range(1, epochs + 1):
        start = time.perf_counter()
        losses = train_epoch(model, optimizer, train)
        milliseconds = (time.perf_counter() - start) * 1000
        history += losses
        print(
            f"epoch {epoch:2}  loss {sum(losses) / len(losses):.4f}"
            f"  test accuracy {accuracy(model, test):.2%}  {milliseconds:.1f} ms"
        )
    if args.save:
        weights = {name: tensor.numpy() for name, tensor in model.state_dict().items()}
        np.savez(args.save, losses=history, **weights)


if __name__ == "__main__":
    main()
