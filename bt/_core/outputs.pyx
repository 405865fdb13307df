"""Operators that are particular about `out=`, as they are in PyTorch."""
cimport cython

from bt._core.copying cimport check_distinct_cells
from bt._core.kernels.elements cimport idx
from bt._core.operators cimport Call, Operator
from bt._core.tensor cimport TensorBase, checked, data_of, is_meta

from bt._core.operators import enable_vectorcall


cdef list tensors_among(object values):
    found = []
    for value in values:
        if isinstance(value, TensorBase):
            found.append(value)
        elif isinstance(value, (tuple, list)):
            found += [item for item in value if isinstance(item, TensorBase)]
    return found


cdef bint reaches(TensorBase out, idx count, TensorBase source) except -1:
    """Whether `count` elements written to `out` land on the source. Tensors with gaps may merely interleave."""
    if out is source:
        return True
    if not (count and source.count and out.row_major and source.row_major) or is_meta(out):
        return False
    return (data_of(out) < data_of(source) + source.count * source.dtype.itemsize
            and data_of(source) < data_of(out) + count * out.dtype.itemsize)


@cython.final
cdef class SeparateOut(Operator):
    """An operator whose `out=` may not share memory with an argument, nor have another dtype unless it `converts`."""

    cdef readonly Operator operator
    cdef bint converts

    def __cinit__(self, Operator operator not None, converts=False):
        self.operator, self.converts = operator, converts

    def __init__(self, Operator operator, converts=False):
        super().__init__(operator.function)

    cdef object run(self, Call call, TensorBase target):
        return self.operator.run(call, target)

    cdef object run_into(self, Call call, object out):
        count = call.positional + (0 if call.keywords == NULL else len(<tuple>call.keywords))
        inputs, outs = tensors_among([<object>call.values[i] for i in range(count)]), tensors_among([out])
        for position, target in enumerate(outs):
            check_distinct_cells(checked(target))
            holds_indices = position > 0 and target.dtype.name == "int64"
            if inputs and not (self.converts or holds_indices or target.dtype is inputs[0].dtype):
                raise RuntimeError(f"{self.__name__}(): out must have dtype {inputs[0].dtype}, not {target.dtype}")
            for source in inputs:
                if checked(source).memory is not checked(target).memory:
                    continue
                result = tensors_among([self.operator.run(call, None)])[0]  # only it tells how far `out` will grow
                if reaches(target, result.numel(), source):
                    raise RuntimeError(f"{self.__name__}(): out shares memory with an input; clone() one of them")
        return self.operator.run_into(call, out)


enable_vectorcall(SeparateOut)


def separate_out(body, converts=False):
    """Decorates an operator, or a plain function of operators, with the checks of `SeparateOut`."""
    return SeparateOut(body if isinstance(body, Operator) else Operator(body), converts)
