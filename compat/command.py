"""The `bt` command."""

import argparse
import importlib
import importlib.metadata
import os
import platform
import runpy
import sys
from collections.abc import Sequence
from types import TracebackType

from .alias import install
from .ranks import adopt_rank, launch

_RUN_USAGE = "bt run [--nproc N] (script.py | -m module) [arguments ...]"
_CHECK_USAGE = "bt check (script.py | -m module) [arguments ...]"


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("bt", description="Run PyTorch programs on bt.")
    commands = parser.add_subparsers(dest="command", required=True)
    run = commands.add_parser("run", usage=_RUN_USAGE, help="run a program with `import torch` giving bt")
    run.add_argument("--nproc", type=int, metavar="N", help="start N ranks on this machine, with MPI")
    check = commands.add_parser("check", usage=_CHECK_USAGE, help="run a program, repeating each operation on PyTorch")
    for command in (run, check):
        command.add_argument("-m", dest="is_module", action="store_true", help="the target is a module")
        command.add_argument("target", help="what to run; all that follows goes to it")
    commands.add_parser("info", help="print the version, instruction set and thread count")
    return parser


def _split(argv: list[str]) -> tuple[list[str], list[str]]:
    """bt's own arguments, and those after the target, which argparse must not see: it would drop a `--`."""
    if argv[:1] in (["run"], ["check"]):
        for index, word in enumerate(argv[1:], 2):
            if not word.startswith("-") and argv[index - 2] != "--nproc":
                return argv[:index], argv[index:]
    return argv, []


def _hide_own_frames(kind: type[BaseException], error: BaseException, frames: TracebackType | None) -> None:
    """Start the traceback in the user's program, as `python` would."""
    first = frames
    while frames is not None:
        if frames.tb_frame.f_globals.get("__name__") in (__name__, "runpy"):
            first = frames.tb_next
        frames = frames.tb_next
    sys.__excepthook__(kind, error.with_traceback(first), first)


def _run(target: str, is_module: bool, arguments: list[str]) -> None:
    if not is_module and not os.path.exists(target):
        print(f"bt run: cannot open {target!r}: no such file", file=sys.stderr)
        raise SystemExit(2)
    install()
    adopt_rank()
    sys.argv = [target, *arguments]
    sys.excepthook = _hide_own_frames
    if not sys.flags.safe_path:
        sys.path[0] = os.getcwd() if is_module else os.path.dirname(os.path.realpath(target))
    try:
        if is_module:
            runpy.run_module(target, run_name="__main__", alter_sys=True)
        else:
            runpy.run_path(target, run_name="__main__")
    except SystemExit as stop:
        if stop.code:
            sys.last_value = stop  # as for an uncaught error, so that a failed rank ends its job
        raise


def _check(target: str, is_module: bool, arguments: list[str]) -> None:
    try:
        program = importlib.import_module(".checker.program", __package__)
        program.pytorch()
    except ModuleNotFoundError as error:
        raise SystemExit(f"bt check: {error}") from None
    checker = program.check(progress=True)
    try:
        with checker:
            _run(target, is_module, arguments)
    except program.Mismatch as mismatch:
        raise SystemExit(f"bt check: {mismatch}") from None
    finally:
        print(f"bt check: {checker.summary()}", file=sys.stderr)


def _print_info() -> None:
    bt = importlib.import_module("bt")
    facts = {
        "bendtorch": importlib.metadata.version("bendtorch"),
        "PyTorch API": bt.__version__,
        "instruction set": bt.backends.cpu.get_cpu_capability(),
        "threads": bt.get_num_threads(),
        "Python": platform.python_version(),
        "NumPy": importlib.metadata.version("numpy"),
        "platform": platform.platform(),
    }
    for name, fact in facts.items():
        print(f"{name:16} {fact}")


def main(argv: Sequence[str] | None = None) -> None:
    """Run the command on `argv`, which defaults to the process's arguments."""
    own, passed_on = _split(list(sys.argv[1:] if argv is None else argv))
    options = _parser().parse_args(own)
    if options.command == "run" and options.nproc is not None:
        if options.nproc < 1:
            raise SystemExit("bt run: --nproc must be at least 1")
        launch(options.nproc, [*["-m"] * options.is_module, options.target, *passed_on])
    elif options.command == "run":
        _run(options.target, options.is_module, passed_on)
    elif options.command == "check":
        _check(options.target, options.is_module, passed_on)
    else:
        _print_info()
