"""The front of every pointwise operator: promotion, broadcasting, the result's layout and the choice of loop."""
cimport cython
cimport numpy as cnp
from cpython.object cimport PyObject
from libc.string cimport memchr

from bt._core.copying cimport (
    apart_from, broadcast_strides, check_distinct_cells, copy_as, dense, overlaps, set_operand, write_copy,
)
from bt._core.dtypes cimport (
    BOOLEAN, COMPLEX, FLOATING, INTEGER, DType, Kind, default_of, dtype_of, promote_types, promote_weak,
)
from bt._core.interop cimport from_array
from bt._core.kernels.axes cimport axis_of
from bt._core.kernels.elements cimport BOOL, DTYPES, FLOAT64, INT64, MAX_RANK, UINT8, idx, widened
from bt._core.kernels.pointwise cimport MAX_OPERANDS, Loop, Operand, run_flat, run_loop
from bt._core.layout cimport Layout, broadcast_into, order_axes, tuple_of
from bt._core.operators cimport Call, Operator, Primitive, records
from bt._core.rules cimport MAX_PARAMETERS
from bt._core.scalars cimport Cell, Scalar, check_convertible, fits, read_scalar, store_scalar
from bt._core.tensor cimport (
    TensorBase, check_writable, checked, data_of, has_sizes, is_meta, new_dense, read_layout, version_of, writes_to,
)

import numpy

from bt._core.interop import NUMPY_DTYPES
from bt._core.kernels.formulas import FORMULAS
from bt._core.operators import enable_vectorcall

cdef enum:
    TRANSPOSES_FIRST = 1 << 15  # elements from which a crosswise input is worth a tiled copy

cdef dict CODES = {theirs.char: ours.code for ours, theirs in NUMPY_DTYPES.items()}
cdef object array_class = numpy.ndarray


cdef inline DType joined(DType so_far, DType dtype):
    return dtype if so_far is None or so_far is dtype else promote_types(so_far, dtype)


cdef DType common_dtype(PyObject** tensors, const Scalar* scalars, int first, int stop):
    """Tensors with axes outrank 0-d tensors, which outrank Python numbers."""
    cdef DType shaped = None, zero_dim = None
    cdef int kind = -1
    for i in range(first, stop):
        if tensors[i] == NULL:
            kind = max(kind, <int>scalars[i].kind)
        elif (<TensorBase>tensors[i]).rank:
            shaped = joined(shaped, (<TensorBase>tensors[i]).dtype)
        else:
            zero_dim = joined(zero_dim, (<TensorBase>tensors[i]).dtype)
    if kind >= 0:
        zero_dim = promote_weak(zero_dim, default_of(<Kind>kind))
    return shaped if zero_dim is None else promote_weak(shaped, zero_dim)


cdef list read_operands(PyObject** values, int count, PyObject** tensors, Scalar* scalars):
    """Sorts arguments into tensors and numbers (a NULL tensor). Returns what keeps new tensors alive, or None."""
    cdef list alive = None
    for i in range(count):
        value = <object>values[i]
        tensors[i] = values[i] if isinstance(value, TensorBase) else NULL
        if tensors[i] == NULL and not read_scalar(value, &scalars[i]):
            if not isinstance(value, array_class):
                raise TypeError(f"expected a Tensor or a number, not {type(value).__name__}")
            alive = [from_array(value), alive]
            tensors[i] = <PyObject*>alive[0]
    return alive


def result_type(*operands):
    """The dtype that an arithmetic operation on these tensors and numbers gives."""
    cdef PyObject* values[MAX_PARAMETERS]
    cdef PyObject* tensors[MAX_PARAMETERS]
    cdef Scalar[MAX_PARAMETERS] scalars
    if not 0 < len(operands) <= MAX_PARAMETERS:
        raise TypeError(f"result_type() takes from 1 to {<int>MAX_PARAMETERS} operands")
    for i in range(len(operands)):
        values[i] = <PyObject*>operands[i]
    _alive = read_operands(values, len(operands), tensors, scalars)
    return common_dtype(tensors, scalars, 0, len(operands))


def all_true(mask):
    """Whether no element is zero."""
    cdef TensorBase tensor = dense(checked(mask), dtype_of(BOOL))
    return tensor.count == 0 or memchr(data_of(tensor), 0, tensor.count) == NULL


cdef inline bint wraps_to_byte(const Scalar* scalar, DType dtype) noexcept:
    return dtype.code == UINT8 and scalar.code == INT64 and -255 <= scalar.value.integer < 0


cdef inline bint lies_flat(TensorBase tensor, int code) noexcept:
    return (tensor.dtype.code == code and tensor.row_major and not is_meta(tensor)
            and <size_t>tensor.memory.data & (min(tensor.dtype.itemsize, 8) - 1) == 0)


cdef int common_rank(PyObject** tensors, int count) noexcept:
    cdef int rank = 0
    for i in range(count):
        if tensors[i] != NULL:
            rank = max(rank, (<TensorBase>tensors[i]).rank)
    return rank


cdef bint lies_crosswise(const Layout* layout, const idx* strides, const int* order) noexcept:
    """Whether an operand is contiguous along a long axis, but far from it along the innermost one."""
    cdef int inner = order[layout.rank - 1]
    if strides[inner] < 64 or layout.sizes[inner] < 32:
        return False
    for i in range(layout.rank):
        if strides[i] == 1 and layout.sizes[i] >= 16:
            return True
    return False


@cython.final
cdef class Pointwise(Primitive):
    """An operator that maps a loop over its broadcast arguments, each a tensor or a number.

    `function` gives the name, parameters and docstring. The loop for a dtype is the compiled `formula` (by default
    the one of the same name), or else the inner loop of `ufunc`, or else the same for a wider type. Failing that, with
    `body`, the function computes the result from tensors of one dtype. A `fused` operator has no rules: its body
    also runs in place of the loop whenever a graph is being recorded.

    `kinds` has a letter for each kind of dtype accepted (bool, integer, float, complex), and `floating` computes
    integers in the default float. The first `masks` arguments are bool, and the last `settings` take the others'
    dtype: neither counts in promotion. A `comparison` sees integers by value, and floats rounded to the dtype.

    With `bounded`, numbers must lie in the dtype's range. One that `divides` refuses an integer zero as its second
    argument. A `contiguous` result is row-major whatever the arguments' order. One that `commutes` may have its
    two arguments swapped.

    Unless it `takes_numbers`, some argument must be a tensor. So must each that a public operator annotates `Tensor`.
    """

    cdef str formula, kinds
    cdef object ufunc, refusal
    cdef bint floating, comparison, body, fused, bounded, divides, contiguous, commutes, takes_numbers
    cdef int tensors_needed  # a bit for each parameter
    cdef int masks, settings
    cdef Loop[DTYPES] loops
    cdef int[DTYPES] results

    def __init__(self, function, rules=None, *, formula=None, ufunc=None, str kinds not None="bifc", floating=False,
                 comparison=False, int masks=0, int settings=0, refusal=NotImplementedError, body=False,
                 fused=False, bounded=False, divides=False, contiguous=False, commutes=False,
                 takes_numbers=False, **options):
        super().__init__(function, rules, **options)
        if min(masks, settings) < 0 or not masks + settings < len(self.parameters) < MAX_OPERANDS:
            raise TypeError(f"a pointwise operator has from 1 to {MAX_OPERANDS - 1} operands")
        self.formula, self.ufunc, self.kinds, self.refusal = formula, ufunc, kinds, refusal
        if formula is None:
            self.formula = function.__name__.lstrip("_")
        self.floating, self.comparison, self.masks, self.settings = floating, comparison, masks, settings
        self.body, self.fused = body or fused, fused
        self.bounded, self.divides, self.contiguous = bounded, divides, contiguous
        self.commutes, self.takes_numbers = commutes, takes_numbers
        for position, name in enumerate(self.parameters):
            if not fused and function.__annotations__.get(name) == "Tensor" and not function.__name__.startswith("_"):
                self.tensors_needed |= 1 << <int>position

    cdef bint find_formula(self, int code, Loop* loop) except -1:
        formula = FORMULAS.get((self.formula, code))
        if formula is None or len(formula.codes) != len(self.parameters) + 1:
            return False
        loop.function, loop.borrowed, loop.nanoseconds = <void*><size_t>formula.address, False, formula.nanoseconds
        for i in range(len(formula.codes)):
            loop.codes[i] = formula.codes[i]
        formula = FORMULAS.get((f"{self.formula}_by_rows", code))
        loop.by_rows, loop.commutes = NULL if formula is None else <void*><size_t>formula.address, self.commutes
        return True

    cdef bint borrow_loop(self, int code, Loop* loop) except -1:
        cdef int inputs = len(self.parameters), i
        theirs = NUMPY_DTYPES.get(dtype_of(code))
        if self.ufunc is None or theirs is None or theirs.char == "e":  # float16 is faster through float32
            return False
        if self.ufunc is numpy.power and theirs.kind != "f" and theirs.kind != "c":  # these loops raise Python errors
            return False
        cdef cnp.ufunc ufunc = self.ufunc
        for position, signature in enumerate(self.ufunc.types):
            if signature[:len(signature) - 1] == theirs.char * inputs + "->" and signature[inputs + 2] in CODES:
                i = position
                loop.function, loop.borrowed, loop.nanoseconds = <void*>ufunc.functions[i], True, 3
                loop.data = NULL if ufunc.data == NULL else ufunc.data[i]
                loop.codes[0] = CODES[signature[inputs + 2]]
                for i in range(inputs):
                    loop.codes[1 + i] = code
                return loop.function != NULL
        return False

    cdef int prepare(self, DType dtype) except -1:
        """Finds and remembers the loop for a dtype."""
        cdef Loop* loop = &self.loops[dtype.code]
        cdef int code
        candidates = [dtype.code, widened(dtype.code), INT64 if dtype.kind < FLOATING else FLOAT64]
        storage_only = dtype.kind == FLOATING and dtype.itemsize == 1 and not (self.masks or self.comparison)
        if self.kinds is not None and "bifc"[dtype.kind] in self.kinds and not storage_only:
            check_convertible(dtype.code)
            for code in candidates[:1 if dtype.kind == COMPLEX else 3]:
                if self.find_formula(code, loop) or self.borrow_loop(code, loop):
                    self.results[dtype.code] = dtype.code if loop.codes[0] == code else loop.codes[0]
                    loop.operands = len(self.parameters) + 1
                    return 0
            if self.body:
                self.results[dtype.code], loop.function = dtype.code, NULL
                loop.operands = len(self.parameters) + 1
                return 0
        raise self.refusal(f"{self.__name__.lstrip('_')} is not implemented for {dtype}")

    cdef DType working_dtype(self, PyObject** tensors, const Scalar* scalars, int inputs):
        cdef int i
        dtype = common_dtype(tensors, scalars, self.masks, inputs - self.settings)
        if self.floating and dtype.kind < FLOATING:
            return default_of(FLOATING)
        for i in range(self.masks):
            if tensors[i] != NULL and (<TensorBase>tensors[i]).dtype.kind != BOOLEAN:
                raise RuntimeError(f"{self.__name__.lstrip('_')} expected a boolean mask, "
                                   f"but got a tensor with dtype {(<TensorBase>tensors[i]).dtype}")
        if self.comparison and dtype.kind == INTEGER:
            for i in range(inputs):
                if tensors[i] == NULL and not fits(&scalars[i], dtype):
                    return dtype_of(INT64 if scalars[i].code == INT64 else FLOAT64)
                if tensors[i] != NULL and (<TensorBase>tensors[i]).dtype.itemsize > dtype.itemsize:
                    return dtype_of(INT64)
        return dtype

    cdef int check_numbers(self, PyObject** tensors, int inputs) except -1:
        cdef bint acceptable = self.takes_numbers
        for i in range(inputs):
            acceptable |= tensors[i] != NULL and i < inputs - self.settings
            if tensors[i] == NULL and self.tensors_needed >> i & 1:
                raise TypeError(f"{self.__name__}(): argument '{self.parameters[i]}' must be a Tensor, not a number")
        if not acceptable:
            raise TypeError(f"{self.__name__.lstrip('_')}() needs a Tensor, but got only numbers")
        return 0

    cdef int check_operands(self, PyObject** tensors, const Scalar* scalars, DType dtype) except -1:
        cdef Cell divisor
        for i in range(len(self.parameters) if self.bounded else 0):
            if tensors[i] == NULL and not fits(&scalars[i], dtype) and not wraps_to_byte(&scalars[i], dtype):
                raise RuntimeError(f"value cannot be converted to type {dtype.name} without overflow")
        if self.divides and dtype.kind < FLOATING:
            divisor.integer = 0
            if tensors[1] == NULL:
                store_scalar(&scalars[1], &divisor, dtype.code)
            else:
                tensor = <TensorBase>tensors[1]
                divisor.integer = is_meta(tensor) or all_true(tensor)
            if divisor.integer == 0:
                raise RuntimeError("ZeroDivisionError")
        return 0

    cdef object run(self, Call call, TensorBase target):
        if self.fused and records(call):
            return Operator.run(self, call, target)
        return Primitive.run(self, call, target)

    cdef object compute(self, Call call, TensorBase target):
        return self.map(call, target, False)

    cdef object run_into(self, Call call, object out):
        target = checked(out)
        check_writable(target)
        self.map(call, target, True)
        version_of(target).writes = writes_to(target) + 1
        return target

    cdef TensorBase map(self, Call call, TensorBase out, bint resizes):
        cdef PyObject* bound[MAX_PARAMETERS]
        cdef PyObject* tensors[MAX_OPERANDS]
        cdef Scalar[MAX_OPERANDS] scalars
        cdef Cell[MAX_OPERANDS] cells
        cdef Operand[MAX_OPERANDS] operands
        cdef idx[MAX_OPERANDS][MAX_RANK] strides
        cdef const idx* deciding[MAX_OPERANDS]
        cdef int[MAX_RANK] axis_order
        cdef int* order = NULL
        cdef Layout layout
        cdef TensorBase tensor
        cdef int inputs = len(self.parameters), found = 0, i
        cdef bint row_major = True, meta = False
        if self.kinds is None:
            raise TypeError("this operator was never initialised")
        if call.positional != inputs or call.keywords != NULL:
            self.bind(call, bound)
            call.values = bound
        alive = read_operands(call.values, inputs, tensors, scalars)
        self.check_numbers(tensors, inputs)
        dtype = self.working_dtype(tensors, scalars, inputs)
        cdef Loop* loop = &self.loops[dtype.code]
        if loop.operands == 0:
            self.prepare(dtype)
        if self.bounded or self.divides:
            self.check_operands(tensors, scalars, dtype)
        if loop.function != NULL and not (resizes and common_rank(tensors, inputs) != out.rank):
            if (tensor := self.map_flat(loop, tensors, scalars, dtype, out)) is not None:
                return tensor
        result_dtype = dtype_of(self.results[dtype.code])

        layout.rank = 0
        for i in range(inputs):
            if tensors[i] != NULL:
                broadcast_into(&layout, (<TensorBase>tensors[i]).sizes, (<TensorBase>tensors[i]).rank)
        if out is not None:
            self.fit(out, &layout, result_dtype, resizes)
            row_major, deciding[0], found = out.row_major, out.strides, 1
        for i in range(inputs):
            if tensors[i] != NULL:
                tensor = <TensorBase>tensors[i]
                if out is not None and (tensor := apart_from(tensor, out)) is not <object>tensors[i]:
                    alive, tensors[i] = [tensor, alive], <PyObject*>tensor
                broadcast_strides(tensor, layout.sizes, layout.rank, strides[i])
                row_major &= tensor.row_major
                meta |= is_meta(tensor)
                deciding[found] = strides[i]
                found += 1
        if not row_major and not (self.contiguous and out is None):
            order = axis_order
            order_axes(order, &layout, deciding, found)
        if out is None:
            out = new_dense(&layout, order, result_dtype, meta)
        if is_meta(out):
            return out
        if loop.function == NULL:
            write_copy(out, self.call_body(call, tensors, dtype))
            return out

        set_operand(&operands[0], data_of(out), out.dtype.code, &layout, out.strides, order)
        for i in range(inputs):
            if tensors[i] == NULL:
                store_scalar(&scalars[i], &cells[i], dtype.code if self.comparison else loop.codes[i + 1])
                operands[i + 1].data, operands[i + 1].rank = <char*>&cells[i], 1
                operands[i + 1].code = dtype.code if self.comparison else loop.codes[i + 1]
                operands[i + 1].axes[0] = axis_of(out.count, 0, 0, 0)
                continue
            tensor = <TensorBase>tensors[i]
            if tensor.dtype is not dtype:
                check_convertible(tensor.dtype.code)
            if tensor.count >= TRANSPOSES_FIRST and tensor.count == out.count and order != NULL and lies_crosswise(
                    &layout, strides[i], order):
                tensor = new_dense(&layout, order, tensor.dtype, False)
                write_copy(tensor, <TensorBase>tensors[i])
                broadcast_strides(tensor, layout.sizes, layout.rank, strides[i])
                alive = [tensor, alive]
            set_operand(&operands[i + 1], data_of(tensor), tensor.dtype.code, &layout, strides[i], order)
        run_loop(loop, operands, out.count)
        return out

    cdef TensorBase map_flat(self, const Loop* loop, PyObject** tensors, const Scalar* scalars, DType dtype,
                             TensorBase out):
        """The usual case, with no axes to walk: row-major tensors of one shape, and single values. Otherwise None."""
        cdef char* data[MAX_OPERANDS]
        cdef Cell[MAX_OPERANDS] cells
        cdef Layout layout
        cdef TensorBase tensor, model = out
        cdef int constant = 0, i
        if self.results[dtype.code] != loop.codes[0] or out is not None and not lies_flat(out, loop.codes[0]):
            return None
        for i in range(1, loop.operands):
            if tensors[i - 1] == NULL:
                if self.comparison and dtype.code != loop.codes[i]:
                    return None
                store_scalar(&scalars[i - 1], &cells[i], loop.codes[i])
                data[i], constant = <char*>&cells[i], constant | 1 << i
                continue
            tensor = <TensorBase>tensors[i - 1]
            if not lies_flat(tensor, loop.codes[i]) or out is not None and tensor is not out and overlaps(tensor, out):
                return None
            data[i] = data_of(tensor)
            if tensor.rank == 0:
                constant |= 1 << i
            elif model is None:
                model = tensor
            elif not has_sizes(tensor, model.sizes, model.rank):
                return None
        if out is None:
            layout.rank = 0
            if model is not None:
                read_layout(model, &layout)
            out = new_dense(&layout, NULL, dtype_of(loop.codes[0]), False)
        data[0] = data_of(out)
        run_flat(loop, data, constant, out.count)
        return out

    cdef TensorBase call_body(self, Call call, PyObject** tensors, DType dtype):
        cdef TensorBase tensor
        cdef list arguments = []
        cdef int i
        if dtype.kind == FLOATING:
            dtype = dtype_of(widened(dtype.code))
        for i in range(len(self.parameters)):
            tensor = from_array(<object>call.values[i]) if tensors[i] == NULL else <TensorBase>tensors[i]
            arguments.append(tensor if i < self.masks or tensor.dtype is dtype else copy_as(tensor, dtype))
        return checked(self.function(*arguments))

    cdef int fit(self, TensorBase out, const Layout* layout, DType dtype, bint resizes) except -1:
        if dtype.kind > out.dtype.kind:
            raise RuntimeError(f"result type {dtype.name} can't be cast to the desired output type {out.dtype.name}")
        check_convertible(out.dtype.code)
        if resizes and not has_sizes(out, layout.sizes, layout.rank):
            out.resize_(tuple_of(layout.sizes, layout.rank))
        if not has_sizes(out, layout.sizes, layout.rank):
            raise RuntimeError(f"output with shape {list(out.shape)} doesn't match the broadcast shape "
                               f"{list(tuple_of(layout.sizes, layout.rank))}")
        return check_distinct_cells(out)


enable_vectorcall(Pointwise)
