# Written by `python -m tools.write_stubs`; do not edit.
# fmt: off
# ruff: noqa: E501, E741, E743, F811, I001
# mypy: disable-error-code="override"

from bt._core.dtypes import DType
from bt._core.hooks import RemovableHandle
from bt._core.layout import Size
from bt._ops.declare import Number
from bt._ops.devices import device as _device, layout as _layout, memory_format
from bt._ops.generator import Generator
from bt.autograd.gradients import GradientEdge
from bt.storage import TypedStorage, UntypedStorage
from builtins import bool as _bool, float as _float, int as _int, type as _type
from collections.abc import Callable, Iterable, Iterator, Sequence
from numpy import ndarray
from typing import Any, NamedTuple, overload

class ValuesAndIndices(NamedTuple):
    """Stands for `return_types.max`, `return_types.sort` and their like."""

    values: Tensor
    indices: Tensor

class Tensor:
    """An array of any rank whose operations autograd can record."""
    def __init__(self, *args: Any, **kwargs: Any) -> None: ...
    H: Tensor
    T: Tensor
    def __abs__(self) -> Tensor: ...
    def __add__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __and__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __array__(self, dtype: Any = None, copy: _bool | None = None) -> ndarray: ...
    def __array_wrap__(self, array: ndarray, context: Any = None, return_scalar: _bool = False) -> Tensor: ...
    def __bool__(self) -> _bool: ...
    def __complex__(self) -> complex: ...
    def __contains__(self, element: Any) -> _bool: ...
    def __deepcopy__(self, memo: dict[_int, Any]) -> Tensor: ...
    def __delitem__(self, key: Any) -> None: ...
    def __div__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __dlpack__(self, *, stream: Any = -1, max_version: Any = None, dl_device: Any = None, copy: _bool | None = None) -> Any: ...
    def __dlpack_device__(self) -> tuple[_int, _int]: ...
    def __eq__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __float__(self) -> _float: ...
    def __floordiv__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __ge__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __getitem__(self, key: Any) -> Tensor: ...
    def __gt__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __iadd__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __iand__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __idiv__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __ifloordiv__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __ilshift__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __imod__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __imul__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __index__(self) -> _int: ...
    def __int__(self) -> _int: ...
    def __invert__(self) -> Tensor: ...
    def __ior__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __ipow__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __irshift__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __isub__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __iter__(self) -> Iterator[Tensor]: ...
    __itruediv__ = __idiv__
    def __ixor__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __le__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __len__(self, /) -> _int: ...
    def __lshift__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __lt__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __matmul__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __mod__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __mul__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __ne__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __neg__(self) -> Tensor: ...
    def __or__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __pos__(self) -> Tensor: ...
    def __pow__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __radd__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __rand__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __rdiv__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __reversed__(self) -> Tensor: ...
    def __rfloordiv__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __rlshift__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __rmatmul__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __rmod__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __rmul__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __ror__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __rpow__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __rrshift__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __rshift__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __rsub__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    __rtruediv__ = __rdiv__
    def __rxor__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    def __setitem__(self, key: Any, value: Any) -> None: ...
    def __sub__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    __truediv__ = __div__
    def __xor__(self, other: Tensor | Number | ndarray, /) -> Tensor: ...
    abs = __abs__
    def abs_(self) -> Tensor: """`abs` in place, which a complex tensor cannot hold."""
    absolute = __abs__
    absolute_ = abs_
    def acos(self) -> Tensor: """The inverse cosine of each element."""
    def acos_(self) -> Tensor: """`acos`, in place."""
    def acosh(self) -> Tensor: """The inverse hyperbolic cosine of each element."""
    def acosh_(self) -> Tensor: """`acosh`, in place."""
    def add(self, other: Tensor | Number, *, alpha: Number = 1) -> Tensor: """`input + alpha * other`."""
    def add_(self, other: Tensor | Number, *, alpha: Number = 1) -> Tensor: """`add`, in place."""
    def addbmm(self, batch1: Tensor, batch2: Tensor, *, beta: Number = 1, alpha: Number = 1) -> Tensor: """`beta * input + alpha * (batch1 @ batch2).sum(0)`."""
    def addbmm_(self, batch1: Tensor, batch2: Tensor, *, beta: Number = 1, alpha: Number = 1) -> Tensor: """`addbmm`, in place."""
    def addcdiv(self, tensor1: Tensor, tensor2: Tensor, *, value: Number = 1) -> Tensor: """`input + value * tensor1 / tensor2`."""
    def addcdiv_(self, tensor1: Tensor, tensor2: Tensor, *, value: Number = 1) -> Tensor: """`addcdiv`, in place."""
    def addcmul(self, tensor1: Tensor, tensor2: Tensor, *, value: Number = 1) -> Tensor: """`input + value * tensor1 * tensor2`."""
    def addcmul_(self, tensor1: Tensor, tensor2: Tensor, *, value: Number = 1) -> Tensor: """`addcmul`, in place."""
    def addmm(self, mat1: Tensor, mat2: Tensor, *, beta: Number = 1, alpha: Number = 1) -> Tensor: """`beta * input + alpha * (mat1 @ mat2)`."""
    def addmm_(self, mat1: Tensor, mat2: Tensor, *, beta: Number = 1, alpha: Number = 1) -> Tensor: """`addmm`, in place."""
    def addmv(self, mat: Tensor, vec: Tensor, *, beta: Number = 1, alpha: Number = 1) -> Tensor: """`beta * input + alpha * (mat @ vec)`."""
    def addmv_(self, mat: Tensor, vec: Tensor, *, beta: Number = 1, alpha: Number = 1) -> Tensor: """`addmv`, in place."""
    def addr(self, vec1: Tensor, vec2: Tensor, *, beta: Number = 1, alpha: Number = 1) -> Tensor: """`beta * input + alpha * outer(vec1, vec2)`."""
    def addr_(self, vec1: Tensor, vec2: Tensor, *, beta: Number = 1, alpha: Number = 1) -> Tensor: """`addr`, in place."""
    def adjoint(self) -> Tensor: """The conjugate transpose of each matrix in the last two axes; a view if the tensor is real."""
    def all(self, dim: _int | Iterable[_int] | None = None, keepdim: _bool = False) -> Tensor: """Whether every element is non-zero, over the whole tensor or along some axes."""
    def allclose(self, other: Tensor, rtol: _float = 1e-05, atol: _float = 1e-08, equal_nan: _bool = False) -> _bool: """Whether `isclose` holds for every element."""
    def amax(self, dim: _int | Iterable[_int] | None = ..., keepdim: _bool = False) -> Tensor: """The maximum of all elements, or along some axes. Ties share the gradient."""
    def amin(self, dim: _int | Iterable[_int] | None = ..., keepdim: _bool = False) -> Tensor: """The minimum of all elements, or along some axes. Ties share the gradient."""
    def aminmax(self, *, dim: _int | None = None, keepdim: _bool = False) -> Any: """The minimum and the maximum, of all elements or along an axis."""
    def angle(self) -> Tensor: """The angle of each element in the complex plane, in radians."""
    def any(self, dim: _int | Iterable[_int] | None = None, keepdim: _bool = False) -> Tensor: """Whether some element is non-zero, over the whole tensor or along some axes."""
    def apply_(self, callable: Callable[[Any], Any]) -> Tensor: """Replaces each element with a Python function of it."""
    arccos = acos
    def arccos_(self) -> Tensor: """`arccos`, in place."""
    arccosh = acosh
    def arccosh_(self) -> Tensor: """`arccosh`, in place."""
    def arcsin(self) -> Tensor: """The inverse sine of each element."""
    def arcsin_(self) -> Tensor: """`arcsin`, in place."""
    def arcsinh(self) -> Tensor: """The inverse hyperbolic sine of each element."""
    def arcsinh_(self) -> Tensor: """`arcsinh`, in place."""
    def arctan(self) -> Tensor: """The inverse tangent of each element."""
    def arctan2(self, other: Tensor) -> Tensor: """The angle of the point whose y is `input` and whose x is `other`."""
    def arctan2_(self, other: Tensor) -> Tensor: """`arctan2`, in place."""
    def arctan_(self) -> Tensor: """`arctan`, in place."""
    def arctanh(self) -> Tensor: """The inverse hyperbolic tangent of each element."""
    def arctanh_(self) -> Tensor: """`arctanh`, in place."""
    def argmax(self, dim: _int | None = None, keepdim: _bool = False) -> Tensor: """The position of the first maximum, along an axis or in the flattened tensor."""
    def argmin(self, dim: _int | None = None, keepdim: _bool = False) -> Tensor: """The position of the first minimum, along an axis or in the flattened tensor."""
    def argsort(self, dim: _int = -1, descending: _bool = False, *, stable: _bool = False) -> Tensor: """The positions that put the elements in order along an axis. The sort is always stable."""
    def argwhere(self) -> Tensor: """The coordinates of the nonzero elements, a row for each."""
    def as_strided(self, size: Any, stride: Any, storage_offset: _int | None = None) -> Tensor: """A view with any sizes, strides and offset that stay within the storage."""
    def as_strided_(self, *args: Any, **kwargs: Any) -> Tensor: """Turns the tensor itself into what `as_strided` shows."""
    def as_strided_scatter(self, src: Tensor, size: Any, stride: Any, storage_offset: _int | None = None) -> Tensor: """A copy with `src` in place of what `as_strided` shows. The whole storage is copied, so that strides agree."""
    def as_subclass(self, cls: _type) -> Any: """A view of the tensor as an instance of `cls`, through which gradients flow."""
    asin = arcsin
    def asin_(self) -> Tensor: """`asin`, in place."""
    asinh = arcsinh
    def asinh_(self) -> Tensor: """`asinh`, in place."""
    atan = arctan
    atan2 = arctan2
    def atan2_(self, other: Tensor) -> Tensor: """`atan2`, in place."""
    def atan_(self) -> Tensor: """`atan`, in place."""
    atanh = arctanh
    def atanh_(self) -> Tensor: """`atanh`, in place."""
    def backward(self, gradient: Tensor | None = None, retain_graph: _bool | None = None, create_graph: _bool = False, inputs: Tensor | GradientEdge | Sequence[Tensor | GradientEdge] | None = None) -> None: """Adds this tensor's gradient to the `grad` of each leaf that it depends on."""
    def baddbmm(self, batch1: Tensor, batch2: Tensor, *, beta: Number = 1, alpha: Number = 1) -> Tensor: """`beta * input + alpha * (batch1 @ batch2)`, for each matrix of a batch."""
    def baddbmm_(self, batch1: Tensor, batch2: Tensor, *, beta: Number = 1, alpha: Number = 1) -> Tensor: """`baddbmm`, in place."""
    def bernoulli(self, p: _float | None = None, *, generator: Generator | None = None) -> Tensor: """1 with each element's probability, or with `p`, and otherwise 0."""
    def bernoulli_(self, p: Tensor | _float = 0.5, *, generator: Generator | None = None) -> Tensor: """`bernoulli`, in place."""
    def bfloat16(self, memory_format: memory_format | None = None) -> Tensor: """The tensor as torch.bfloat16; itself if it already is."""
    def bincount(self, weights: Tensor | None = None, minlength: _int = 0) -> Tensor: """How often each non-negative integer occurs, or the sum of its weights."""
    def bitwise_and(self, other: Tensor | Number) -> Tensor: """`input & other`."""
    def bitwise_and_(self, other: Tensor | Number) -> Tensor: """`bitwise_and`, in place."""
    def bitwise_left_shift(self, other: Tensor | Number) -> Tensor: """`input << other`."""
    def bitwise_left_shift_(self, other: Tensor | Number) -> Tensor: """`bitwise_left_shift`, in place."""
    def bitwise_not(self) -> Tensor: """`~input`."""
    def bitwise_not_(self) -> Tensor: """`bitwise_not`, in place."""
    def bitwise_or(self, other: Tensor | Number) -> Tensor: """`input | other`."""
    def bitwise_or_(self, other: Tensor | Number) -> Tensor: """`bitwise_or`, in place."""
    def bitwise_right_shift(self, other: Tensor | Number) -> Tensor: """`input >> other`, which keeps the sign."""
    def bitwise_right_shift_(self, other: Tensor | Number) -> Tensor: """`bitwise_right_shift`, in place."""
    def bitwise_xor(self, other: Tensor | Number) -> Tensor: """`input ^ other`."""
    def bitwise_xor_(self, other: Tensor | Number) -> Tensor: """`bitwise_xor`, in place."""
    def bmm(self, mat2: Tensor) -> Tensor: """The products of two equal batches of matrices."""
    def bool(self, memory_format: memory_format | None = None) -> Tensor: """The tensor as torch.bool; itself if it already is."""
    def broadcast_to(self, size: Sequence[_int]) -> Tensor: """A view broadcast to a shape."""
    def byte(self, memory_format: memory_format | None = None) -> Tensor: """The tensor as torch.uint8; itself if it already is."""
    def cauchy_(self, median: _float = 0, sigma: _float = 1, *, generator: Generator | None = None) -> Tensor: """Fills the tensor from a Cauchy distribution."""
    def cdouble(self, memory_format: memory_format | None = None) -> Tensor: """The tensor as torch.complex128; itself if it already is."""
    def ceil(self) -> Tensor: """Each element rounded up."""
    def ceil_(self) -> Tensor: """`ceil`, in place."""
    def cfloat(self, memory_format: memory_format | None = None) -> Tensor: """The tensor as torch.complex64; itself if it already is."""
    def chalf(self, memory_format: memory_format | None = None) -> Tensor: """The tensor as torch.complex32; itself if it already is."""
    def char(self, memory_format: memory_format | None = None) -> Tensor: """The tensor as torch.int8; itself if it already is."""
    def cholesky(self, upper: _bool = False) -> Tensor: """The lower, or upper, Cholesky factor of a positive-definite matrix."""
    def cholesky_inverse(self, upper: _bool = False) -> Tensor: """The inverse of the matrix whose Cholesky factor this is."""
    def cholesky_solve(self, input2: Tensor, upper: _bool = False) -> Tensor: """Solves `A @ X = input`, where `input2` is the Cholesky factor of `A`."""
    def chunk(self, chunks: _int, dim: _int | Iterable[_int] | None = 0) -> tuple[Tensor, ...]: """At most `chunks` consecutive views along an axis, all of one length but the last."""
    def clamp(self, min: Tensor | Number | None = None, max: Tensor | Number | None = None) -> Tensor: """Each element brought up to `min`, and then down to `max`."""
    def clamp_(self, min: Tensor | Number | None = None, max: Tensor | Number | None = None) -> Tensor: """`clamp`, in place."""
    def clamp_max(self, max: Tensor | Number) -> Tensor: """Each element brought down to `max`."""
    def clamp_max_(self, max: Tensor | Number) -> Tensor: """`clamp_max`, in place."""
    def clamp_min(self, min: Tensor | Number) -> Tensor: """Each element brought up to `min`."""
    def clamp_min_(self, min: Tensor | Number) -> Tensor: """`clamp_min`, in place."""
    clip = clamp
    def clip_(self, min: Tensor | Number | None = None, max: Tensor | Number | None = None) -> Tensor: """`clip`, in place."""
    def clone(self, *, memory_format: memory_format | None = None) -> Tensor: """A copy with memory of its own, through which gradients flow."""
    def coalesce(*args: Any, **kwargs: Any) -> Any: ...
    def conj(self) -> Tensor: """The complex conjugate. A complex tensor is copied; a real one is returned as it is."""
    def conj_physical(self) -> Tensor: """The same as `conj`."""
    def conj_physical_(self) -> Tensor: """Conjugates in place."""
    def const_data_ptr(self, /) -> _int: """The address of the first element."""
    def contiguous(self, memory_format: memory_format = ...) -> Tensor: """The tensor itself if it lies without gaps in this format, and otherwise such a copy."""
    def copy_(self, other: Tensor | Number, non_blocking: _bool = False) -> Tensor: """Overwrites the tensor with `other`, broadcast to its shape and converted to its dtype."""
    def copysign(self, other: Tensor | Number) -> Tensor: """The magnitude of `input` with the sign of `other`."""
    def copysign_(self, other: Tensor | Number) -> Tensor: """`copysign`, in place."""
    def corrcoef(self) -> Tensor: """Pearson's correlation of each pair of rows."""
    def cos(self) -> Tensor: """The cosine of each element."""
    def cos_(self) -> Tensor: """`cos`, in place."""
    def cosh(self) -> Tensor: """The hyperbolic cosine of each element."""
    def cosh_(self) -> Tensor: """`cosh`, in place."""
    def count_nonzero(self, dim: _int | Iterable[_int] | None = None) -> Tensor: """How many elements are not zero, over the whole tensor or along some axes."""
    def cov(self, *, correction: _int = 1, fweights: Tensor | None = None, aweights: Tensor | None = None) -> Tensor: """The covariance matrix of the rows. `fweights` repeat the columns, and `aweights` rate their importance."""
    def cpu(self, memory_format: memory_format | None = None) -> Tensor: """The tensor on the CPU, where it already is unless it has no data."""
    def cross(self, other: Tensor, dim: _int | None = None) -> Tensor: """The cross products of the 3-vectors along an axis, by default the first of length 3."""
    def cuda(self, device: _device | str | _int | None = None, non_blocking: _bool = False, memory_format: Any = None) -> Tensor: """Raises, as in a PyTorch that was built without CUDA."""
    def cummax(self, dim: _int) -> ValuesAndIndices: """The running maximum along an axis, and where it last stood."""
    def cummin(self, dim: _int) -> ValuesAndIndices: """The running minimum along an axis, and where it last stood."""
    def cumprod(self, dim: _int, *, dtype: DType | None = None) -> Tensor: """The running product along an axis. Floats are multiplied in float64, and integers and bools as int64."""
    def cumprod_(self, dim: _int, *, dtype: DType | None = None) -> Tensor: """`cumprod`, in place."""
    def cumsum(self, dim: _int, *, dtype: DType | None = None) -> Tensor: """The running sum along an axis. Floats are added in float64, and integers and bools as int64."""
    def cumsum_(self, dim: _int, *, dtype: DType | None = None) -> Tensor: """`cumsum`, in place."""
    data: Tensor
    data_ptr = const_data_ptr
    def deg2rad(self) -> Tensor: """Degrees as radians."""
    def deg2rad_(self) -> Tensor: """`deg2rad`, in place."""
    def dense_dim(self, /) -> _int: """The number of axes."""
    def dequantize(*args: Any, **kwargs: Any) -> Any: ...
    def det(self) -> Tensor: """The determinant of each matrix."""
    def detach(self) -> Tensor: """The same elements with no history."""
    def detach_(self) -> Tensor: """Cuts the tensor off from its history, making it a leaf."""
    device: _device
    def diag(self, diagonal: _int = 0) -> Tensor: """A matrix with a vector on a diagonal, or a copy of a matrix's diagonal."""
    def diag_embed(self, offset: _int = 0, dim1: _int = -2, dim2: _int = -1) -> Tensor: """Square matrices of zeros with the last axis of the input on a diagonal."""
    def diagflat(self, offset: _int = 0) -> Tensor: """A matrix with all the elements on a diagonal."""
    def diagonal(self, offset: _int = 0, dim1: _int = 0, dim2: _int = 1) -> Tensor: """A view of a diagonal of two axes, as a new last axis. A positive offset is above the main one."""
    def diagonal_scatter(self, src: Tensor, offset: _int = 0, dim1: _int = 0, dim2: _int = 1) -> Tensor: """A copy with `src` in place of what `diagonal` shows."""
    def diff(self, n: _int = 1, dim: _int = -1, prepend: Tensor | None = None, append: Tensor | None = None) -> Tensor: """The differences of neighbours along an axis, taken `n` times after any ends have been attached."""
    def digamma(self) -> Tensor: """The derivative of `lgamma`."""
    def digamma_(self) -> Tensor: """`digamma`, in place."""
    dim = dense_dim
    def dim_order(self) -> tuple[_int, ...]: """The axes from the outermost in memory to the innermost."""
    def dist(self, other: Tensor, p: _float = 2) -> Tensor: """The norm of `input - other`."""
    def div(self, other: Tensor | Number, *, rounding_mode: str | None = None) -> Tensor: """`input / other`, in floating point, or rounded down (\"floor\") or toward zero (\"trunc\")."""
    def div_(self, other: Tensor | Number, *, rounding_mode: str | None = None) -> Tensor: """`div`, in place."""
    divide = div
    def divide_(self, other: Tensor | Number, *, rounding_mode: str | None = None) -> Tensor: """`divide`, in place."""
    def dot(self, tensor: Tensor) -> Tensor: """The sum of the products of two vectors' elements."""
    def double(self, memory_format: memory_format | None = None) -> Tensor: """The tensor as torch.float64; itself if it already is."""
    def dsplit(self, indices_or_sections: _int | Sequence[_int]) -> tuple[Tensor, ...]: """`tensor_split` along the third axis. Sections must be equal."""
    dtype: DType
    def element_size(self) -> _int: """The bytes of one element."""
    def eq(self, other: Tensor | Number) -> Tensor: """`input == other`, as a bool tensor."""
    def eq_(self, other: Tensor | Number) -> Tensor: """`eq`, in place."""
    def equal(self, other: Tensor) -> _bool: """Whether two tensors have the same shape and elements. NaN equals nothing."""
    def erf(self) -> Tensor: """The error function."""
    def erf_(self) -> Tensor: """`erf`, in place."""
    def erfc(self) -> Tensor: """`1 - erf(input)`, accurate where that is small."""
    def erfc_(self) -> Tensor: """`erfc`, in place."""
    def erfinv(self) -> Tensor: """The inverse of `erf`."""
    def erfinv_(self) -> Tensor: """`erfinv`, in place."""
    def exp(self) -> Tensor: """e to the power of each element."""
    def exp2(self) -> Tensor: """2 to the power of each element."""
    def exp2_(self) -> Tensor: """`exp2`, in place."""
    def exp_(self) -> Tensor: """`exp`, in place."""
    def expand(self, *sizes: Any, size: Any = None, implicit: Any = False) -> Tensor: """A view that repeats axes of size 1, and new leading axes, without a copy. -1 keeps a size."""
    def expand_as(self, other: Tensor) -> Tensor: """A view broadcast to another tensor's shape."""
    def expm1(self) -> Tensor: """`exp(input) - 1`, accurate near zero."""
    def expm1_(self) -> Tensor: """`expm1`, in place."""
    def exponential_(self, lambd: _float = 1, *, generator: Generator | None = None) -> Tensor: """Fills the tensor from the exponential distribution with this rate."""
    def fill_(self, value: Tensor | Number) -> Tensor: """Sets every element to a number or a 0-d tensor."""
    def fill_diagonal_(self, fill_value: Number, wrap: _bool = False) -> Tensor: """Sets the elements whose indices are all equal. With `wrap`, a tall matrix starts again after a gap of a row."""
    def fix(self) -> Tensor: """Each element rounded toward zero."""
    def fix_(self) -> Tensor: """`fix`, in place."""
    def flatten(self, start_dim: _int = 0, end_dim: _int = -1) -> Tensor: """The tensor with a range of axes merged into one."""
    def flip(self, *axes: Any, dims: Sequence[_int] | None = None) -> Tensor: """A copy with the elements reversed along these axes."""
    def fliplr(self) -> Tensor: """A copy with the columns reversed."""
    def flipud(self) -> Tensor: """A copy with the rows reversed."""
    def float(self, memory_format: memory_format | None = None) -> Tensor: """The tensor as torch.float32; itself if it already is."""
    def float_power(self, exponent: Tensor | Number, *, out: Tensor | None = None) -> Tensor: """`input ** exponent` in double precision."""
    def float_power_(self, exponent: Tensor | Number) -> Tensor: """`float_power` in place, which needs a tensor in double precision."""
    def floor(self) -> Tensor: """Each element rounded down."""
    def floor_(self) -> Tensor: """`floor`, in place."""
    def floor_divide(self, other: Tensor | Number) -> Tensor: """`input // other`: the quotient, rounded down."""
    def floor_divide_(self, other: Tensor | Number) -> Tensor: """`floor_divide`, in place."""
    def fmax(self, other: Tensor) -> Tensor: """The greater of each pair, passing over NaN."""
    def fmin(self, other: Tensor) -> Tensor: """The lesser of each pair, passing over NaN."""
    def fmod(self, other: Tensor | Number) -> Tensor: """The remainder that has the sign of `input`."""
    def fmod_(self, other: Tensor | Number) -> Tensor: """`fmod`, in place."""
    def frac(self) -> Tensor: """The fractional part of each element, with its sign."""
    def frac_(self) -> Tensor: """`frac`, in place."""
    def frexp(self) -> Any: """Mantissas of magnitude in [0.5, 1), and the int32 exponents that `ldexp` takes to restore the input."""
    def gather(self, dim: _int, index: Tensor, *, sparse_grad: _bool = False) -> Tensor: """For each element of `index`, the input's element at the same place but for that position along `dim`."""
    def gcd(self, other: Tensor) -> Tensor: """The greatest common divisor."""
    def gcd_(self, other: Tensor) -> Tensor: """`gcd`, in place."""
    def ge(self, other: Tensor | Number) -> Tensor: """`input >= other`, as a bool tensor."""
    def ge_(self, other: Tensor | Number) -> Tensor: """`ge`, in place."""
    def geometric_(self, p: _float, *, generator: Generator | None = None) -> Tensor: """Fills the tensor with the number of trials up to the first success."""
    def geqrf(self) -> Any: """LAPACK's packed QR: R with the Householder vectors below its diagonal, and their weights."""
    def ger(self, vec2: Tensor) -> Tensor: """The matrix of the products of two vectors' elements."""
    def get_device(self) -> _int: """The index of the tensor's accelerator, which is -1 for none."""
    grad: Tensor | None
    grad_fn: Any
    def greater(self, other: Tensor | Number) -> Tensor: """`input > other`, as a bool tensor."""
    def greater_(self, other: Tensor | Number) -> Tensor: """`greater`, in place."""
    greater_equal = ge
    def greater_equal_(self, other: Tensor | Number) -> Tensor: """`greater_equal`, in place."""
    gt = greater
    def gt_(self, other: Tensor | Number) -> Tensor: """`gt`, in place."""
    def half(self, memory_format: memory_format | None = None) -> Tensor: """The tensor as torch.float16; itself if it already is."""
    def hardshrink(self, lambd: _float = 0.5) -> Tensor: """Each element, or zero if it is within `lambd` of zero."""
    def hash_tensor(self, dim: _int | Iterable[_int] | None = ..., *, keepdim: _bool = False, mode: _int = 0) -> Tensor: """The exclusive or of the elements' bits, each widened to 64, as uint64."""
    def heaviside(self, values: Tensor) -> Tensor: """The step function: 0 below zero, 1 above, and `values` at zero."""
    def heaviside_(self, values: Tensor) -> Tensor: """`heaviside`, in place."""
    def histc(self, bins: _int = 100, min: _float = 0, max: _float = 0) -> Tensor: """Counts in bins of equal width from `min` to `max`, or over the data's range if these are equal."""
    def histogram(self, bins: Tensor | _int = 100, *, range: Sequence[_float] | None = None, weight: Tensor | None = None, density: _bool = False) -> Any: """Counts in bins, which are given by their number or their edges; and the edges. The last bin includes its end."""
    def hsplit(self, indices_or_sections: _int | Sequence[_int]) -> tuple[Tensor, ...]: """`tensor_split` along the second axis, or a vector's only one. Sections must be equal."""
    def hypot(self, other: Tensor) -> Tensor: """`sqrt(input ** 2 + other ** 2)`, without overflow on the way."""
    def hypot_(self, other: Tensor) -> Tensor: """`hypot`, in place."""
    def i0(self) -> Tensor: """The modified Bessel function of the first kind and order 0."""
    def i0_(self) -> Tensor: """`i0`, in place."""
    def igamma(self, other: Tensor) -> Tensor: """The regularised lower incomplete gamma function. Needs SciPy."""
    def igamma_(self, other: Tensor) -> Tensor: """`igamma`, in place."""
    def igammac(self, other: Tensor) -> Tensor: """The regularised upper incomplete gamma function. Needs SciPy."""
    def igammac_(self, other: Tensor) -> Tensor: """`igammac`, in place."""
    imag: Tensor
    def index_add(self, dim: _int, index: Tensor, source: Tensor, *, alpha: Number = 1) -> Tensor: """Adds `alpha` times each slice of `source` to the slice at its position along `dim`."""
    def index_add_(self, dim: _int, index: Tensor, source: Tensor, *, alpha: Number = 1) -> Tensor: """`index_add`, in place."""
    def index_copy(self, dim: _int, index: Tensor, source: Tensor) -> Tensor: """Writes each slice of `source` to its position along `dim`."""
    def index_copy_(self, dim: _int, index: Tensor, source: Tensor) -> Tensor: """`index_copy`, in place."""
    def index_fill(self, dim: _int, index: Tensor, value: Tensor | Number) -> Tensor: """Sets the slices at these positions along `dim` to a number or a 0-d tensor."""
    def index_fill_(self, dim: _int, index: Tensor, value: Tensor | Number) -> Tensor: """`index_fill`, in place."""
    def index_put(self, indices: Sequence[Tensor | None], values: Tensor, accumulate: _bool = False) -> Tensor: """`input[indices] = values`, or `+=`. Repeated indices act in order: the last write wins, and adds add up."""
    def index_put_(self, indices: Sequence[Tensor | None], values: Tensor, accumulate: _bool = False) -> Tensor: """`index_put`, in place."""
    def index_reduce(self, dim: _int, index: Tensor, source: Tensor, reduce: str, *, include_self: _bool = True) -> Tensor: """Combines the slices of `source` that go to each position along `dim`, by \"prod\", \"mean\", \"amax\" or \"amin\"."""
    def index_reduce_(self, dim: _int, index: Tensor, source: Tensor, reduce: str, *, include_self: _bool = True) -> Tensor: """`index_reduce`, in place."""
    def index_select(self, dim: _int, index: Tensor) -> Tensor: """The slices at these positions along an axis."""
    def inner(self, other: Tensor) -> Tensor: """Sums products over the last axis of each tensor. A 0-d tensor just multiplies."""
    def int(self, memory_format: memory_format | None = None) -> Tensor: """The tensor as torch.int32; itself if it already is."""
    def int_repr(*args: Any, **kwargs: Any) -> Any: ...
    def inverse(self) -> Tensor: """The inverse of each matrix."""
    def is_coalesced(*args: Any, **kwargs: Any) -> Any: ...
    def is_complex(self) -> _bool: """Whether the dtype is complex."""
    def is_conj(self) -> _bool: """False, as no conjugation or negation is ever pending."""
    def is_contiguous(self, /, memory_format: Any = None) -> _bool: """Whether the elements lie without gaps, in row-major order or that of `memory_format`."""
    is_cpu: _bool
    is_cuda: _bool
    def is_distributed(self) -> _bool: """Whether the elements are spread over processes, which they never are."""
    def is_floating_point(self) -> _bool: """Whether the dtype is a real float."""
    def is_inference(self) -> _bool: """Whether the tensor's memory was allocated inside `inference_mode`."""
    is_ipu: _bool
    is_leaf: _bool
    is_maia: _bool
    is_meta: _bool
    is_mkldnn: _bool
    is_mps: _bool
    is_mtia: _bool
    is_neg = is_conj
    is_nested: _bool
    def is_nonzero(self) -> _bool: """Whether the tensor's only element is not zero."""
    def is_pinned(self, device: Any = None) -> _bool: """False, as only accelerators pin memory."""
    is_quantized: _bool
    def is_same_size(self, other: Tensor) -> _bool: """Whether two tensors have the same shape."""
    def is_set_to(self, tensor: Tensor) -> _bool: """Whether both tensors show the same storage in the same layout."""
    def is_shared(self) -> _bool: """Whether the tensor's storage is in shared memory."""
    def is_signed(self) -> _bool: """Whether the dtype has negative numbers."""
    is_sparse: _bool
    is_sparse_csr: _bool
    is_vulkan: _bool
    is_xla: _bool
    is_xpu: _bool
    def isclose(self, other: Tensor, rtol: _float = 1e-05, atol: _float = 1e-08, equal_nan: _bool = False) -> Tensor: """Whether the elements are equal, or finite with `|input - other| <= atol + rtol * |other|`."""
    def isfinite(self) -> Tensor: """Whether each element is neither infinite nor NaN."""
    def isinf(self) -> Tensor: """Whether each element is infinite."""
    def isnan(self) -> Tensor: """Whether each element is NaN."""
    def isneginf(self) -> Tensor: """Whether each element is negative infinity."""
    def isposinf(self) -> Tensor: """Whether each element is positive infinity."""
    def isreal(self) -> Tensor: """Whether each element has no imaginary part."""
    def istft(self, n_fft: _int, hop_length: _int | None = None, win_length: _int | None = None, window: Tensor | None = None, center: _bool = True, normalized: _bool = False, onesided: _bool | None = None, length: _int | None = None, return_complex: _bool = False) -> Tensor: """The signal whose `stft` is nearest to these spectra, cut or padded to `length`."""
    def item(self, /) -> Any: """The one element as a Python number."""
    itemsize: _int
    def kron(self, other: Tensor) -> Tensor: """The Kronecker product: a block of `other` for each element of `input`, scaled by it."""
    def kthvalue(self, k: _int, dim: _int = -1, keepdim: _bool = False) -> ValuesAndIndices: """The `k`-th smallest element along an axis, counted from 1, and its position."""
    layout: _layout
    def lcm(self, other: Tensor) -> Tensor: """The least common multiple."""
    def lcm_(self, other: Tensor) -> Tensor: """`lcm`, in place."""
    def ldexp(self, other: Tensor) -> Tensor: """`input * 2 ** other`."""
    def ldexp_(self, other: Tensor) -> Tensor: """`ldexp`, in place."""
    def le(self, other: Tensor | Number) -> Tensor: """`input <= other`, as a bool tensor."""
    def le_(self, other: Tensor | Number) -> Tensor: """`le`, in place."""
    def lerp(self, end: Tensor, weight: Tensor | Number) -> Tensor: """`input + weight * (end - input)`, exact at both ends."""
    def lerp_(self, end: Tensor, weight: Tensor | Number) -> Tensor: """`lerp`, in place."""
    def less(self, other: Tensor | Number) -> Tensor: """`input < other`, as a bool tensor."""
    def less_(self, other: Tensor | Number) -> Tensor: """`less`, in place."""
    less_equal = le
    def less_equal_(self, other: Tensor | Number) -> Tensor: """`less_equal`, in place."""
    def lgamma(self) -> Tensor: """The logarithm of the gamma function's magnitude."""
    def lgamma_(self) -> Tensor: """`lgamma`, in place."""
    def log(self) -> Tensor: """The natural logarithm of each element."""
    def log10(self) -> Tensor: """The logarithm of each element to base 10."""
    def log10_(self) -> Tensor: """`log10`, in place."""
    def log1p(self) -> Tensor: """`log(1 + input)`, accurate near zero."""
    def log1p_(self) -> Tensor: """`log1p`, in place."""
    def log2(self) -> Tensor: """The logarithm of each element to base 2."""
    def log2_(self) -> Tensor: """`log2`, in place."""
    def log_(self) -> Tensor: """`log`, in place."""
    def log_normal_(self, mean: _float = 1, std: _float = 2, *, generator: Generator | None = None) -> Tensor: """Fills the tensor with numbers whose logarithm is normal."""
    def log_softmax(self, dim: _int, dtype: DType | None = None) -> Tensor: """The logarithm of softmax, accurate even where softmax underflows."""
    def logaddexp(self, other: Tensor) -> Tensor: """`log(exp(input) + exp(other))`, without overflow on the way."""
    def logaddexp2(self, other: Tensor) -> Tensor: """`log2(2 ** input + 2 ** other)`, without overflow on the way."""
    def logcumsumexp(self, dim: _int) -> Tensor: """`log(cumsum(exp(input)))` along an axis, without overflow."""
    def logdet(self) -> Tensor: """The logarithm of each determinant: NaN for a negative one, and minus infinity for 0."""
    def logical_and(self, other: Tensor) -> Tensor: """Whether both elements are nonzero."""
    def logical_and_(self, other: Tensor) -> Tensor: """`logical_and`, in place."""
    def logical_not(self) -> Tensor: """Whether each element is zero."""
    def logical_not_(self) -> Tensor: """`logical_not`, in place."""
    def logical_or(self, other: Tensor) -> Tensor: """Whether either element is nonzero."""
    def logical_or_(self, other: Tensor) -> Tensor: """`logical_or`, in place."""
    def logical_xor(self, other: Tensor) -> Tensor: """Whether exactly one of the elements is nonzero."""
    def logical_xor_(self, other: Tensor) -> Tensor: """`logical_xor`, in place."""
    def logit(self, eps: _float | None = None) -> Tensor: """The inverse of `sigmoid`, of the input clamped to `[eps, 1 - eps]` if `eps` is given."""
    def logit_(self, eps: _float | None = None) -> Tensor: """`logit`, in place."""
    def logsumexp(self, dim: _int | Iterable[_int] | None, keepdim: _bool = False) -> Tensor: """`log(sum(exp(input)))` along some axes, without overflow."""
    def long(self, memory_format: memory_format | None = None) -> Tensor: """The tensor as torch.int64; itself if it already is."""
    lt = less
    def lt_(self, other: Tensor | Number) -> Tensor: """`lt`, in place."""
    def lu(self, pivot: _bool = True, get_infos: _bool = False) -> tuple[Tensor, ...]: """As the function `lu`, but always a plain tuple."""
    def lu_solve(self, LU_data: Tensor, LU_pivots: Tensor) -> Tensor: """Solves `A @ X = input` from the results of `lu(A)`."""
    mH: Tensor
    mT: Tensor
    def map2_(self, x: Tensor, y: Tensor, callable: Callable[[Any, Any, Any], Any]) -> Tensor: """Replaces each element with a Python function of it and of the matching elements of `x` and `y`."""
    def map_(self, tensor: Tensor, callable: Callable[[Any, Any], Any]) -> Tensor: """Replaces each element with a Python function of it and of the matching element of `tensor`."""
    def masked_fill(self, mask: Tensor, value: Tensor | Number) -> Tensor: """The tensor with a number, or a 0-d tensor, wherever the mask holds."""
    def masked_fill_(self, mask: Tensor, value: Tensor | Number) -> Tensor: """`masked_fill`, in place."""
    def masked_scatter(self, mask: Tensor, source: Tensor) -> Tensor: """A copy whose elements, where a mask is true, are those of `source` in order."""
    def masked_scatter_(self, mask: Tensor, source: Tensor) -> Tensor: """Overwrites the elements where a mask is true with those of `source`, in order."""
    def masked_select(self, mask: Tensor) -> Tensor: """A vector of the elements where a mask is true, after broadcasting both."""
    def matmul(self, other: Tensor) -> Tensor: """The matrix product. Leading axes are batches and broadcast; a vector counts as one row or column."""
    def matrix_exp(self) -> Tensor: """The exponential of each matrix, by scaling and squaring."""
    def matrix_power(self, n: _int) -> Tensor: """Each matrix multiplied by itself `n` times, by repeated squaring. A negative `n` inverts it first."""
    @overload
    def max(self, other: Tensor | None = None) -> Tensor: """The maximum of all elements, of two tensors, or along an axis together with its position."""
    @overload
    def max(self, dim: _int, keepdim: _bool = False) -> ValuesAndIndices: """The maximum of all elements, of two tensors, or along an axis together with its position."""
    def maximum(self, other: Tensor) -> Tensor: """The greater of each pair, or NaN if either is. A tie shares the gradient."""
    def mean(self, dim: _int | Iterable[_int] | None = None, keepdim: _bool = False, *, dtype: DType | None = None) -> Tensor: """The mean of all elements, or along some axes."""
    @overload
    def median(self) -> Tensor: """The lower middle element, or NaN if there is one. Along an axis, it comes with its position."""
    @overload
    def median(self, dim: _int, keepdim: _bool = False) -> ValuesAndIndices: """The lower middle element, or NaN if there is one. Along an axis, it comes with its position."""
    @overload
    def min(self, other: Tensor | None = None) -> Tensor: """The minimum of all elements, of two tensors, or along an axis together with its position."""
    @overload
    def min(self, dim: _int, keepdim: _bool = False) -> ValuesAndIndices: """The minimum of all elements, of two tensors, or along an axis together with its position."""
    def minimum(self, other: Tensor) -> Tensor: """The lesser of each pair, or NaN if either is. A tie shares the gradient."""
    def mm(self, mat2: Tensor) -> Tensor: """The product of two matrices."""
    def mode(self, dim: _int = -1, keepdim: _bool = False) -> ValuesAndIndices: """The least of the most frequent values along an axis, and its last position."""
    def module_load(self, other: Tensor, assign: _bool = False) -> Tensor: """What a module keeps on loading `other` in place of this tensor: `other` if `assign`, or else a copy in this."""
    def moveaxis(self, source: Any, destination: Any) -> Tensor: """A view with some axes moved to new positions, and the others in their old order."""
    movedim = moveaxis
    def msort(self) -> Tensor: """The elements in order along the first axis."""
    def mul(self, other: Tensor | Number) -> Tensor: """`input * other`."""
    def mul_(self, other: Tensor | Number) -> Tensor: """`mul`, in place."""
    def multinomial(self, num_samples: _int, replacement: _bool = False, *, generator: Generator | None = None, out: Tensor | None = None) -> Tensor: """For each row of weights, the indices of categories drawn in proportion to them."""
    multiply = mul
    def multiply_(self, other: Tensor | Number) -> Tensor: """`multiply`, in place."""
    def mv(self, vec: Tensor) -> Tensor: """The product of a matrix and a vector."""
    def mvlgamma(self, p: _int) -> Tensor: """The logarithm of the multivariate gamma function of dimension `p`."""
    def mvlgamma_(self, p: _int) -> Tensor: """`mvlgamma`, in place."""
    def nan_to_num(self, nan: _float | None = 0.0, posinf: _float | None = None, neginf: _float | None = None) -> Tensor: """Replaces NaN and the infinities, by default with zero and the dtype's extremes."""
    def nan_to_num_(self, nan: _float | None = 0.0, posinf: _float | None = None, neginf: _float | None = None) -> Tensor: """`nan_to_num`, in place."""
    def nanmean(self, dim: _int | Iterable[_int] | None = None, keepdim: _bool = False, *, dtype: DType | None = None) -> Tensor: """The mean of the elements that are not NaN."""
    @overload
    def nanmedian(self) -> Tensor: """The lower middle element among those that are not NaN. Along an axis, it comes with its position."""
    @overload
    def nanmedian(self, dim: _int, keepdim: _bool = False) -> ValuesAndIndices: """The lower middle element among those that are not NaN. Along an axis, it comes with its position."""
    def nanquantile(self, q: Tensor | _float, dim: _int | None = None, keepdim: _bool = False, *, interpolation: str = 'linear') -> Tensor: """As `quantile`, among the elements that are not NaN."""
    def nansum(self, dim: _int | Iterable[_int] | None = None, keepdim: _bool = False, *, dtype: DType | None = None) -> Tensor: """The sum, with NaN counted as zero."""
    def narrow(self, dim: _int | Iterable[_int] | None, start: Any, length: Any) -> Tensor: """A view of `length` positions along an axis, from `start`."""
    def narrow_copy(self, *args: Any, **kwargs: Any) -> Tensor: """What `narrow` shows, in contiguous memory of its own."""
    nbytes: _int
    ndim: _int
    ndimension = dense_dim
    def ne(self, other: Tensor | Number) -> Tensor: """`input != other`, as a bool tensor."""
    def ne_(self, other: Tensor | Number) -> Tensor: """`ne`, in place."""
    neg = __neg__
    def neg_(self) -> Tensor: """`neg`, in place."""
    negative = __neg__
    def negative_(self) -> Tensor: """`negative`, in place."""
    def nelement(self, /) -> _int: """The number of elements."""
    def new(self, *args: Any, device: _device | str | _int | None = None, size: Any = None, data: Any = None) -> Tensor: """A tensor with this one's dtype and device, from sizes or from data."""
    def new_empty(self, *size: Any, dtype: DType | None = None, device: _device | str | _int | None = None, **options: Any) -> Tensor: """An uninitialised tensor with this one's dtype and device."""
    def new_empty_strided(self, size: Any, stride: Any, *, dtype: DType | None = None, device: _device | str | _int | None = None, **options: Any) -> Tensor: """An uninitialised tensor with these strides, and this one's dtype and device."""
    def new_full(self, size: Any, fill_value: Number, **options: Any) -> Tensor: """One number, with this tensor's dtype and device."""
    def new_ones(self, *size: Any, **options: Any) -> Tensor: """Ones with this tensor's dtype and device."""
    def new_tensor(self, data: Any, dtype: DType | None = None, device: _device | str | _int | None = None, **options: Any) -> Tensor: """A copy of the data with this tensor's dtype and device."""
    def new_zeros(self, *size: Any, **options: Any) -> Tensor: """Zeros with this tensor's dtype and device."""
    def nextafter(self, other: Tensor) -> Tensor: """The number next to each element of `input`, in the direction of `other`."""
    def nextafter_(self, other: Tensor) -> Tensor: """`nextafter`, in place."""
    def nonzero(self, *, as_tuple: _bool = False) -> Any: """The coordinates of the nonzero elements: a row for each, or with `as_tuple` a vector for each axis."""
    def nonzero_static(self, *, size: _int, fill_value: _int = -1) -> Tensor: """`nonzero` cut or padded to `size` rows."""
    def norm(self, p: Any = 'fro', dim: Any = None, keepdim: _bool = False, dtype: DType | None = None) -> Tensor: """The vector norm of order `p`, the Frobenius norm (\"fro\") or the nuclear norm (\"nuc\"), over some axes."""
    def normal_(self, mean: _float = 0, std: _float = 1, *, generator: Generator | None = None) -> Tensor: """Fills the tensor from a normal distribution."""
    not_equal = ne
    def not_equal_(self, other: Tensor | Number) -> Tensor: """`not_equal`, in place."""
    numel = nelement
    def numpy(self, *, force: _bool = False) -> ndarray: """A NumPy array that shares the tensor's memory."""
    def orgqr(self, input2: Tensor) -> Tensor: """The matrix Q from the two results of `geqrf`."""
    def ormqr(self, input2: Tensor, input3: Tensor, left: _bool = True, transpose: _bool = False) -> Tensor: """Multiplies `input3`, on its left or right, by the Q that `geqrf`'s two results stand for, or by its adjoint."""
    outer = ger
    output_nr: _int
    def permute(self, *axes: Any, dims: Any = None) -> Tensor: """A view with the axes in this order."""
    def pin_memory(self, device: Any = None) -> Tensor: """Raises, as only accelerators pin memory."""
    def pinverse(self, rcond: _float = 1e-15) -> Tensor: """The Moore-Penrose inverse. Singular values up to `rcond` times the largest count as 0."""
    def polygamma(self, n: _int) -> Tensor: """The nth derivative of `digamma`."""
    def polygamma_(self, n: _int) -> Tensor: """`polygamma`, in place."""
    positive = __pos__
    def pow(self, exponent: Tensor | Number) -> Tensor: """`input ** exponent`."""
    def pow_(self, exponent: Tensor | Number) -> Tensor: """`pow`, in place."""
    def prelu(self, weight: Tensor) -> Tensor: """`leaky_relu` with learnt slopes: one in all, or one for each channel along axis 1."""
    def prod(self, dim: _int | None = None, keepdim: _bool = False, *, dtype: DType | None = None) -> Tensor: """The product of all elements, or along an axis. Integers and bools are multiplied as int64."""
    def put(self, index: Tensor, source: Tensor, accumulate: _bool = False) -> Tensor: """A copy with the elements of `source` written or added at these positions of the flattened tensor."""
    def put_(self, index: Tensor, source: Tensor, accumulate: _bool = False) -> Tensor: """Writes or adds the elements of `source` at these positions of the flattened tensor."""
    def q_scale(*args: Any, **kwargs: Any) -> Any: ...
    def q_zero_point(*args: Any, **kwargs: Any) -> Any: ...
    def qr(self, some: _bool = True) -> Any: """The factors Q and R. Without `some`, Q is square."""
    def qscheme(*args: Any, **kwargs: Any) -> Any: ...
    def quantile(self, q: Tensor | _float, dim: _int | None = None, keepdim: _bool = False, *, interpolation: str = 'linear') -> Tensor: """The values below which the fractions `q` of the elements lie. Several fractions make a new first axis."""
    def rad2deg(self) -> Tensor: """Radians as degrees."""
    def rad2deg_(self) -> Tensor: """`rad2deg`, in place."""
    def random_(self, *bounds: _int | None, generator: Generator | None = None, **named: _int | None) -> Tensor: """Fills the tensor with integers from [from, to), by default from 0 to the most that the dtype holds exactly."""
    def ravel(self) -> Tensor: """The elements as one contiguous row, copied only if they must be."""
    real: Tensor
    def reciprocal(self) -> Tensor: """`1 / input`."""
    def reciprocal_(self) -> Tensor: """`reciprocal`, in place."""
    def register_hook(self, hook: Callable[[Tensor], Tensor | None]) -> RemovableHandle: """Calls `hook(grad)` whenever this tensor's gradient is complete. It may return a replacement."""
    def register_post_accumulate_grad_hook(self, hook: Callable[[Tensor], None]) -> RemovableHandle: """Calls `hook(self)` whenever a backward pass has updated this leaf's `grad`."""
    def relu(self) -> Tensor: """Each element, or zero if it is negative."""
    def relu_(self) -> Tensor: """`relu`, in place."""
    def remainder(self, other: Tensor | Number) -> Tensor: """`input % other`, which has the sign of `other`."""
    def remainder_(self, other: Tensor | Number) -> Tensor: """`remainder`, in place."""
    def renorm(self, p: _float, dim: _int, maxnorm: _float) -> Tensor: """Scales down each slice along an axis whose norm is above `maxnorm`."""
    def renorm_(self, p: _float, dim: _int, maxnorm: _float) -> Tensor: """`renorm`, in place."""
    def repeat(self, *counts: Any, repeats: Any = None) -> Tensor: """Copies of the tensor laid side by side, so many along each axis. More counts than axes add leading axes."""
    def repeat_interleave(self, repeats: Tensor | _int | None = None, dim: _int | None = None, *, output_size: _int | None = None) -> Tensor: """Each slice along an axis, or each element, repeated in place. Counts alone give their positions, repeated."""
    requires_grad: _bool
    def requires_grad_(self, requires_grad: _bool = True) -> Tensor: """Sets whether autograd records operations on this leaf."""
    def reshape(self, *sizes: Any, shape: Any = None) -> Tensor: """The same elements in another shape: a view where the strides allow, and otherwise a copy."""
    def reshape_as(self, other: Tensor) -> Tensor: """The tensor with another's shape."""
    def resize(self, *sizes: _int) -> Tensor: """The tensor in a shape with as many elements. Deprecated in favour of `reshape`."""
    def resize_(self, *sizes: Any, size: Any = None, memory_format: Any = None) -> Tensor: """Gives the tensor a new shape over the same storage, which grows if it must. New elements are uninitialised."""
    def resize_as(self, tensor: Tensor) -> Tensor: """The tensor in the shape of one with as many elements. Deprecated in favour of `reshape_as`."""
    def resize_as_(self, the_template: Tensor, *, memory_format: Any = None) -> Tensor: """`resize_` to another tensor's shape."""
    def resolve_conj(self) -> Tensor: """The tensor itself, as no conjugation or negation is ever pending."""
    resolve_neg = resolve_conj
    def retain_grad(self) -> None: """Makes backward passes fill this tensor's `grad`, even if it is no leaf."""
    retains_grad: _bool
    def roll(self, shifts: _int | Sequence[_int], dims: _int | Sequence[_int] | None = None) -> Tensor: """A copy shifted along axes, or as if flat. What leaves at one end comes back at the other."""
    def rot90(self, k: _int = 1, dims: Sequence[_int] = ...) -> Tensor: """A copy turned by `k` quarter turns, from the first of two axes towards the second."""
    def round(self, *, decimals: _int = 0) -> Tensor: """Each element rounded to `decimals` places, with halves going to the even neighbour."""
    def round_(self, *, decimals: _int = 0) -> Tensor: """`round`, in place."""
    def rsqrt(self) -> Tensor: """`1 / sqrt(input)`."""
    def rsqrt_(self) -> Tensor: """`rsqrt`, in place."""
    def scatter(self, dim: _int, index: Tensor, src: Any = None, *, value: Any = None, reduce: str | None = None) -> Tensor: """Writes each element of `src`, or one number, to the same place but for the indexed position along `dim`."""
    def scatter_(self, dim: _int, index: Tensor, src: Any = None, *, value: Any = None, reduce: str | None = None) -> Tensor: """`scatter`, in place."""
    def scatter_add(self, dim: _int, index: Tensor, src: Tensor) -> Tensor: """Adds each element of `src` where `scatter` would write it."""
    def scatter_add_(self, dim: _int, index: Tensor, src: Tensor) -> Tensor: """`scatter_add`, in place."""
    def scatter_reduce(self, dim: _int, index: Tensor, src: Tensor, reduce: str, *, include_self: _bool = True) -> Tensor: """Combines what `scatter` would write to each place, by \"sum\", \"prod\", \"mean\", \"amax\" or \"amin\"."""
    def scatter_reduce_(self, dim: _int, index: Tensor, src: Tensor, reduce: str, *, include_self: _bool = True) -> Tensor: """`scatter_reduce`, in place."""
    def select(self, dim: _int | Iterable[_int] | None, index: Any) -> Tensor: """The slice at one position along an axis, as a view without that axis."""
    def select_scatter(self, src: Tensor, dim: _int, index: _int) -> Tensor: """A copy with `src` in place of what `select` shows."""
    def set_(self, source: Any = None, storage_offset: _int = 0, size: Any = None, stride: Any = None) -> Tensor: """Makes the tensor show another's elements, or a storage's in some layout. With no source it becomes empty."""
    def sgn(self) -> Tensor: """Each element over its magnitude, or zero: `sign`, extended to complex numbers."""
    def sgn_(self) -> Tensor: """`sgn`, in place."""
    shape: Size
    def share_memory_(self) -> Tensor: """Moves the tensor's storage to memory that other processes can share."""
    def short(self, memory_format: memory_format | None = None) -> Tensor: """The tensor as torch.int16; itself if it already is."""
    def sigmoid(self) -> Tensor: """The logistic function, `1 / (1 + exp(-input))`."""
    def sigmoid_(self) -> Tensor: """`sigmoid`, in place."""
    def sign(self) -> Tensor: """-1, 0 or 1, by the sign of each element."""
    def sign_(self) -> Tensor: """`sign`, in place."""
    def signbit(self) -> Tensor: """Whether each element has its sign bit set, as -0.0 has."""
    def sin(self) -> Tensor: """The sine of each element."""
    def sin_(self) -> Tensor: """`sin`, in place."""
    def sinc(self) -> Tensor: """`sin(pi * input) / (pi * input)`, and 1 at zero."""
    def sinc_(self) -> Tensor: """`sinc`, in place."""
    def sinh(self) -> Tensor: """The hyperbolic sine of each element."""
    def sinh_(self) -> Tensor: """`sinh`, in place."""
    @overload
    def size(self, dim: None = None) -> Size: """The shape, or the size of one axis."""
    @overload
    def size(self, dim: _int) -> _int: """The shape, or the size of one axis."""
    def slice_scatter(self, src: Tensor, dim: _int = 0, start: _int | None = None, end: _int | None = None, step: _int = 1) -> Tensor: """A copy with `src` in place of a slice along an axis."""
    def slogdet(self) -> Any: """The sign of each determinant and the logarithm of its magnitude."""
    def smm(*args: Any, **kwargs: Any) -> Any: ...
    def softmax(self, dim: _int, dtype: DType | None = None) -> Tensor: """Exponentials, scaled so that they sum to one along an axis."""
    def sort(self, dim: _int = -1, descending: _bool = False, *, stable: _bool | None = False) -> ValuesAndIndices: """The elements in order along an axis, and where they came from. The sort is always stable."""
    def sparse_dim(self) -> _int: ...
    def sparse_mask(*args: Any, **kwargs: Any) -> Any: ...
    def split(self, split_size_or_sections: Any = None, dim: _int = 0, *, split_size: Any = None) -> tuple[Tensor, ...]: """Consecutive views along an axis: all of one length but the last, or of each length in a list."""
    def split_with_sizes(self, split_sizes: Any, dim: _int | Iterable[_int] | None = 0) -> tuple[Tensor, ...]: """Consecutive views along an axis, of these lengths."""
    def sqrt(self) -> Tensor: """The square root of each element."""
    def sqrt_(self) -> Tensor: """`sqrt`, in place."""
    def square(self) -> Tensor: """`input ** 2`."""
    def square_(self) -> Tensor: """`square`, in place."""
    def squeeze(self, dim: _int | Iterable[_int] | None = None, *more: Any) -> Tensor: """A view without the axes of size 1, or without those of them that are named."""
    def squeeze_(self, *args: Any, **kwargs: Any) -> Tensor: """Turns the tensor itself into what `squeeze` shows."""
    def sspaddmm(*args: Any, **kwargs: Any) -> Any: ...
    def std(self, dim: _int | Iterable[_int] | None = None, unbiased: _bool | None = None, keepdim: _bool = False, *, correction: _float | None = None) -> Tensor: """The standard deviation of all elements, or along some axes. Squares are divided by their count less `correction`, by default 1."""
    def stft(self, n_fft: _int, hop_length: _int | None = None, win_length: _int | None = None, window: Tensor | None = None, center: _bool = True, pad_mode: str = 'reflect', normalized: _bool = False, onesided: _bool | None = None, return_complex: _bool | None = None, align_to_window: _bool | None = None) -> Tensor: """The spectra of windowed frames of one signal or a batch, shaped [..., frequencies, frames]."""
    def storage(self) -> TypedStorage: """The memory that the tensor views, as elements of its dtype."""
    def storage_offset(self, /) -> _int: """The position of the first element in the storage, in elements."""
    def storage_type(self) -> _type: """The storage class of the tensor's dtype."""
    @overload
    def stride(self, dim: None = None) -> tuple[_int, ...]: """The step in elements along every axis, or along one."""
    @overload
    def stride(self, dim: _int) -> _int: """The step in elements along every axis, or along one."""
    def sub(self, other: Tensor | Number, *, alpha: Number = 1) -> Tensor: """`input - alpha * other`."""
    def sub_(self, other: Tensor | Number, *, alpha: Number = 1) -> Tensor: """`sub`, in place."""
    subtract = sub
    def subtract_(self, other: Tensor | Number, *, alpha: Number = 1) -> Tensor: """`subtract`, in place."""
    def sum(self, dim: _int | Iterable[_int] | None = None, keepdim: _bool = False, *, dtype: DType | None = None) -> Tensor: """The sum of all elements, or along some axes. Integers and bools are summed as int64."""
    def sum_to_size(self, *size: Any) -> Tensor: """Sums over the axes along which a tensor of this size would be broadcast to reach the input's."""
    def svd(self, some: _bool = True, compute_uv: _bool = True) -> Any: """`U @ diag(S) @ V.mH` equal to the matrix. Without `some` U and V are square; without `compute_uv`, zero."""
    def swapaxes(self, axis0: _int, axis1: _int) -> Tensor: """A view with two axes swapped."""
    def swapaxes_(self, *args: Any, **kwargs: Any) -> Tensor: """Turns the tensor itself into what `swapaxes` shows."""
    def swapdims(self, dim0: _int, dim1: _int) -> Tensor: """A view with two axes swapped."""
    def swapdims_(self, *args: Any, **kwargs: Any) -> Tensor: """Turns the tensor itself into what `swapdims` shows."""
    def t(self) -> Tensor: """The transpose of a matrix, as a view. Vectors and 0-d tensors stay as they are."""
    def t_(self, *args: Any, **kwargs: Any) -> Tensor: """Turns the tensor itself into what `t` shows."""
    def take(self, index: Tensor) -> Tensor: """The elements at these positions of the flattened tensor, in the shape of the index."""
    def take_along_dim(self, indices: Tensor, dim: _int | None = None) -> Tensor: """`gather` with the other axes broadcast, or without a `dim` on the flattened tensors."""
    def tan(self) -> Tensor: """The tangent of each element."""
    def tan_(self) -> Tensor: """`tan`, in place."""
    def tanh(self) -> Tensor: """The hyperbolic tangent of each element."""
    def tanh_(self) -> Tensor: """`tanh`, in place."""
    def tensor_split(self, indices_or_sections: Any = None, dim: _int = 0, *, sections: Any = None, indices: Any = None) -> tuple[Tensor, ...]: """Views along an axis: a number of nearly equal sections, or the slices between the given positions."""
    def tile(self, *counts: Any, dims: Sequence[_int] | None = None) -> Tensor: """`repeat`, with the leading axes that have no count left as they are."""
    def to(self, *args: Any, device: Any = None, dtype: DType | None = None, non_blocking: _bool = False, copy: _bool = False, memory_format: memory_format | None = None) -> Tensor: """The tensor with another dtype, device or memory format, or those of a given tensor; itself if nothing changes."""
    def to_dense(self, dtype: Any = None, *, masked_grad: _bool | None = None) -> Tensor: """The tensor itself, which is dense, or with `dtype` a conversion."""
    def to_mkldnn(*args: Any, **kwargs: Any) -> Any: ...
    def to_padded_tensor(*args: Any, **kwargs: Any) -> Any: ...
    def to_sparse(*args: Any, **kwargs: Any) -> Any: ...
    def to_sparse_bsc(*args: Any, **kwargs: Any) -> Any: ...
    def to_sparse_bsr(*args: Any, **kwargs: Any) -> Any: ...
    def to_sparse_coo(*args: Any, **kwargs: Any) -> Any: ...
    def to_sparse_csc(*args: Any, **kwargs: Any) -> Any: ...
    def to_sparse_csr(*args: Any, **kwargs: Any) -> Any: ...
    def tolist(self, /) -> Any: """The elements as nested lists of Python numbers; a 0-d tensor gives a number."""
    def topk(self, k: _int, dim: _int = -1, largest: _bool = True, sorted: _bool = True) -> ValuesAndIndices: """The `k` largest or smallest elements along an axis, and their positions. They always come sorted."""
    def trace(self) -> Tensor: """The sum of a matrix's diagonal."""
    def transpose(self, dim0: _int, dim1: _int) -> Tensor: """A view with two axes swapped."""
    def transpose_(self, *args: Any, **kwargs: Any) -> Tensor: """Turns the tensor itself into what `transpose` shows."""
    def triangular_solve(self, A: Tensor, upper: _bool = True, transpose: _bool = False, unitriangular: _bool = False) -> Any: """The X with `A @ X = input`, or `A.mT @ X = input`, for a triangular `A`, and a broadcast copy of `A`."""
    def tril(self, diagonal: _int = 0) -> Tensor: """Each matrix with zeros above a diagonal."""
    def tril_(self, diagonal: _int = 0) -> Tensor: """`tril`, in place."""
    def triu(self, diagonal: _int = 0) -> Tensor: """Each matrix with zeros below a diagonal."""
    def triu_(self, diagonal: _int = 0) -> Tensor: """`triu`, in place."""
    def true_divide(self, other: Tensor | Number) -> Tensor: """`input / other`, in floating point."""
    def true_divide_(self, other: Tensor | Number) -> Tensor: """`true_divide`, in place."""
    trunc = fix
    def trunc_(self) -> Tensor: """`trunc`, in place."""
    def type(self, dtype: Any = None, non_blocking: _bool = False, *, memory_format: Any = None) -> Any: """The name of the tensor's type, or the tensor converted to a dtype, a tensor type or the name of one."""
    def type_as(self, other: Tensor) -> Tensor: """The tensor with another's dtype and device."""
    def unbind(self, dim: _int | Iterable[_int] | None = 0) -> tuple[Tensor, ...]: """The slices along an axis, as views without that axis."""
    def unflatten(self, dim: _int | Iterable[_int] | None, sizes: Any) -> Tensor: """A view with one axis cut into several. One size may be -1."""
    def unfold(self, dimension: _int, size: _int, step: _int) -> Tensor: """A view of the windows of `size` positions that start every `step` along an axis. A new last axis spans each."""
    def uniform_(self, a: _float = 0, b: _float = 1, *, generator: Generator | None = None, **bounds: _float) -> Tensor: """Fills the tensor from the uniform distribution on [from, to)."""
    def unique(self, sorted: _bool = True, return_inverse: _bool = False, return_counts: _bool = False, dim: _int | None = None) -> Any: """The distinct elements, or slices along an axis, in order; on request, which one each is, and their counts."""
    def unique_consecutive(self, return_inverse: _bool = False, return_counts: _bool = False, dim: _int | None = None) -> Any: """As `unique`, but only neighbours that are equal are merged."""
    unsafe_chunk = chunk
    unsafe_split = split
    unsafe_split_with_sizes = split_with_sizes
    def unsqueeze(self, dim: _int | Iterable[_int] | None) -> Tensor: """A view with a new axis of size 1."""
    def unsqueeze_(self, *args: Any, **kwargs: Any) -> Tensor: """Turns the tensor itself into what `unsqueeze` shows."""
    def untyped_storage(self) -> UntypedStorage: """The bytes that the tensor views."""
    def var(self, dim: _int | Iterable[_int] | None = None, unbiased: _bool | None = None, keepdim: _bool = False, *, correction: _float | None = None) -> Tensor: """The variance of all elements, or along some axes. Squares are divided by their count less `correction`, by default 1."""
    def vdot(self, other: Tensor) -> Tensor: """`dot` with the first vector conjugated."""
    def view(self, *sizes: Any, size: Any = None, dtype: DType | None = None) -> Tensor: """The same elements in another shape, or the same bytes as another dtype, without a copy."""
    def view_as(self, other: Tensor) -> Tensor: """A view with another tensor's shape."""
    volatile: _bool
    def vsplit(self, indices_or_sections: _int | Sequence[_int]) -> tuple[Tensor, ...]: """`tensor_split` along the first axis. Sections must be equal."""
    def where(self, condition: Tensor, other: Tensor | Number) -> Tensor: """The tensor where the condition holds, and `other` elsewhere."""
    def xlogy(self, other: Tensor | Number) -> Tensor: """`input * log(other)`, but zero where `input` is zero and `other` is not NaN."""
    def xlogy_(self, other: Tensor | Number) -> Tensor: """`xlogy`, in place."""
    def zero_(self) -> Tensor: """Sets every element to zero."""

def __getattr__(name: str) -> Any: ...
