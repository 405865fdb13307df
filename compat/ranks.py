"""Starts a program's ranks with MPI, and gives each the environment that `torchrun` would."""

import os
import shlex
import shutil
import sys
import sysconfig
from typing import NoReturn

import bt

# What MPICH and Open MPI call each of torchrun's variables.
_SOURCES = {
    "RANK": ("PMI_RANK", "OMPI_COMM_WORLD_RANK"),
    "WORLD_SIZE": ("PMI_SIZE", "OMPI_COMM_WORLD_SIZE"),
    "LOCAL_RANK": ("MPI_LOCALRANKID", "OMPI_COMM_WORLD_LOCAL_RANK"),
    "LOCAL_WORLD_SIZE": ("MPI_LOCALNRANKS", "OMPI_COMM_WORLD_LOCAL_SIZE"),
}


def launch(count: int, run_arguments: list[str]) -> NoReturn:
    """Replaces this process with `count` local ranks of `bt run`."""
    folders = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)])
    mpiexec = shutil.which("mpiexec", path=folders)
    if mpiexec is None or not bt.distributed.is_available():
        raise SystemExit("bt run --nproc needs MPI: pip install 'bendtorch[mpi]'")
    os.environ.setdefault("OMP_NUM_THREADS", str(max(1, bt.get_num_threads() // count)))
    # The arguments travel in the environment, as mpiexec would take a lone ":" among them for its own.
    os.environ["BT_RUN_ARGUMENTS"] = shlex.join(run_arguments)
    start = (
        "import os, shlex, bt.compat.command as c; c.main(['run', *shlex.split(os.environ.pop('BT_RUN_ARGUMENTS'))])"
    )
    os.execv(mpiexec, [mpiexec, "-n", str(count), sys.executable, "-c", start])


def adopt_rank() -> None:
    """Under MPI, sets torchrun's variables and takes this rank's share of the cores."""
    for name, sources in _SOURCES.items():
        for source in os.environ.keys() & sources:
            os.environ[name] = os.environ[source]
    sharing = any(source in os.environ for source in _SOURCES["LOCAL_WORLD_SIZE"])
    if sharing and "OMP_NUM_THREADS" not in os.environ:
        # A launcher that binds ranks to cores has divided them already.
        share = (os.cpu_count() or 1) // int(os.environ["LOCAL_WORLD_SIZE"])
        bt.set_num_threads(max(1, min(bt.get_num_threads(), share)))
