"""Sharded training is not implemented. Libraries import these names wherever `is_available()`; using one says so."""

import sys
from dataclasses import dataclass
from types import ModuleType

from bt._absent import absent_class, absent_function

REASON = "of the ways to train in parallel, it has DistributedDataParallel only"
# By module under `distributed`, parents first. A name that is listed twice is one object.
NAMES = {
    "": "all_to_all_single get_process_group_ranks",
    "_composable": "",
    "_composable.fsdp": "fully_shard",
    "_functional_collectives": "all_to_all_single_autograd wait_tensor",
    "algorithms": "",
    "algorithms.join": "Join",
    "device_mesh": "DeviceMesh init_device_mesh",
    "fsdp": "CPUOffloadPolicy FSDPModule FullyShardedDataParallel MixedPrecisionPolicy fully_shard",
    "fsdp.fully_sharded_data_parallel": "FullyShardedDataParallel",
    "tensor": "DTensor Partial Replicate Shard distribute_tensor",
    "tensor._utils": "compute_local_shape_and_global_offset",
    "tensor.placement_types": "Partial Replicate Shard _StridedShard",
}


# Placements only describe a plan, and libraries build theirs as they are imported.
@dataclass(frozen=True)
class Replicate:
    """Every rank holds the whole tensor."""


@dataclass(frozen=True)
class Shard:
    """Each rank holds a slice along an axis."""

    dim: int


@dataclass(frozen=True)
class Partial:
    """The tensor is a reduction over what the ranks hold."""

    reduce_op: str = "sum"


def declare_absent_modules() -> None:
    made: dict[str, object] = {placement.__name__: placement for placement in (Partial, Replicate, Shard)}
    for path, names in NAMES.items():
        full_name = f"bt.distributed.{path}".rstrip(".")
        if path:
            parent, _, child = full_name.rpartition(".")
            sys.modules[full_name] = module = ModuleType(full_name, __doc__)
            module.__path__ = []
            setattr(sys.modules[parent], child, module)
        for name in names.split():
            absent = absent_function if name.islower() else absent_class
            label = f"{full_name.removeprefix('bt.')}.{name}"
            setattr(sys.modules[full_name], name, made.setdefault(name, absent(label, REASON)))
