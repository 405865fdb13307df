"""Checkpoints move both ways between bt and PyTorch, and damaged ones are refused."""

import argparse
import io
import os
import pickle
import random
import subprocess
import sys
import zipfile

import pytest
from bt.compat.checker.check import pytorch

import bt

DIRECTIONS = ["bt to bt", "bt to torch", "torch to bt"]


def libraries(direction):
    return [bt if name == "bt" else pytorch() for name in direction.split(" to ")]


def contents(torch):
    base = torch.arange(12.0).view(3, 4)
    noted = torch.ones(2)
    noted.note = "kept"
    kinds = [base.to(getattr(torch, name)) for name in "half bfloat16 cdouble uint8 bool uint16".split()]
    plain = [torch.Size([1]), torch.float16, torch.device("cpu"), {1}, b"\xff", 2j, None, "ü"]
    others = [torch.empty(0, 2), torch.tensor(1), torch.nn.Parameter(base), torch.empty(2, device="meta")]
    return {"base": base, "view": base.t()[1:], "tied": base, "noted": noted, "rest": [kinds, plain, others]}


def saved(value, library=bt, **options):
    library.save(value, buffer := io.BytesIO(), **options)
    return buffer.getvalue()


@pytest.mark.parametrize("form", ["zip", "mmap", "legacy"])
@pytest.mark.parametrize("direction", DIRECTIONS)
def test_round_trip(direction, form, tmp_path):
    writer, reader = libraries(direction)
    values = contents(writer)
    if form == "legacy":  # PyTorch cannot read its own files of this format that have the newer dtypes
        values["rest"][0].pop()
    writer.save(values, tmp_path / "file.pt", _use_new_zipfile_serialization=form != "legacy")
    loaded = reader.load(tmp_path / "file.pt", mmap=form == "mmap")
    assert repr(loaded) == repr(values) and loaded["noted"].note == "kept" and loaded["tied"] is loaded["base"]
    loaded["base"].zero_()
    assert loaded["view"].stride() == (1, 4) and not loaded["view"].any()
    assert reader.load(tmp_path / "file.pt")["base"].any() and os.listdir(tmp_path) == ["file.pt"]


@pytest.mark.parametrize("direction", DIRECTIONS)
def test_whole_modules_and_functions(direction):
    writer, reader = libraries(direction)
    nn = writer.nn
    model = nn.Sequential(nn.Linear(3, 4), nn.ReLU(), nn.LayerNorm(4), nn.Dropout()).eval()
    model.functions = [writer.tanh, nn.functional.gelu, nn.functional.relu]
    loaded = reader.load(io.BytesIO(saved(model, writer)), weights_only=False)
    assert type(loaded) is reader.nn.Sequential
    assert loaded.functions == [reader.tanh, reader.nn.functional.gelu, reader.nn.functional.relu]
    assert loaded(reader.ones(3)).tolist() == pytest.approx(model(writer.ones(3)).tolist(), abs=1e-5)


def test_every_layer_and_optimizer_is_saved_under_a_name_that_pytorch_has():
    torch = pytorch()
    for ours, theirs in ((bt.nn, torch.nn), (bt.optim, torch.optim)):
        names = [name for name, value in vars(ours).items() if isinstance(value, type) and hasattr(theirs, name)]
        loaded = torch.load(io.BytesIO(saved([getattr(ours, name) for name in names])), weights_only=False)
        assert names and loaded == [getattr(theirs, name) for name in names]


def test_loading_does_not_import_pytorch(tmp_path):
    pytorch().save(pytorch().nn.Linear(2, 2), tmp_path / "file.pt")
    code = "import sys, bt; bt.load(sys.argv[1], weights_only=False); assert 'torch' not in sys.modules"
    subprocess.run([sys.executable, "-c", code, tmp_path / "file.pt"], check=True)


def test_lazily_conjugated_views():
    assert bt.load(io.BytesIO(saved(pytorch().tensor([1 + 2j]).conj(), pytorch()))).tolist() == [1 - 2j]
    with pytest.raises(NotImplementedError, match="pre-zip"):
        bt.load(io.BytesIO(saved(pytorch().tensor([1j]).conj(), pytorch(), _use_new_zipfile_serialization=False)))


def test_only_listed_classes_are_built():
    data = saved([argparse.Namespace(rate=1), bt.nn.ReLU()])
    needed = ["argparse.Namespace", "torch.nn.modules.activation.ReLU"]
    assert bt.serialization.get_unsafe_globals_in_checkpoint(io.BytesIO(data)) == needed
    with bt.serialization.safe_globals([argparse.Namespace, bt.nn.ReLU]):
        assert bt.load(io.BytesIO(data))[0].rate == 1
    with pytest.raises(pickle.UnpicklingError, match="argparse.Namespace"):
        bt.load(io.BytesIO(data))


def rezipped(data, change):
    with (
        zipfile.ZipFile(io.BytesIO(data)) as old,
        zipfile.ZipFile(new := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as out,
    ):
        for name in old.namelist():
            out.writestr(name, change(old.read(name)) if name.endswith(".pkl") else old.read(name))
    new.seek(0)
    return new


@pytest.mark.parametrize("place", ["cpu", bt.device("cpu"), {"mps": "cpu"}, lambda storage, location: storage])
def test_files_from_accelerators_need_a_map_location(place):
    file = rezipped(saved(bt.ones(2)), lambda data: data.replace(b"cpu", b"mps"))
    assert bt.load(file, place).tolist() == [1, 1]
    file.seek(0)
    with pytest.raises(RuntimeError, match="map_location"):
        bt.load(file)


def test_no_flipped_bit_or_cut_loads_other_weights():
    data = saved({"weight": bt.arange(8.0)})
    flips = [data[:at] + bytes([data[at] ^ 1 << at % 8]) + data[at + 1 :] for at in range(len(data))]
    for damaged in flips + [data[:length] for length in range(0, len(data), 7)]:
        try:
            loaded = bt.load(io.BytesIO(damaged))
        except (RuntimeError, pickle.UnpicklingError, EOFError, ValueError):
            continue
        assert loaded["weight"].tolist() == list(range(8))


def test_damaged_pickles_raise_without_large_allocations():
    """`BT_MUTATIONS` sets how many are tried."""
    data, choices, refused = saved(contents(bt)), random.Random(0), 0

    def mutated(pickled):
        changed = bytearray(pickled)
        for _ in range(choices.randint(1, 3)):
            changed[choices.randrange(len(changed))] = choices.choice([choices.randrange(256), choices.choice(pickled)])
        return bytes(changed)

    for _ in range(count := int(os.environ.get("BT_MUTATIONS", 200))):
        try:
            bt.load(rezipped(data, mutated))
        except Exception as error:
            assert not isinstance(error, MemoryError | SystemError)
            refused += 1
    assert refused > count / 2


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    def full_disk(descriptor):
        raise OSError("No space left on device")

    bt.save(bt.ones(2), tmp_path / "file.pt")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        bt.save(bt.zeros(2), tmp_path / "file.pt")
    assert bt.load(tmp_path / "file.pt").tolist() == [1, 1] and os.listdir(tmp_path) == ["file.pt"]
