"""Loads damaged copies of checkpoints that bt wrote: `python -m tests.robustness.checkpoints --seconds 600`.

A load may raise. It may not crash, hang, call what the allow-list lacks, or allocate far more than the file holds.
"""

import argparse
import collections
import faulthandler
import io
import pickle
import pickletools
import sys
import tempfile
import time
import tracemalloc
import warnings
import zipfile
from pathlib import Path

import hypothesis
from bt._core.runtime.memory import memory_stats
from hypothesis import strategies as st

import bt

from .limits import cap_memory

MOST_BYTES = 4 << 20  # the files have a few thousand
SIDE_EFFECTS = ("exec", "compile", "import", "os.", "subprocess.", "socket.", "shutil.", "ctypes.")
NUMBERS = [0, 1, -1, 2, 255, 2**15, 2**24, 2**27, 2**31 - 1, -(2**31), 2**32, 2**40, 2**62, 2**63 - 1, 2**64]
outcomes, forbidden = collections.Counter(), []


def unlisted(*args):
    forbidden.append("a function that is not on the allow-list was called")


def originals():
    """(whether it is a zip archive, its bytes) for several objects and protocols."""
    base, noted, model = bt.arange(12.0).view(3, 4), bt.ones(2), bt.nn.BatchNorm1d(2)
    noted.note = "kept"
    optimizer = bt.optim.Adam(model.parameters())
    model(base[:, :2]).sum().backward()
    optimizer.step()
    tensors = [base, base.t()[1:], base[0, 0].expand(5, 5), noted, bt.nn.Parameter(base), base.to(bt.uint16)]
    plain = [bt.Size([1]), bt.float16, bt.device("cpu"), {1}, b"\xff", bytearray(b"ab"), 2j, collections.Counter("a")]
    rest = [bt.empty(2, device="meta"), bt.ones(2).untyped_storage(), bt.ones(2).cdouble(), {(1, 2): None}]
    for value in (tensors, plain + rest, {"model": model.state_dict(), "optimizer": optimizer.state_dict()}):
        for is_zip, protocol in [(True, 2), (True, 5), (False, 2)]:
            bt.save(value, file := io.BytesIO(), pickle_protocol=protocol, _use_new_zipfile_serialization=is_zip)
            yield is_zip, file.getvalue()


def edited(pieces, edits, insertions):
    """Applies edits to a list of bytes, which are single bytes or whole pickle instructions."""
    pieces = list(pieces)
    for kind, at, other, length in edits:
        at, start = at % len(pieces), other % len(pieces)
        if kind == "delete":
            pieces[at : at + length] = [b""]
        elif kind == "flip" and pieces[at]:
            pieces[at] = pieces[at][:-1] + bytes([pieces[at][-1] ^ 1 << other % 8])
        elif kind == "copy":
            pieces[at : at + length % 2] = pieces[start : start + length]
        elif kind == "alike":  # another instruction of the same kind keeps the pickle well formed
            alike = [piece for piece in pieces + insertions if family(piece) == family(pieces[at])]
            pieces[at] = alike[other % len(alike)]
        elif kind == "insert":
            pieces.insert(at, insertions[other % len(insertions)])
        elif kind == "overwrite":
            pieces[at : at + length] = [insertions[other % len(insertions)][:length]]
    return b"".join(pieces)


def family(instruction):
    return b"K" if instruction[:1] in b"KMJ\x8a" else instruction[:1]


def instructions(stream):
    """Those of the pickle at the stream's position, without the frames, whose lengths an edit would spoil."""
    found = [(code.name, position) for code, _, position in pickletools.genops(stream)]
    ends = [position for _, position in found[1:]] + [stream.tell()]
    return [stream.getvalue()[start:end] for (name, start), end in zip(found, ends) if name != "FRAME"]


GLOBALS = [f"{__name__} unlisted", "builtins compile", "builtins range", "builtins list", "torch ones", "torch Tensor"]
GLOBALS += ["torch.storage UntypedStorage", "torch Size", "builtins set", "builtins bytearray", "builtins bytes"]
INSTRUCTIONS = [pickle.dumps(number, 2)[2:-1] for number in NUMBERS]
INSTRUCTIONS += [b"c" + name.replace(" ", "\n").encode() + b"\n" for name in GLOBALS]
INSTRUCTIONS += [code.code.encode("latin1") for code in pickletools.opcodes if code.arg is None]
INSTRUCTIONS += [b"h%c" % slot for slot in range(0, 40, 3)] + [b")R", b"\x85R", b"22s", b"\x85" * 20]
FIELDS = [(number % 2**64).to_bytes(8, "little") for number in NUMBERS]


def damaged(is_zip, data, level, edits):
    """At the level "file" the checksums give most damage away. At the others they are made to fit it."""
    if level == "file":
        return edited([data[at : at + 1] for at in range(len(data))], edits, FIELDS)
    if not is_zip:
        stream = io.BytesIO(data)
        pickles = [instruction for _ in range(5) for instruction in instructions(stream)]
        return edited(pickles, edits, INSTRUCTIONS) + stream.read()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        names = source.namelist()
        for name in names:
            record = source.read(name)
            if level == "instructions" and name.endswith(".pkl"):
                record = edited(instructions(io.BytesIO(record)), edits, INSTRUCTIONS)
            elif level == "record" and (name.endswith(".pkl") or edits[0][1] % len(names) == names.index(name)):
                record = damaged(False, record, "file", edits)
            archive.writestr(name, record, zipfile.ZIP_DEFLATED if edits[0][3] == 8 else zipfile.ZIP_STORED)
    return file.getvalue()


def read_tensors(value, seen):
    """Touches both ends of each tensor, which would show one that reaches outside its storage."""
    if id(value) in seen or len(seen) > 200:
        return
    seen.add(id(value))
    if isinstance(value, bt.Tensor) and bt.numel(value) and not value.is_meta:
        last = bt.Tensor.storage_offset(value) + sum((n - 1) * s for n, s in zip(value.shape, bt.Tensor.stride(value)))
        assert (last + 1) * value.itemsize <= value._storage.nbytes
    elif isinstance(value, dict | list | tuple):
        for item in dict.values(value) if isinstance(value, dict) else value:
            read_tensors(item, seen)


def check_load(data, path):
    """With a path, the file is mapped."""
    if path:
        path.write_bytes(data)
    forbidden.clear()
    tracemalloc.reset_peak()
    before, result = tracemalloc.get_traced_memory()[0], None
    faulthandler.dump_traceback_later(60, exit=True)
    try:
        result = bt.load(path or io.BytesIO(data), mmap=bool(path))
        outcomes["loaded"] += 1
    except (MemoryError, bt.OutOfMemoryError, SystemError):
        raise
    except Exception as error:
        outcomes[type(error).__name__] += 1
    finally:
        faulthandler.cancel_dump_traceback_later()
    assert not forbidden, forbidden
    assert tracemalloc.get_traced_memory()[1] - before < MOST_BYTES and memory_stats()["peak"] < MOST_BYTES
    read_tensors(result, set())


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.robustness.checkpoints", description=__doc__)
    parser.add_argument("--seconds", type=float, default=0, help="go on for this long; by default one round")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    files, loading = list(originals()), []
    kinds = st.sampled_from(["alike", "alike", "copy", "delete", "flip", "insert", "overwrite"])
    # Hypothesis favours small integers, and damage should fall anywhere.
    places = st.integers(0, 1 << 16).map(lambda number: number * 40503 % 65537)
    edits = st.lists(st.tuples(kinds, places, places, st.integers(1, 8)), min_size=1, max_size=4)
    warnings.simplefilter("ignore")
    sys.addaudithook(
        lambda event, args: loading and event.startswith(SIDE_EFFECTS) and forbidden.append((event, args[0]))
    )
    cap_memory(1 << 30)

    @hypothesis.settings(
        database=None, deadline=None, phases=["generate"], suppress_health_check=hypothesis.HealthCheck
    )
    @hypothesis.given(st.sampled_from(["file", "record", "instructions", "instructions"]), edits, st.booleans())
    def load_damaged(level, edits, mapped):
        for is_zip, data in files:
            data = damaged(is_zip, data, level, edits)
            tracemalloc.start()
            loading.append(True)
            try:
                check_load(data, Path(folder, "file.pt") if mapped and is_zip else None)
            finally:
                loading.clear()
                tracemalloc.stop()

    with tempfile.TemporaryDirectory() as folder:
        for _, data in files:  # whatever loading imports is imported now
            bt.load(io.BytesIO(data))
        for encoding in ("cp437", "raw_unicode_escape"):  # of zip names, and of text in protocol 0
            "".encode(encoding)
        seed, deadline = options.seed, time.monotonic() + options.seconds
        while seed == options.seed or time.monotonic() < deadline:
            hypothesis.seed(seed)(load_damaged)()
            seed += 1
    print(f"{outcomes.total()} damaged files: {dict(outcomes.most_common())}")


if __name__ == "__main__":
    main()
