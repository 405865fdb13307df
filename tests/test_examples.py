import gzip
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

CLASSIFIER = Path(__file__).parents[1] / "examples" / "train_classifier.py"
FASHION_MNIST = Path("/usr/share/datasets/fashion-mnist")  # Debian's dataset-fashion-mnist
ON_BT, ON_PYTORCH = ("-m", "bt", "run"), ()


def launch(runner, *arguments, threads=2):
    command = [sys.executable, *runner, CLASSIFIER, *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | {"OMP_NUM_THREADS": str(threads)})


def train(runner, folder, *arguments, threads=2):
    """The final test accuracy in percent, and the saved arrays."""
    done = launch(runner, "--save", folder / "run.npz", *arguments, threads=threads)
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("bt " if runner else "torch ")
    with np.load(folder / "run.npz") as saved:
        return float(re.findall(r"accuracy ([\d.]+)%", done.stdout)[-1]), dict(saved)


def write_idx_files(folder, encode=bytes, suffix="", mark="-"):
    folder.mkdir()
    rng = np.random.default_rng(0)
    for part, count in (("train", 200), ("t10k", 50)):
        for kind, array in (("images", rng.integers(256, size=(count, 28, 28))), ("labels", np.arange(count) % 10)):
            header = bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes()
            path = folder / f"{part}-{kind}{mark}idx{array.ndim}-ubyte{suffix}"
            path.write_bytes(encode(header + array.astype(np.uint8).tobytes()))
    return folder


needs_fashion_mnist = pytest.mark.skipif(not FASHION_MNIST.is_dir(), reason="dataset-fashion-mnist is not installed")


@pytest.mark.parametrize(
    ("data", "least_accuracy"),
    [((), 92), pytest.param(("--data", FASHION_MNIST), 75, marks=needs_fashion_mnist)],
    ids=["digits", "fashion"],
)
def test_training_follows_pytorch_with_the_same_bits_at_any_thread_count(tmp_path, data, least_accuracy):
    expected_accuracy, expected = train(ON_PYTORCH, tmp_path, *data, threads=1)
    accuracy, saved = train(ON_BT, tmp_path, *data, threads=1)
    np.testing.assert_allclose(saved["losses"][:100], expected["losses"][:100], rtol=1e-4)
    assert accuracy > least_accuracy
    assert abs(accuracy - expected_accuracy) <= 0.4
    for threads in (2, 3, 7):
        other = train(ON_BT, tmp_path, *data, threads=threads)[1]
        assert all(other[name].tobytes() == array.tobytes() for name, array in saved.items()), threads


def test_idx_files_read_alike_however_they_were_saved(tmp_path):
    folders = [
        write_idx_files(tmp_path / "plain"),
        write_idx_files(tmp_path / "gzipped", gzip.compress, ".gz"),
        write_idx_files(tmp_path / "dotted", mark="."),
        write_idx_files(tmp_path / "unpacked by a browser", suffix=".gz"),
    ]
    losses = [train(ON_BT, tmp_path, "--data", folder)[1]["losses"].tolist() for folder in folders]
    assert len(losses[0]) == 4
    assert losses == [losses[0]] * len(folders)


@pytest.mark.parametrize(
    ("encode", "message"),
    [
        (lambda data: data[:-1], "declares the shape"),
        (lambda data: gzip.compress(data)[:-9], "is damaged"),
        (lambda data: b"<html>", "is not an IDX file"),
        (None, "has no train-images-idx3-ubyte"),
    ],
)
def test_bad_data_gets_an_error_that_names_the_cause(tmp_path, encode, message):
    done = launch(ON_BT, "--data", write_idx_files(tmp_path / "data", encode) if encode else tmp_path)
    assert done.returncode == 1
    assert message in done.stderr and "Traceback" not in done.stderr
