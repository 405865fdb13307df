"""Element types and their promotion."""
cimport cython
from cpython.object cimport PyTypeObject

from bt._core.kernels cimport elements as e


@cython.final
@cython.no_gc
@cython.binding(False)
cdef class DType:
    """The type of a tensor's elements."""

    def __cinit__(self, token=None):
        if token is not by_code:
            raise TypeError("cannot create 'torch.dtype' instances")

    def __repr__(self):
        return f"torch.{self.name}"

    def __reduce__(self):
        return self.name

    @property
    def __module__(self):
        return "bt"

    def to_real(self):
        """The dtype of each part of a complex dtype; any other dtype itself."""
        return REAL_PARTS.get(self, self)

    def to_complex(self):
        """The complex dtype whose parts hold this one."""
        if self.kind < FLOATING:
            raise RuntimeError(f"Unknown Complex ScalarType for {self}")
        return self if self.kind == COMPLEX else COMPLEX_OF.get(self, complex64)


(<PyTypeObject*>DType).tp_name = "bt.dtype"  # its public name, which in Cython is taken by variables

cdef list by_code = [None] * e.DTYPES
DTYPES = {}


cdef DType declare(str name, int code, Kind kind, bint signed=True):
    cdef DType dtype = DType(by_code)
    dtype.name, dtype.code, dtype.kind, dtype.itemsize, dtype.is_signed = name, code, kind, e.item_size(code), signed
    dtype.is_floating_point, dtype.is_complex = kind == FLOATING, kind == COMPLEX
    by_code[code] = DTYPES[name] = dtype
    return dtype


bool_ = declare("bool", e.BOOL, BOOLEAN, False)
uint8 = declare("uint8", e.UINT8, INTEGER, False)
uint16 = declare("uint16", e.UINT16, INTEGER, False)
uint32 = declare("uint32", e.UINT32, INTEGER, False)
uint64 = declare("uint64", e.UINT64, INTEGER, False)
int8 = declare("int8", e.INT8, INTEGER)
int16 = declare("int16", e.INT16, INTEGER)
int32 = declare("int32", e.INT32, INTEGER)
int64 = declare("int64", e.INT64, INTEGER)
float4_e2m1fn_x2 = declare("float4_e2m1fn_x2", e.FLOAT4_E2M1FN_X2, FLOATING)
float8_e4m3fn = declare("float8_e4m3fn", e.FLOAT8_E4M3FN, FLOATING)
float8_e4m3fnuz = declare("float8_e4m3fnuz", e.FLOAT8_E4M3FNUZ, FLOATING)
float8_e5m2 = declare("float8_e5m2", e.FLOAT8_E5M2, FLOATING)
float8_e5m2fnuz = declare("float8_e5m2fnuz", e.FLOAT8_E5M2FNUZ, FLOATING)
float8_e8m0fnu = declare("float8_e8m0fnu", e.FLOAT8_E8M0FNU, FLOATING, False)
float16 = declare("float16", e.FLOAT16, FLOATING)
bfloat16 = declare("bfloat16", e.BFLOAT16, FLOATING)
float32 = declare("float32", e.FLOAT32, FLOATING)
float64 = declare("float64", e.FLOAT64, FLOATING)
complex32 = declare("complex32", e.COMPLEX32, COMPLEX)
complex64 = declare("complex64", e.COMPLEX64, COMPLEX)
complex128 = declare("complex128", e.COMPLEX128, COMPLEX)

cdef dict COMPLEX_OF = {float16: complex32, float32: complex64, float64: complex128}
cdef dict REAL_PARTS = {whole: part for part, whole in COMPLEX_OF.items()}
cdef dict PYTHON_TYPES = {bool: bool_, int: int64, float: float64, complex: complex128}
cdef set STORAGE_ONLY = {uint16, uint32, uint64}
cdef list defaults = [bool_, int64, float32, complex64]


cdef DType dtype_of(int code):
    return <DType>by_code[code]


cdef DType default_of(Kind kind):
    """The dtype that a Python number of this kind gets."""
    return <DType>defaults[kind]


cdef DType checked_dtype(object value):
    if type(value) is DType:
        return <DType>value
    if type(value) is type and value in PYTHON_TYPES:
        return PYTHON_TYPES[value]
    raise TypeError(f"dtype must be a torch.dtype, not {type(value).__name__}")


def as_dtype(value, default=None):
    """A `dtype=` argument as a dtype. None gives `default`, or else the default float."""
    if value is None:
        return defaults[<int>FLOATING] if default is None else default
    return checked_dtype(value)


def get_default_dtype():
    """The dtype that Python floats and the factories give."""
    return defaults[<int>FLOATING]


def set_default_dtype(DType d not None, /):
    """Sets the dtype that Python floats and the factories give, and the complex dtype to match."""
    if d.kind != FLOATING or d.itemsize < 2:
        raise TypeError("only floating-point types are supported as the default type")
    defaults[<int>FLOATING], defaults[<int>COMPLEX] = d, d.to_complex()


cpdef DType promote_types(DType type1, DType type2):
    """The smallest dtype that is at least as general as both."""
    if type1 is None or type2 is None:
        raise TypeError("promote_types() takes two dtypes, not None")
    if type1 is type2:
        return type1
    cdef DType low = type1, high = type2
    if low.kind > high.kind or low.kind == high.kind and low.itemsize > high.itemsize:
        low, high = high, low
    if (low.kind == FLOATING and low.itemsize == 1 or high.kind == FLOATING and high.itemsize == 1
            or high.kind != FLOATING and (low in STORAGE_ONLY or high in STORAGE_ONLY)):
        raise RuntimeError(f"Promotion is not supported between {type1} and {type2}")
    if high.kind == COMPLEX and low.kind == FLOATING:
        return promote_types(low, high.to_real()).to_complex()
    if low.kind == high.kind and low.itemsize == high.itemsize:  # uint8 with int8, or float16 with bfloat16
        return int16 if low.kind == INTEGER else float32
    return high


cdef DType promote_weak(DType strong, DType weak):
    """Promotion with an operand, such as a Python number, that only counts if it is of a more general kind."""
    if strong is None or weak is None:
        return weak if strong is None else strong
    if weak.kind <= strong.kind:
        return strong
    return strong.to_complex() if strong.kind == FLOATING else weak


def can_cast(DType from_ not None, DType to not None):
    """Whether a result of one dtype may be written to a tensor of the other."""
    return from_.kind <= to.kind
