"""Data-parallel training on MPI. It needs the `mpi` extra; docs/distributed.md shows how to start the ranks."""

from bt.distributed._sharding import declare_absent_modules as _declare_absent_modules
from bt.distributed.collectives import (
    ReduceOp,
    all_gather,
    all_gather_into_tensor,
    all_gather_object,
    all_reduce,
    barrier,
    broadcast,
    broadcast_object_list,
    gather,
    gather_object,
    recv,
    reduce,
    scatter,
    send,
)
from bt.distributed.groups import (
    Backend,
    GroupMember,
    ProcessGroup,
    Work,
    destroy_process_group,
    get_backend,
    get_rank,
    get_world_size,
    group,
    init_process_group,
    is_available,
    is_gloo_available,
    is_initialized,
    is_mpi_available,
    is_nccl_available,
    is_torchelastic_launched,
    new_group,
)

_declare_absent_modules()
