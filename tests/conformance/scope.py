"""What the conformance run leaves out, and the dtypes that it covers."""

from fnmatch import fnmatchcase

# fmt: off
DTYPES = (
    "float32", "float64", "int64", "bool", "complex64", "complex128",
    "bfloat16", "float16", "uint8", "int8", "int16", "int32",
)
# fmt: on

OUT_OF_SCOPE = {
    "Sparse tensors": ("sparse.*", "to_sparse", "optim.SparseAdam"),
    "The masked prototype": ("masked.*",),
    "GPU only": ("jiterator_*", "*.without_cudnn", "*.triton_optimized"),
    "complex32": ("chalf",),
    "Private entries": ("_[!_]*", "torch.*", "native_*", "unsafe_*", "*_backward", "slice"),
}


def is_in_scope(name):
    return not any(fnmatchcase(name, pattern) for patterns in OUT_OF_SCOPE.values() for pattern in patterns)
