"""Sparse tensors are not implemented."""

from bt._absent import absent_class, absent_function
from bt._unimplemented import SPARSE

mm, addmm, sum, softmax, log_softmax = (
    absent_function(f"sparse.{name}", SPARSE) for name in ("mm", "addmm", "sum", "softmax", "log_softmax")
)
FloatTensor, DoubleTensor, LongTensor = (
    absent_class(f"sparse.{kind}Tensor", SPARSE) for kind in ("Float", "Double", "Long")
)
