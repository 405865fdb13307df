"""Compiled paths for the plainest calls of the operators that programs call most, where the call is all the cost.

Each returns DECLINED for anything else, and the operator's Python definition takes over.
"""
cimport cython
from cpython.object cimport PyObject
from libc.string cimport memset

from bt._core.copying cimport copy_as, copy_into, dense, fill
from bt._core.dtypes cimport FLOATING, DType, default_of, dtype_of
from bt._core.kernels.elements cimport FLOAT8_E8M0FNU, FLOAT32, FLOAT64, INT32, INT64, idx
from bt._core.layout cimport Layout, as_index, check_rank, read_ints
from bt._core.operators cimport Call, Operator, records
from bt._core.subscripts cimport basic_index, is_basic, parse
from bt._core.tensor cimport TensorBase, data_of, is_meta, new_dense, new_like, version_of, view_of, writes_to
from bt._core.views cimport infer_size, view_strides

from bt._core.interop import from_data
from bt._core.masks import pack
from bt._core.operators import enable_vectorcall
from bt._core.patterns import fill_progression
from bt._core.replay import read_at
from bt._core.slots import take

ctypedef object (*Path)(Call call, object setting)

cdef object DECLINED = object()
cdef tuple COUNTABLE = (dtype_of(INT64), dtype_of(FLOAT32), dtype_of(FLOAT64), dtype_of(INT32))
cdef Py_ssize_t other_defaults = 0


def count_other_default_devices(Py_ssize_t change):
    """While any thread has a default device but the CPU, factories that are given none ask for their thread's."""
    global other_defaults
    other_defaults += change


cdef inline TensorBase first_tensor(Call call):
    return <TensorBase>call.values[0] if call.positional and isinstance(<object>call.values[0], TensorBase) else None


cdef inline bint names_cpu(object device) except -1:
    name = device if type(device) is str else getattr(device, "type", None)
    return type(name) is str and name == "cpu"


cdef object wanted_dtype(Call call, bint on_cpu):
    """A factory's `dtype`, or None. Declines unless the only other keyword is a `device` that means the CPU."""
    dtype = None
    for i in range(0 if call.keywords == NULL else len(<tuple>call.keywords)):
        name, value = (<tuple>call.keywords)[i], <object>call.values[call.positional + i]
        if name == "dtype" and (value is None or type(value) is DType):
            dtype = value
        elif name == "device" and (value is None or names_cpu(value)):
            on_cpu |= value is not None
        else:
            return DECLINED
    return dtype if on_cpu else DECLINED


cdef TensorBase filled(TensorBase fresh, object value):
    if value is None:
        return fresh
    if fresh.count <= 4096 and fresh.dtype.code != FLOAT8_E8M0FNU and not value:
        memset(data_of(fresh), 0, fresh.count * fresh.dtype.itemsize)
        return fresh
    return fill(fresh, value)


cdef int read_sizes(PyObject** sizes, idx count, Layout* layout) except -1:
    if count == 1:
        layout.rank = read_ints(<object>sizes[0], layout.sizes)
        return 0
    check_rank(count)
    layout.rank = count
    for i in range(count):
        layout.sizes[i] = as_index(<object>sizes[i])
    return 0


cdef object from_sizes(PyObject** sizes, idx count, object dtype, object value):
    cdef Layout layout
    read_sizes(sizes, count, &layout)
    return filled(new_dense(&layout, NULL, <DType>dtype, False), value)


cdef object sized(Call call, object value):
    dtype = wanted_dtype(call, other_defaults == 0)
    if dtype is DECLINED or call.positional == 0:
        return DECLINED
    return from_sizes(call.values, call.positional, default_of(FLOATING) if dtype is None else dtype, value)


cdef object new(Call call, object value):
    model = first_tensor(call)
    dtype = DECLINED if model is None or call.positional < 2 else wanted_dtype(call, not is_meta(model))
    if dtype is DECLINED:
        return DECLINED
    return from_sizes(call.values + 1, call.positional - 1, model.dtype if dtype is None else dtype, value)


cdef object like(Call call, object value):
    model = first_tensor(call)
    dtype = DECLINED if model is None or call.positional != 1 or is_meta(model) else wanted_dtype(call, True)
    if dtype is DECLINED:
        return DECLINED
    return filled(new_like(model, model.dtype if dtype is None else <DType>dtype), value)


cdef object data(Call call, object _setting):
    dtype = wanted_dtype(call, other_defaults == 0)
    if dtype is DECLINED or call.positional != 1 or first_tensor(call) is not None:
        return DECLINED
    return from_data(<object>call.values[0], dtype)


cdef object counting(Call call, object _setting):
    cdef Layout layout
    cdef object start, end, step
    dtype = wanted_dtype(call, other_defaults == 0)
    if dtype is DECLINED or not 1 <= call.positional <= 3:
        return DECLINED
    start = <object>call.values[0] if call.positional > 1 else 0
    end = <object>call.values[1 if call.positional > 1 else 0]
    step, element = <object>call.values[2] if call.positional == 3 else 1, dtype_of(INT64) if dtype is None else dtype
    if type(start) is not int or type(end) is not int or type(step) is not int:
        return DECLINED
    if end < start or step <= 0 or element not in COUNTABLE:
        return DECLINED
    layout.rank, layout.sizes[0] = 1, as_index((end - start + step - 1) // step)
    return fill_progression(new_dense(&layout, NULL, <DType>element, False), start, step)


cdef object converted(Call call, TensorBase tensor, DType dtype):
    if dtype is tensor.dtype:
        return tensor
    return DECLINED if records(call) else copy_as(tensor, dtype)


cdef object cast(Call call, object dtype):
    tensor = first_tensor(call)
    if tensor is None or call.positional != 1 or call.keywords != NULL:
        return DECLINED
    return converted(call, tensor, <DType?>dtype)


cdef object to(Call call, object _setting):
    tensor = first_tensor(call)
    dtype = DECLINED if tensor is None or is_meta(tensor) else wanted_dtype(call, True)
    if dtype is DECLINED:
        return DECLINED
    for i in range(1, call.positional):
        value = <object>call.values[i]
        if type(value) is DType and dtype is None:
            dtype = value
        elif isinstance(value, TensorBase) and not is_meta(<TensorBase>value) and dtype is None:
            dtype = (<TensorBase>value).dtype
        elif not names_cpu(value):
            return DECLINED
    return tensor if dtype is None else converted(call, tensor, <DType>dtype)


cdef object contiguous(Call call, object _setting):
    tensor = first_tensor(call)
    if tensor is None or call.positional != 1 or call.keywords != NULL:
        return DECLINED
    return tensor if tensor.row_major else DECLINED if records(call) else dense(tensor, tensor.dtype)


cdef object clone(Call call, object _setting):
    tensor = first_tensor(call)
    if tensor is None or call.positional != 1 or call.keywords != NULL or records(call):
        return DECLINED
    return copy_as(tensor, tensor.dtype)


cdef object reshaped(Call call, object _setting):
    cdef Layout layout
    tensor = first_tensor(call)
    if tensor is None or call.positional < 2 or call.keywords != NULL or records(call):
        return DECLINED
    if type(<object>call.values[1]) is DType:
        return DECLINED
    read_sizes(call.values + 1, call.positional - 1, &layout)
    infer_size(tensor, &layout)
    return view_of(tensor, &layout, tensor.offset) if view_strides(tensor, &layout) else DECLINED


cdef object read(Call call, object views):
    tensor = first_tensor(call)
    if tensor is None or call.positional != 2 or call.keywords != NULL:
        return DECLINED
    key = <object>call.values[1]
    if records(call):
        return (<Operator?>views["select"]).run(call, None) if type(key) is int else DECLINED
    if is_basic(key):
        return basic_index(tensor, key)
    if isinstance(key, TensorBase) and (<TensorBase>key).dtype.code == INT64 and (<TensorBase>key).rank == 1:
        if tensor.row_major and tensor.rank:
            return read_at(tensor, 0, key, True)
    kind, view, rest = parse(tensor, key)
    return take(view, rest) if kind == "indices" else pack(view, rest) if kind == "mask" else basic_index(view, rest)


cdef object write(Call call, object _setting):
    tensor = first_tensor(call)
    if tensor is None or call.positional != 3 or call.keywords != NULL or records(call):
        return DECLINED
    key, value = <object>call.values[1], <object>call.values[2]
    if not is_basic(key):
        return DECLINED
    window = basic_index(tensor, key)
    if type(value) is float or type(value) is int or type(value) is bool:
        fill(window, value)
    elif isinstance(value, TensorBase) and (<TensorBase>value).rank <= window.rank:
        copy_into(window, value)
    else:
        return DECLINED
    version_of(window).writes = writes_to(window) + 1


cdef Path path_named(str name) except NULL:
    cdef Path[12] paths = [sized, new, like, data, counting, cast, to, contiguous, clone, reshaped, read, write]
    return paths[<int>"sized new like data counting cast to contiguous clone reshaped read write".split().index(name)]


@cython.final
cdef class Shortcut(Operator):
    """An operator that tries a compiled path first. The setting is that path's fill value, dtype or operators."""

    cdef Path path
    cdef object setting
    cdef readonly Operator operator

    def __cinit__(self, Operator operator not None, str path not None, setting=None):
        self.operator, self.path, self.setting = operator, path_named(path), setting

    def __init__(self, Operator operator, path, setting=None):
        super().__init__(operator.function)

    cdef object run(self, Call call, TensorBase target):
        result = self.path(call, self.setting) if target is None else DECLINED
        return self.operator.run(call, target) if result is DECLINED else result


enable_vectorcall(Shortcut)


def shortcut(path, setting=None):
    """Decorates an operator, or a plain function of operators, with the compiled path of this name."""
    return lambda body: Shortcut(body if isinstance(body, Operator) else Operator(body), path, setting)
