# Written by `python -m tools.write_stubs`; do not edit.
# fmt: off
# ruff: noqa: E501, E741, E743, F811, I001
# mypy: disable-error-code="override"

from . import amp as amp, autograd as autograd, compat as compat, distributed as distributed, distributions as distributions, fft as fft, func as func, linalg as linalg, nn as nn, optim as optim, overrides as overrides, profiler as profiler, random as random, return_types as return_types, serialization as serialization, signal as signal, special as special, storage as storage, testing as testing, torch_version as torch_version, utils as utils
from bt._core.dtypes import DType
from bt._core.layout import Size as Size
from bt._core.tensor import Tensor as Tensor, ValuesAndIndices
from bt._ops.declare import Number
from bt._ops.devices import device as device, layout as layout, memory_format as memory_format
from bt._ops.generator import Generator as Generator
from bt._ops.history import History as History
from bt._ops.type_info import finfo as finfo, iinfo as iinfo
from bt.amp.autocast_mode import autocast as autocast
from bt.amp.grad_scaler import GradScaler as GradScaler
from bt.autograd.grad_mode import enable_grad as enable_grad, inference_mode as inference_mode, no_grad as no_grad, set_grad_enabled as set_grad_enabled
from bt.storage import TypedStorage as TypedStorage, UntypedStorage as UntypedStorage
from bt.torch_version import TorchVersion
from builtins import bool as _bool, float as _float, int as _int
from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from types import ModuleType
from typing import Any, IO, overload

class BFloat16Storage(TypedStorage): ...
BFloat16Tensor = Tensor
class BoolStorage(TypedStorage): ...
BoolTensor = Tensor
class ByteStorage(TypedStorage): ...
ByteTensor = Tensor
class CharStorage(TypedStorage): ...
CharTensor = Tensor
class ComplexDoubleStorage(TypedStorage): ...
class ComplexFloatStorage(TypedStorage): ...
class DoubleStorage(TypedStorage): ...
DoubleTensor = Tensor
class Event: ...
class FloatStorage(TypedStorage): ...
FloatTensor = Tensor
class HalfStorage(TypedStorage): ...
HalfTensor = Tensor
class IntStorage(TypedStorage): ...
IntTensor = Tensor
class LongStorage(TypedStorage): ...
LongTensor = Tensor
class OutOfMemoryError(RuntimeError): ...
class ShortStorage(TypedStorage): ...
ShortTensor = Tensor
Storage = FloatStorage
class Stream: ...
class SymBool: ...
class SymFloat: ...
class SymInt: ...
__version__: TorchVersion
def abs(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The magnitude of each element."""
def abs_(input: Tensor, *, out: Tensor | None = None) -> Tensor: """`abs` in place, which a complex tensor cannot hold."""
absolute = abs
absolute_ = abs_
def acos(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The inverse cosine of each element."""
def acos_(input: Tensor) -> Tensor: """`acos`, in place."""
def acosh(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The inverse hyperbolic cosine of each element."""
def acosh_(input: Tensor) -> Tensor: """`acosh`, in place."""
def adaptive_avg_pool1d(input: Tensor, output_size: _int | Sequence[_int], *, out: Tensor | None = None) -> Tensor: """The means of `output_size` parts of the last axis."""
def adaptive_max_pool1d(input: Tensor, output_size: _int | Sequence[_int], *, out: Any = None) -> tuple[Tensor, Tensor]: """The maxima of `output_size` parts of the last axis, and their positions."""
def add(input: Tensor | Number, other: Tensor | Number, *, alpha: Number = 1, out: Tensor | None = None) -> Tensor: """`input + alpha * other`."""
def add_(input: Tensor | Number, other: Tensor | Number, *, alpha: Number = 1) -> Tensor: """`add`, in place."""
def addbmm(input: Tensor, batch1: Tensor, batch2: Tensor, *, beta: Number = 1, alpha: Number = 1, out: Tensor | None = None) -> Tensor: """`beta * input + alpha * (batch1 @ batch2).sum(0)`."""
def addbmm_(input: Tensor, batch1: Tensor, batch2: Tensor, *, beta: Number = 1, alpha: Number = 1) -> Tensor: """`addbmm`, in place."""
def addcdiv(input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Number = 1, out: Tensor | None = None) -> Tensor: """`input + value * tensor1 / tensor2`."""
def addcdiv_(input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Number = 1) -> Tensor: """`addcdiv`, in place."""
def addcmul(input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Number = 1, out: Tensor | None = None) -> Tensor: """`input + value * tensor1 * tensor2`."""
def addcmul_(input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Number = 1) -> Tensor: """`addcmul`, in place."""
def addmm(input: Tensor, mat1: Tensor, mat2: Tensor, *, beta: Number = 1, alpha: Number = 1, out: Tensor | None = None) -> Tensor: """`beta * input + alpha * (mat1 @ mat2)`."""
def addmm_(input: Tensor, mat1: Tensor, mat2: Tensor, *, beta: Number = 1, alpha: Number = 1) -> Tensor: """`addmm`, in place."""
def addmv(input: Tensor, mat: Tensor, vec: Tensor, *, beta: Number = 1, alpha: Number = 1, out: Tensor | None = None) -> Tensor: """`beta * input + alpha * (mat @ vec)`."""
def addmv_(input: Tensor, mat: Tensor, vec: Tensor, *, beta: Number = 1, alpha: Number = 1) -> Tensor: """`addmv`, in place."""
def addr(input: Tensor, vec1: Tensor, vec2: Tensor, *, beta: Number = 1, alpha: Number = 1, out: Tensor | None = None) -> Tensor: """`beta * input + alpha * outer(vec1, vec2)`."""
def addr_(input: Tensor, vec1: Tensor, vec2: Tensor, *, beta: Number = 1, alpha: Number = 1) -> Tensor: """`addr`, in place."""
def adjoint(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The conjugate transpose of each matrix in the last two axes; a view if the tensor is real."""
def affine_grid_generator(theta: Tensor, size: Sequence[_int], align_corners: _bool, *, out: Tensor | None = None) -> Tensor: """`nn.functional.affine_grid` without its checks."""
def alias_copy(input: Tensor, *args: Any, **kwargs: Any) -> Tensor: """What `alias` shows, in contiguous memory of its own."""
def all(input: Tensor, dim: _int | Iterable[_int] | None = None, keepdim: _bool = False, *, out: Tensor | None = None) -> Tensor: """Whether every element is non-zero, over the whole tensor or along some axes."""
def allclose(input: Tensor, other: Tensor, rtol: _float = 1e-05, atol: _float = 1e-08, equal_nan: _bool = False) -> _bool: """Whether `isclose` holds for every element."""
def alpha_dropout(input: Tensor, p: _float, train: _bool, *, out: Tensor | None = None) -> Tensor: """Dropout that keeps both the mean and the variance of SELU activations."""
def alpha_dropout_(input: Tensor, p: _float, train: _bool, *, out: Tensor | None = None) -> Tensor: """`alpha_dropout` in place."""
def amax(input: Tensor, dim: _int | Iterable[_int] | None = ..., keepdim: _bool = False, *, out: Tensor | None = None) -> Tensor: """The maximum of all elements, or along some axes. Ties share the gradient."""
def amin(input: Tensor, dim: _int | Iterable[_int] | None = ..., keepdim: _bool = False, *, out: Tensor | None = None) -> Tensor: """The minimum of all elements, or along some axes. Ties share the gradient."""
def aminmax(input: Tensor, *, dim: _int | None = None, keepdim: _bool = False, out: Any = None) -> Any: """The minimum and the maximum, of all elements or along an axis."""
def angle(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The angle of each element in the complex plane, in radians."""
def any(input: Tensor, dim: _int | Iterable[_int] | None = None, keepdim: _bool = False, *, out: Tensor | None = None) -> Tensor: """Whether some element is non-zero, over the whole tensor or along some axes."""
def arange(start: Any = 0, end: Any = None, step: Any = 1, *, out: Any = None, dtype: DType | None = None, **options: Any) -> Tensor: """The numbers from `start` up to but not including `end`, `step` apart."""
arccos = acos
def arccos_(input: Tensor) -> Tensor: """`arccos`, in place."""
arccosh = acosh
def arccosh_(input: Tensor) -> Tensor: """`arccosh`, in place."""
def arcsin(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The inverse sine of each element."""
def arcsin_(input: Tensor) -> Tensor: """`arcsin`, in place."""
def arcsinh(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The inverse hyperbolic sine of each element."""
def arcsinh_(input: Tensor) -> Tensor: """`arcsinh`, in place."""
def arctan(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The inverse tangent of each element."""
def arctan2(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor: """The angle of the point whose y is `input` and whose x is `other`."""
def arctan2_(input: Tensor, other: Tensor) -> Tensor: """`arctan2`, in place."""
def arctan_(input: Tensor) -> Tensor: """`arctan`, in place."""
def arctanh(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The inverse hyperbolic tangent of each element."""
def arctanh_(input: Tensor) -> Tensor: """`arctanh`, in place."""
def are_deterministic_algorithms_enabled() -> _bool: """The mode last given to `use_deterministic_algorithms`."""
def argmax(input: Tensor, dim: _int | None = None, keepdim: _bool = False, *, out: Tensor | None = None) -> Tensor: """The position of the first maximum, along an axis or in the flattened tensor."""
def argmin(input: Tensor, dim: _int | None = None, keepdim: _bool = False, *, out: Tensor | None = None) -> Tensor: """The position of the first minimum, along an axis or in the flattened tensor."""
def argsort(input: Tensor, dim: _int = -1, descending: _bool = False, *, stable: _bool = False, out: Tensor | None = None) -> Tensor: """The positions that put the elements in order along an axis. The sort is always stable."""
def argwhere(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The coordinates of the nonzero elements, a row for each."""
def as_strided(input: Tensor, size: Any, stride: Any, storage_offset: _int | None = None, *, out: Tensor | None = None) -> Tensor: """A view with any sizes, strides and offset that stay within the storage."""
def as_strided_(self: Tensor, *args: Any, **kwargs: Any) -> Tensor: """Turns the tensor itself into what `as_strided` shows."""
def as_strided_copy(input: Tensor, *args: Any, **kwargs: Any) -> Tensor: """What `as_strided` shows, in contiguous memory of its own."""
def as_strided_scatter(input: Tensor, src: Tensor, size: Any, stride: Any, storage_offset: _int | None = None, *, out: Tensor | None = None) -> Tensor: """A copy with `src` in place of what `as_strided` shows. The whole storage is copied, so that strides agree."""
def as_tensor(data: Any, dtype: DType | None = None, device: device | str | _int | None = None, *, out: Tensor | None = None) -> Tensor: """The data as a tensor, sharing the memory of a tensor or array where the dtype allows."""
def asarray(obj: Any, *, dtype: DType | None = None, device: device | str | _int | None = None, copy: _bool | None = None, requires_grad: _bool | None = None, out: Tensor | None = None) -> Tensor: """A tensor, array, buffer, storage or sequence as a tensor. It shares memory if it can, unless `copy` is set."""
asin = arcsin
def asin_(input: Tensor) -> Tensor: """`asin`, in place."""
asinh = arcsinh
def asinh_(input: Tensor) -> Tensor: """`asinh`, in place."""
atan = arctan
atan2 = arctan2
def atan2_(input: Tensor, other: Tensor) -> Tensor: """`atan2`, in place."""
def atan_(input: Tensor) -> Tensor: """`atan`, in place."""
atanh = arctanh
def atanh_(input: Tensor) -> Tensor: """`atanh`, in place."""
def atleast_1d(*tensors: Any, out: Any = None) -> Any: """Each tensor with at least one axis."""
def atleast_2d(*tensors: Any, out: Any = None) -> Any: """Each tensor with at least two axes; a vector becomes a row."""
def atleast_3d(*tensors: Any, out: Any = None) -> Any: """Each tensor with at least three axes: (N,) becomes (1, N, 1), and (M, N) becomes (M, N, 1)."""
def avg_pool1d(input: Tensor, kernel_size: _int | Sequence[_int], stride: _int | Sequence[_int] | None = None, padding: _int | Sequence[_int] = 0, ceil_mode: _bool = False, count_include_pad: _bool = True, *, out: Tensor | None = None) -> Tensor: """The mean of each window along the last axis."""
def baddbmm(input: Tensor, batch1: Tensor, batch2: Tensor, *, beta: Number = 1, alpha: Number = 1, out: Tensor | None = None) -> Tensor: """`beta * input + alpha * (batch1 @ batch2)`, for each matrix of a batch."""
def baddbmm_(input: Tensor, batch1: Tensor, batch2: Tensor, *, beta: Number = 1, alpha: Number = 1) -> Tensor: """`baddbmm`, in place."""
def bartlett_window(window_length: _int, periodic: _bool = True, **options: Any) -> Tensor: """A triangle."""
def batch_norm(input: Tensor, weight: Tensor | None, bias: Tensor | None, running_mean: Tensor | None, running_var: Tensor | None, training: _bool, momentum: _float, eps: _float, cudnn_enabled: _bool, *, out: Tensor | None = None) -> Tensor: """Standardises each channel: in training by the batch's statistics, which update the running ones."""
def bernoulli(input: Tensor, p: _float | None = None, *, generator: Generator | None = None, out: Tensor | None = None) -> Tensor: """1 with each element's probability, or with `p`, and otherwise 0."""
bfloat16: DType
def binary_cross_entropy_with_logits(input: Tensor, target: Tensor, weight: Tensor | None = None, pos_weight: Tensor | None = None, reduction: _int = 1, *, out: Tensor | None = None) -> Tensor: """The cross-entropy of the sigmoid of logits. `pos_weight` scales the term of the positive targets."""
def bincount(input: Tensor, weights: Tensor | None = None, minlength: _int = 0, *, out: Tensor | None = None) -> Tensor: """How often each non-negative integer occurs, or the sum of its weights."""
def binomial(count: Tensor, prob: Tensor, generator: Generator | None = None, *, out: Tensor | None = None) -> Tensor: """The successes in `count` trials of probability `prob`."""
def bitwise_and(input: Tensor | Number, other: Tensor | Number, *, out: Tensor | None = None) -> Tensor: """`input & other`."""
def bitwise_and_(input: Tensor | Number, other: Tensor | Number) -> Tensor: """`bitwise_and`, in place."""
def bitwise_left_shift(input: Tensor | Number, other: Tensor | Number, *, out: Tensor | None = None) -> Tensor: """`input << other`."""
def bitwise_left_shift_(input: Tensor | Number, other: Tensor | Number) -> Tensor: """`bitwise_left_shift`, in place."""
def bitwise_not(input: Tensor, *, out: Tensor | None = None) -> Tensor: """`~input`."""
def bitwise_not_(input: Tensor) -> Tensor: """`bitwise_not`, in place."""
def bitwise_or(input: Tensor | Number, other: Tensor | Number, *, out: Tensor | None = None) -> Tensor: """`input | other`."""
def bitwise_or_(input: Tensor | Number, other: Tensor | Number) -> Tensor: """`bitwise_or`, in place."""
def bitwise_right_shift(input: Tensor | Number, other: Tensor | Number, *, out: Tensor | None = None) -> Tensor: """`input >> other`, which keeps the sign."""
def bitwise_right_shift_(input: Tensor | Number, other: Tensor | Number) -> Tensor: """`bitwise_right_shift`, in place."""
def bitwise_xor(input: Tensor | Number, other: Tensor | Number, *, out: Tensor | None = None) -> Tensor: """`input ^ other`."""
def bitwise_xor_(input: Tensor | Number, other: Tensor | Number) -> Tensor: """`bitwise_xor`, in place."""
def blackman_window(window_length: _int, periodic: _bool = True, **options: Any) -> Tensor: """Blackman's sum of three cosines."""
def block_diag(*tensors: Tensor, out: Tensor | None = None) -> Tensor: """A matrix with these blocks along its diagonal and zeros elsewhere."""
def bmm(input: Tensor, mat2: Tensor, *, out: Tensor | None = None) -> Tensor: """The products of two equal batches of matrices."""
bool: DType
def broadcast_shapes(*shapes: Any) -> Size: """The shape that tensors of these shapes broadcast to."""
def broadcast_tensors(*tensors: Tensor, out: Any = None) -> tuple[Tensor, ...]: """The tensors, each broadcast to the shape that they have together."""
def broadcast_to(input: Tensor, size: Sequence[_int], *, out: Tensor | None = None) -> Tensor: """A view broadcast to a shape."""
def bucketize(input: Tensor | Number, boundaries: Tensor, *, out_int32: _bool = False, right: _bool = False, out: Tensor | None = None) -> Tensor: """The bucket of each value. A value on a boundary falls before it, or with `right` after it."""
def can_cast(from_: Any, to: Any) -> _bool: """Whether a result of one dtype may be written to a tensor of the other."""
def cartesian_prod(*tensors: Tensor, out: Tensor | None = None) -> Tensor: """A row for each way to pick one element from every vector."""
def cat(tensors: Sequence[Tensor], dim: _int | Iterable[_int] | None = 0, *, out: Tensor | None = None) -> Tensor: """Joins tensors along an existing axis."""
def cdist(x1: Tensor, x2: Tensor, p: _float = 2.0, compute_mode: str = 'use_mm_for_euclid_dist_if_necessary', *, out: Tensor | None = None) -> Tensor: """The p-norm distance from each row of `x1` to each row of `x2`. Batches broadcast."""
cdouble: DType
def ceil(input: Tensor, *, out: Tensor | None = None) -> Tensor: """Each element rounded up."""
def ceil_(input: Tensor) -> Tensor: """`ceil`, in place."""
def celu(input: Tensor, alpha: _float = 1.0, *, out: Tensor | None = None) -> Tensor: """Each element, or `alpha * expm1(input / alpha)` if it is negative."""
def celu_(input: Tensor, alpha: _float = 1.0) -> Tensor: """`celu`, in place."""
cfloat: DType
def chain_matmul(*matrices: Tensor, out: Tensor | None = None) -> Tensor: """The product of one or more matrices, in the cheapest order."""
chalf: DType
def channel_shuffle(input: Tensor, groups: _int, *, out: Tensor | None = None) -> Tensor: """Cuts the channels into groups, and deals them out one from each group in turn."""
channels_last: memory_format
channels_last_3d: memory_format
def cholesky(input: Tensor, upper: _bool = False, *, out: Tensor | None = None) -> Tensor: """The lower, or upper, Cholesky factor of a positive-definite matrix."""
def cholesky_inverse(input: Tensor, upper: _bool = False, *, out: Tensor | None = None) -> Tensor: """The inverse of the matrix whose Cholesky factor this is."""
def cholesky_solve(input: Tensor, input2: Tensor, upper: _bool = False, *, out: Tensor | None = None) -> Tensor: """Solves `A @ X = input`, where `input2` is the Cholesky factor of `A`."""
def chunk(input: Tensor, chunks: _int, dim: _int | Iterable[_int] | None = 0, *, out: Any = None) -> tuple[Tensor, ...]: """At most `chunks` consecutive views along an axis, all of one length but the last."""
def clamp(input: Tensor, min: Tensor | Number | None = None, max: Tensor | Number | None = None, *, out: Tensor | None = None) -> Tensor: """Each element brought up to `min`, and then down to `max`."""
def clamp_(input: Tensor, min: Tensor | Number | None = None, max: Tensor | Number | None = None) -> Tensor: """`clamp`, in place."""
def clamp_max(input: Tensor, max: Tensor | Number, *, out: Tensor | None = None) -> Tensor: """Each element brought down to `max`."""
def clamp_max_(input: Tensor, max: Tensor | Number) -> Tensor: """`clamp_max`, in place."""
def clamp_min(input: Tensor, min: Tensor | Number, *, out: Tensor | None = None) -> Tensor: """Each element brought up to `min`."""
def clamp_min_(input: Tensor, min: Tensor | Number) -> Tensor: """`clamp_min`, in place."""
def clear_autocast_cache() -> None: """Frees the casts that are kept between calls. bt keeps none."""
clip = clamp
def clip_(input: Tensor, min: Tensor | Number | None = None, max: Tensor | Number | None = None) -> Tensor: """`clip`, in place."""
def clone(input: Tensor, *, memory_format: memory_format | None = None, out: Tensor | None = None) -> Tensor: """A copy with memory of its own, through which gradients flow."""
def column_stack(tensors: Sequence[Tensor], *, out: Tensor | None = None) -> Tensor: """Joins tensors along the second axis, taking vectors as columns."""
def combinations(input: Tensor, r: _int = 2, with_replacement: _bool = False, *, out: Tensor | None = None) -> Tensor: """A row for each way to choose `r` elements of a vector, in lexicographic order."""
def compile(model: Callable[..., Any] | None = None, **options: Any) -> Any: """The function itself, or a module that calls the given one. The options only steer a compiler."""
def complex(real: Tensor, imag: Tensor, *, out: Tensor | None = None) -> Tensor: """Complex numbers from their real and imaginary parts."""
complex128: DType
complex32: DType
complex64: DType
concat = cat
concatenate = cat
def conj(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The complex conjugate. A complex tensor is copied; a real one is returned as it is."""
def conj_physical(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The same as `conj`."""
def conj_physical_(input: Tensor, *, out: Tensor | None = None) -> Tensor: """Conjugates in place."""
def constant_pad_nd(input: Tensor, pad: Sequence[_int], value: Number = 0, *, out: Tensor | None = None) -> Tensor: """Adds margins of a constant. `pad` has a (before, after) pair for each axis from the last; negative ones cut."""
contiguous_format: memory_format
def conv1d(input: Tensor, weight: Tensor, bias: Tensor | None = None, stride: _int | Sequence[_int] = 1, padding: _int | Sequence[_int] | str = 0, dilation: _int | Sequence[_int] = 1, groups: _int = 1, *, out: Tensor | None = None) -> Tensor: """Slides filters of shape (outputs, inputs / groups, *kernel) over the input. Padding may be \"same\"."""
def conv2d(input: Tensor, weight: Tensor, bias: Tensor | None = None, stride: _int | Sequence[_int] = 1, padding: _int | Sequence[_int] | str = 0, dilation: _int | Sequence[_int] = 1, groups: _int = 1, *, out: Tensor | None = None) -> Tensor: """Slides filters of shape (outputs, inputs / groups, *kernel) over the input. Padding may be \"same\"."""
def conv3d(input: Tensor, weight: Tensor, bias: Tensor | None = None, stride: _int | Sequence[_int] = 1, padding: _int | Sequence[_int] | str = 0, dilation: _int | Sequence[_int] = 1, groups: _int = 1, *, out: Tensor | None = None) -> Tensor: """Slides filters of shape (outputs, inputs / groups, *kernel) over the input. Padding may be \"same\"."""
def conv_tbc(input: Tensor, weight: Tensor, bias: Tensor, pad: _int = 0, *, out: Tensor | None = None) -> Tensor: """A 1-D convolution of a (time, batch, channels) input with a (kernel, inputs, outputs) weight."""
def conv_transpose1d(input: Tensor, weight: Tensor, bias: Tensor | None = None, stride: _int | Sequence[_int] = 1, padding: _int | Sequence[_int] = 0, output_padding: _int | Sequence[_int] = 0, groups: _int = 1, dilation: _int | Sequence[_int] = 1, *, out: Tensor | None = None) -> Tensor: """The transpose of a convolution, with filters of shape (inputs, outputs / groups, *kernel)."""
def conv_transpose2d(input: Tensor, weight: Tensor, bias: Tensor | None = None, stride: _int | Sequence[_int] = 1, padding: _int | Sequence[_int] = 0, output_padding: _int | Sequence[_int] = 0, groups: _int = 1, dilation: _int | Sequence[_int] = 1, *, out: Tensor | None = None) -> Tensor: """The transpose of a convolution, with filters of shape (inputs, outputs / groups, *kernel)."""
def conv_transpose3d(input: Tensor, weight: Tensor, bias: Tensor | None = None, stride: _int | Sequence[_int] = 1, padding: _int | Sequence[_int] = 0, output_padding: _int | Sequence[_int] = 0, groups: _int = 1, dilation: _int | Sequence[_int] = 1, *, out: Tensor | None = None) -> Tensor: """The transpose of a convolution, with filters of shape (inputs, outputs / groups, *kernel)."""
def convolution(input: Tensor, weight: Tensor, bias: Tensor | None, stride: Sequence[_int], padding: Sequence[_int], dilation: Sequence[_int], transposed: _bool, output_padding: Sequence[_int], groups: _int, *, out: Tensor | None = None) -> Tensor: """A convolution or its transpose, of the rank that the weight implies."""
def copysign(input: Tensor, other: Tensor | Number, *, out: Tensor | None = None) -> Tensor: """The magnitude of `input` with the sign of `other`."""
def copysign_(input: Tensor, other: Tensor | Number) -> Tensor: """`copysign`, in place."""
def corrcoef(input: Tensor, *, out: Tensor | None = None) -> Tensor: """Pearson's correlation of each pair of rows."""
def cos(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The cosine of each element."""
def cos_(input: Tensor) -> Tensor: """`cos`, in place."""
def cosh(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The hyperbolic cosine of each element."""
def cosh_(input: Tensor) -> Tensor: """`cosh`, in place."""
def cosine_embedding_loss(input1: Tensor, input2: Tensor, target: Tensor, margin: _float = 0.0, reduction: _int = 1, *, out: Tensor | None = None) -> Tensor: """One minus the cosine where the target is 1, and its excess over the margin where it is -1."""
def cosine_similarity(x1: Tensor, x2: Tensor, dim: _int = 1, eps: _float = 1e-08, *, out: Tensor | None = None) -> Tensor: """The cosine of the angle between vectors along an axis. Each length is held above `eps`."""
def count_nonzero(input: Tensor, dim: _int | Iterable[_int] | None = None, *, out: Tensor | None = None) -> Tensor: """How many elements are not zero, over the whole tensor or along some axes."""
def cov(input: Tensor, *, correction: _int = 1, fweights: Tensor | None = None, aweights: Tensor | None = None, out: Tensor | None = None) -> Tensor: """The covariance matrix of the rows. `fweights` repeat the columns, and `aweights` rate their importance."""
def cross(input: Tensor, other: Tensor, dim: _int | None = None, *, out: Tensor | None = None) -> Tensor: """The cross products of the 3-vectors along an axis, by default the first of length 3."""
def ctc_loss(log_probs: Tensor, targets: Tensor, input_lengths: Tensor | Sequence[_int] | _int, target_lengths: Tensor | Sequence[_int] | _int, blank: _int = 0, reduction: _int = 1, zero_infinity: _bool = False, *, out: Tensor | None = None) -> Tensor: """Minus the log-probability of each label sequence over all its alignments, from (time, batch, class) inputs."""
def cummax(input: Tensor, dim: _int, *, out: Any = None) -> ValuesAndIndices: """The running maximum along an axis, and where it last stood."""
def cummin(input: Tensor, dim: _int, *, out: Any = None) -> ValuesAndIndices: """The running minimum along an axis, and where it last stood."""
def cumprod(input: Tensor, dim: _int, *, dtype: DType | None = None, out: Tensor | None = None) -> Tensor: """The running product along an axis. Floats are multiplied in float64, and integers and bools as int64."""
def cumprod_(input: Tensor, dim: _int, *, dtype: DType | None = None) -> Tensor: """`cumprod`, in place."""
def cumsum(input: Tensor, dim: _int, *, dtype: DType | None = None, out: Tensor | None = None) -> Tensor: """The running sum along an axis. Floats are added in float64, and integers and bools as int64."""
def cumsum_(input: Tensor, dim: _int, *, dtype: DType | None = None) -> Tensor: """`cumsum`, in place."""
def cumulative_trapezoid(y: Tensor, x: Tensor | None = None, *, dx: _float | None = None, dim: _int = -1, out: Tensor | None = None) -> Tensor: """As `trapezoid`, up to each point after the first."""
default_generator: Generator
def deg2rad(input: Tensor, *, out: Tensor | None = None) -> Tensor: """Degrees as radians."""
def deg2rad_(input: Tensor) -> Tensor: """`deg2rad`, in place."""
def dequantize(*args: Any, **kwargs: Any) -> Any: ...
def det(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The determinant of each matrix."""
def detach(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The same elements with no history."""
def detach_(self: Tensor, *, out: Tensor | None = None) -> Tensor: """Cuts the tensor off from its history, making it a leaf."""
def detach_copy(input: Tensor, *args: Any, **kwargs: Any) -> Tensor: """What `detach` shows, in contiguous memory of its own."""
def diag(input: Tensor, diagonal: _int = 0, *, out: Tensor | None = None) -> Tensor: """A matrix with a vector on a diagonal, or a copy of a matrix's diagonal."""
def diag_embed(input: Tensor, offset: _int = 0, dim1: _int = -2, dim2: _int = -1, *, out: Tensor | None = None) -> Tensor: """Square matrices of zeros with the last axis of the input on a diagonal."""
def diagflat(input: Tensor, offset: _int = 0, *, out: Tensor | None = None) -> Tensor: """A matrix with all the elements on a diagonal."""
def diagonal(input: Tensor, offset: _int = 0, dim1: _int = 0, dim2: _int = 1, *, out: Tensor | None = None) -> Tensor: """A view of a diagonal of two axes, as a new last axis. A positive offset is above the main one."""
def diagonal_copy(input: Tensor, *args: Any, **kwargs: Any) -> Tensor: """What `diagonal` shows, in contiguous memory of its own."""
def diagonal_scatter(input: Tensor, src: Tensor, offset: _int = 0, dim1: _int = 0, dim2: _int = 1, *, out: Tensor | None = None) -> Tensor: """A copy with `src` in place of what `diagonal` shows."""
def diff(input: Tensor, n: _int = 1, dim: _int = -1, prepend: Tensor | None = None, append: Tensor | None = None, *, out: Tensor | None = None) -> Tensor: """The differences of neighbours along an axis, taken `n` times after any ends have been attached."""
def digamma(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The derivative of `lgamma`."""
def digamma_(input: Tensor) -> Tensor: """`digamma`, in place."""
def dist(input: Tensor, other: Tensor, p: _float = 2, *, out: Tensor | None = None) -> Tensor: """The norm of `input - other`."""
def div(input: Tensor | Number, other: Tensor | Number, *, rounding_mode: str | None = None, out: Tensor | None = None) -> Tensor: """`input / other`, in floating point, or rounded down (\"floor\") or toward zero (\"trunc\")."""
def div_(input: Tensor | Number, other: Tensor | Number, *, rounding_mode: str | None = None) -> Tensor: """`div`, in place."""
divide = div
def divide_(input: Tensor | Number, other: Tensor | Number, *, rounding_mode: str | None = None) -> Tensor: """`divide`, in place."""
def dot(input: Tensor, tensor: Tensor, *, out: Tensor | None = None) -> Tensor: """The sum of the products of two vectors' elements."""
double: DType
def dropout(input: Tensor, p: _float, train: _bool, *, out: Tensor | None = None) -> Tensor: """In training, zeroes each element with probability p, and scales the rest to keep the mean."""
def dropout_(input: Tensor, p: _float, train: _bool, *, out: Tensor | None = None) -> Tensor: """`dropout` in place."""
def dsmm(*args: Any, **kwargs: Any) -> Any: ...
def dsplit(input: Tensor, indices_or_sections: _int | Sequence[_int], *, out: Any = None) -> tuple[Tensor, ...]: """`tensor_split` along the third axis. Sections must be equal."""
def dstack(tensors: Sequence[Tensor], *, out: Tensor | None = None) -> Tensor: """Joins tensors along the third axis, after `atleast_3d`."""
dtype = DType
e: _float
def einsum(*args: Any, out: Tensor | None = None) -> Tensor: """Sums products of the operands' elements over the subscripts that the output lacks, as in `\"ij,jk->ik\"`."""
def embedding(weight: Tensor, indices: Tensor, padding_idx: _int = -1, scale_grad_by_freq: _bool = False, sparse: _bool = False, *, out: Tensor | None = None) -> Tensor: """The row of the table at each index. The row at `padding_idx` takes no gradient."""
def embedding_bag(*args: Any, **kwargs: Any) -> Any: ...
def embedding_renorm_(input: Tensor, indices: Tensor, max_norm: _float, norm_type: _float, *, out: Tensor | None = None) -> Tensor: """Shrinks each indexed row whose norm is above `max_norm` to that norm."""
def empty(*size: Any, **options: Any) -> Tensor: """A tensor whose elements are uninitialised."""
def empty_like(input: Tensor, *, dtype: DType | None = None, device: device | str | _int | None = None, memory_format: memory_format | None = None, **options: Any) -> Tensor: """An uninitialised tensor with the shape, dtype, device and memory order of another."""
def empty_permuted(size: Any, physical_layout: Any, **options: Any) -> Tensor: """An uninitialised tensor whose axes lie in memory in this order, from outermost to innermost."""
def empty_strided(size: Any, stride: Any, *, dtype: DType | None = None, **options: Any) -> Tensor: """An uninitialised tensor with these strides."""
def eq(input: Tensor, other: Tensor | Number, *, out: Tensor | None = None) -> Tensor: """`input == other`, as a bool tensor."""
def eq_(input: Tensor, other: Tensor | Number) -> Tensor: """`eq`, in place."""
def equal(input: Tensor, other: Tensor) -> _bool: """Whether two tensors have the same shape and elements. NaN equals nothing."""
def erf(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The error function."""
def erf_(input: Tensor) -> Tensor: """`erf`, in place."""
def erfc(input: Tensor, *, out: Tensor | None = None) -> Tensor: """`1 - erf(input)`, accurate where that is small."""
def erfc_(input: Tensor) -> Tensor: """`erfc`, in place."""
def erfinv(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The inverse of `erf`."""
def erfinv_(input: Tensor) -> Tensor: """`erfinv`, in place."""
def exp(input: Tensor, *, out: Tensor | None = None) -> Tensor: """e to the power of each element."""
def exp2(input: Tensor, *, out: Tensor | None = None) -> Tensor: """2 to the power of each element."""
def exp2_(input: Tensor) -> Tensor: """`exp2`, in place."""
def exp_(input: Tensor) -> Tensor: """`exp`, in place."""
def expand_copy(input: Tensor, *args: Any, **kwargs: Any) -> Tensor: """What `expand` shows, in contiguous memory of its own."""
def expm1(input: Tensor, *, out: Tensor | None = None) -> Tensor: """`exp(input) - 1`, accurate near zero."""
def expm1_(input: Tensor) -> Tensor: """`expm1`, in place."""
def eye(n: _int, m: _int | None = None, *, dtype: DType | None = None, **options: Any) -> Tensor: """A matrix with ones on its diagonal and zeros elsewhere."""
def fake_quantize_per_channel_affine(*args: Any, **kwargs: Any) -> Any: ...
def fake_quantize_per_tensor_affine(*args: Any, **kwargs: Any) -> Any: ...
def feature_alpha_dropout(input: Tensor, p: _float, train: _bool, *, out: Tensor | None = None) -> Tensor: """Alpha dropout of whole channels."""
def feature_alpha_dropout_(input: Tensor, p: _float, train: _bool, *, out: Tensor | None = None) -> Tensor: """`feature_alpha_dropout` in place."""
def feature_dropout(input: Tensor, p: _float, train: _bool, *, out: Tensor | None = None) -> Tensor: """Dropout of whole channels."""
def feature_dropout_(input: Tensor, p: _float, train: _bool, *, out: Tensor | None = None) -> Tensor: """`feature_dropout` in place."""
def fill(input: Tensor, value: Tensor | Number, *, out: Tensor | None = None) -> Tensor: """Sets every element to a number or a 0-d tensor."""
def fill_(input: Tensor, value: Tensor | Number) -> Tensor: """`fill`, in place."""
def fix(input: Tensor, *, out: Tensor | None = None) -> Tensor: """Each element rounded toward zero."""
def fix_(input: Tensor) -> Tensor: """`fix`, in place."""
def flatten(input: Tensor, start_dim: _int = 0, end_dim: _int = -1, *, out: Tensor | None = None) -> Tensor: """The tensor with a range of axes merged into one."""
def flip(input: Tensor, *axes: Any, dims: Sequence[_int] | None = None, out: Tensor | None = None) -> Tensor: """A copy with the elements reversed along these axes."""
def fliplr(input: Tensor, *, out: Tensor | None = None) -> Tensor: """A copy with the columns reversed."""
def flipud(input: Tensor, *, out: Tensor | None = None) -> Tensor: """A copy with the rows reversed."""
float: DType
float16: DType
float32: DType
float4_e2m1fn_x2: DType
float64: DType
float8_e4m3fn: DType
float8_e4m3fnuz: DType
float8_e5m2: DType
float8_e5m2fnuz: DType
float8_e8m0fnu: DType
def float_power(input: Tensor | Number, exponent: Tensor | Number, *, out: Tensor | None = None) -> Tensor: """`input ** exponent` in double precision."""
def floor(input: Tensor, *, out: Tensor | None = None) -> Tensor: """Each element rounded down."""
def floor_(input: Tensor) -> Tensor: """`floor`, in place."""
def floor_divide(input: Tensor | Number, other: Tensor | Number, *, out: Tensor | None = None) -> Tensor: """`input // other`: the quotient, rounded down."""
def floor_divide_(input: Tensor | Number, other: Tensor | Number) -> Tensor: """`floor_divide`, in place."""
def fmax(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor: """The greater of each pair, passing over NaN."""
def fmin(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor: """The lesser of each pair, passing over NaN."""
def fmod(input: Tensor, other: Tensor | Number, *, out: Tensor | None = None) -> Tensor: """The remainder that has the sign of `input`."""
def fmod_(input: Tensor, other: Tensor | Number) -> Tensor: """`fmod`, in place."""
def frac(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The fractional part of each element, with its sign."""
def frac_(input: Tensor) -> Tensor: """`frac`, in place."""
def frexp(input: Tensor, *, out: Any = None) -> Any: """Mantissas of magnitude in [0.5, 1), and the int32 exponents that `ldexp` takes to restore the input."""
def frobenius_norm(input: Tensor, dim: _int | Iterable[_int] | None, keepdim: _bool = False, *, out: Tensor | None = None) -> Tensor: """The root of the sum of squared magnitudes over some axes."""
def from_dlpack(ext_tensor: Any, *, device: device | str | _int | None = None, copy: _bool | None = None) -> Tensor: """A tensor that shares the memory of a DLPack capsule, or of an object with `__dlpack__`."""
def from_file(*args: Any, **kwargs: Any) -> Any: ...
def from_numpy(array: Any) -> Tensor: """A tensor that shares the memory of a NumPy array."""
def frombuffer(buffer: Any, *, dtype: DType, count: _int = -1, offset: _int = 0, requires_grad: _bool = False, out: Tensor | None = None) -> Tensor: """A vector that shares the memory of a buffer, from a byte offset. By default it takes all that is left."""
def full(size: Any, fill_value: Number, *, dtype: DType | None = None, **options: Any) -> Tensor: """A tensor filled with one number, whose type gives the default dtype."""
def full_like(input: Tensor, fill_value: Number, **options: Any) -> Tensor: """One number, with the shape, dtype, device and memory order of another tensor."""
def gather(input: Tensor, dim: _int, index: Tensor, *, sparse_grad: _bool = False, out: Tensor | None = None) -> Tensor: """For each element of `index`, the input's element at the same place but for that position along `dim`."""
def gcd(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor: """The greatest common divisor."""
def gcd_(input: Tensor, other: Tensor) -> Tensor: """`gcd`, in place."""
def ge(input: Tensor, other: Tensor | Number, *, out: Tensor | None = None) -> Tensor: """`input >= other`, as a bool tensor."""
def ge_(input: Tensor, other: Tensor | Number) -> Tensor: """`ge`, in place."""
def geqrf(input: Tensor, *, out: Any = None) -> Any: """LAPACK's packed QR: R with the Householder vectors below its diagonal, and their weights."""
def ger(input: Tensor, vec2: Tensor, *, out: Tensor | None = None) -> Tensor: """The matrix of the products of two vectors' elements."""
def get_autocast_cpu_dtype() -> DType: """The older spelling of `get_autocast_dtype(\"cpu\")`."""
def get_autocast_dtype(device_type: str) -> DType: """The dtype in which products run."""
def get_autocast_gpu_dtype() -> DType: """The older spelling of `get_autocast_dtype(\"cuda\")`."""
def get_default_device() -> device: """The device on which this thread's factories make tensors."""
def get_default_dtype() -> DType: """The dtype that Python floats and the factories give."""
def get_deterministic_debug_mode() -> _int: """The level of `set_deterministic_debug_mode`."""
def get_device(input: Tensor) -> _int: """The index of the tensor's accelerator, which is -1 for none."""
def get_device_module(device: device | str | _int | None = None) -> ModuleType: """The module of a kind of device, such as `bt.cuda`. By default it is `bt.cpu`."""
def get_float32_matmul_precision() -> str: """What `set_float32_matmul_precision` was last given."""
def get_num_interop_threads() -> _int: """What `set_num_interop_threads` was last given, or else the thread count."""
def get_num_threads() -> _int: """The most threads that one operation uses."""
def get_rng_state() -> Tensor: """The whole state, as bytes that PyTorch also accepts."""
def gradient(input: Tensor, *, spacing: Any = None, dim: _int | Iterable[_int] | None = None, edge_order: _int = 1, out: Any = None) -> tuple[Tensor, ...]: """Estimates the derivative along each axis by central differences. `spacing` gives steps or coordinates."""
def greater(input: Tensor, other: Tensor | Number, *, out: Tensor | None = None) -> Tensor: """`input > other`, as a bool tensor."""
def greater_(input: Tensor, other: Tensor | Number) -> Tensor: """`greater`, in place."""
greater_equal = ge
def greater_equal_(input: Tensor, other: Tensor | Number) -> Tensor: """`greater_equal`, in place."""
def grid_sampler(input: Tensor, grid: Tensor, interpolation_mode: _int, padding_mode: _int, align_corners: _bool, *, out: Tensor | None = None) -> Tensor: """`nn.functional.grid_sample`, with its modes given by number."""
grid_sampler_2d = grid_sampler
grid_sampler_3d = grid_sampler
def group_norm(input: Tensor, num_groups: _int, weight: Tensor | None = None, bias: Tensor | None = None, eps: _float = 1e-05, cudnn_enabled: _bool = True, *, out: Tensor | None = None) -> Tensor: """Standardises each group of channels in each sample, then scales and shifts each channel."""
def gru(*args: Any, **kwargs: Any) -> tuple[Tensor, ...]: """A stack of recurrent layers, on a padded batch or on the `data` and `batch_sizes` of a packed one."""
def gru_cell(input: Tensor, hx: Any, w_ih: Tensor, w_hh: Tensor, b_ih: Tensor | None = None, b_hh: Tensor | None = None, *, out: Tensor | None = None) -> Tensor: """One step of a recurrent layer: the next hidden state, and for an LSTM the next cell state too."""
gt = greater
def gt_(input: Tensor, other: Tensor | Number) -> Tensor: """`gt`, in place."""
half: DType
def hamming_window(window_length: _int, periodic: _bool = True, alpha: _float = 0.54, beta: _float = 0.46, **options: Any) -> Tensor: """A cosine of amplitude `beta`, raised by `alpha`."""
def hann_window(window_length: _int, periodic: _bool = True, **options: Any) -> Tensor: """A raised cosine that falls to zero."""
def hardshrink(input: Tensor, lambd: _float = 0.5, *, out: Tensor | None = None) -> Tensor: """Each element, or zero if it is within `lambd` of zero."""
has_lapack: _bool
has_mkl: _bool
has_spectral: _bool
def hash_tensor(input: Tensor, dim: _int | Iterable[_int] | None = ..., *, keepdim: _bool = False, mode: _int = 0, out: Tensor | None = None) -> Tensor: """The exclusive or of the elements' bits, each widened to 64, as uint64."""
def heaviside(input: Tensor, values: Tensor, *, out: Tensor | None = None) -> Tensor: """The step function: 0 below zero, 1 above, and `values` at zero."""
def heaviside_(input: Tensor, values: Tensor) -> Tensor: """`heaviside`, in place."""
def hinge_embedding_loss(input: Tensor, target: Tensor, margin: _float = 1.0, reduction: _int = 1, *, out: Tensor | None = None) -> Tensor: """The input where the target is 1, and its shortfall from the margin where it is -1."""
def histc(input: Tensor, bins: _int = 100, min: _float = 0, max: _float = 0, *, out: Tensor | None = None) -> Tensor: """Counts in bins of equal width from `min` to `max`, or over the data's range if these are equal."""
def histogram(input: Tensor, bins: Tensor | _int = 100, *, range: Sequence[_float] | None = None, weight: Tensor | None = None, density: _bool = False, out: Any = None) -> Any: """Counts in bins, which are given by their number or their edges; and the edges. The last bin includes its end."""
def histogramdd(input: Tensor, bins: Any, range: Sequence[_float] | None = None, weight: Tensor | None = None, density: _bool = False, *, out: Any = None) -> Any: """Counts of points, whose coordinates lie along the last axis, in a grid of bins; and the grid's edges."""
def hsmm(*args: Any, **kwargs: Any) -> Any: ...
def hsplit(input: Tensor, indices_or_sections: _int | Sequence[_int], *, out: Any = None) -> tuple[Tensor, ...]: """`tensor_split` along the second axis, or a vector's only one. Sections must be equal."""
def hspmm(*args: Any, **kwargs: Any) -> Any: ...
def hstack(tensors: Sequence[Tensor], *, out: Tensor | None = None) -> Tensor: """Joins tensors along the second axis, or vectors end to end."""
def hypot(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor: """`sqrt(input ** 2 + other ** 2)`, without overflow on the way."""
def hypot_(input: Tensor, other: Tensor) -> Tensor: """`hypot`, in place."""
def i0(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The modified Bessel function of the first kind and order 0."""
def i0_(input: Tensor) -> Tensor: """`i0`, in place."""
def igamma(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor: """The regularised lower incomplete gamma function. Needs SciPy."""
def igamma_(input: Tensor, other: Tensor) -> Tensor: """`igamma`, in place."""
def igammac(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor: """The regularised upper incomplete gamma function. Needs SciPy."""
def igammac_(input: Tensor, other: Tensor) -> Tensor: """`igammac`, in place."""
def imag(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The imaginary parts, as a view."""
def index_add(input: Tensor, dim: _int, index: Tensor, source: Tensor, *, alpha: Number = 1, out: Tensor | None = None) -> Tensor: """Adds `alpha` times each slice of `source` to the slice at its position along `dim`."""
def index_copy(input: Tensor, dim: _int, index: Tensor, source: Tensor, *, out: Tensor | None = None) -> Tensor: """Writes each slice of `source` to its position along `dim`."""
def index_fill(input: Tensor, dim: _int, index: Tensor, value: Tensor | Number, *, out: Tensor | None = None) -> Tensor: """Sets the slices at these positions along `dim` to a number or a 0-d tensor."""
def index_fill_(input: Tensor, dim: _int, index: Tensor, value: Tensor | Number) -> Tensor: """`index_fill`, in place."""
def index_put(input: Tensor, indices: Sequence[Tensor | None], values: Tensor, accumulate: _bool = False, *, out: Tensor | None = None) -> Tensor: """`input[indices] = values`, or `+=`. Repeated indices act in order: the last write wins, and adds add up."""
def index_put_(input: Tensor, indices: Sequence[Tensor | None], values: Tensor, accumulate: _bool = False) -> Tensor: """`index_put`, in place."""
def index_reduce(input: Tensor, dim: _int, index: Tensor, source: Tensor, reduce: str, *, include_self: _bool = True, out: Tensor | None = None) -> Tensor: """Combines the slices of `source` that go to each position along `dim`, by \"prod\", \"mean\", \"amax\" or \"amin\"."""
def index_select(input: Tensor, dim: _int, index: Tensor, *, out: Tensor | None = None) -> Tensor: """The slices at these positions along an axis."""
inf: _float
def initial_seed() -> _int: """The seed from which the stream started."""
def inner(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor: """Sums products over the last axis of each tensor. A 0-d tensor just multiplies."""
def instance_norm(input: Tensor, weight: Tensor | None, bias: Tensor | None, running_mean: Tensor | None, running_var: Tensor | None, use_input_stats: _bool, momentum: _float, eps: _float, cudnn_enabled: _bool, *, out: Tensor | None = None) -> Tensor: """Standardises each channel of each sample, by its own statistics or by the running ones."""
int: DType
int16: DType
int32: DType
int64: DType
int8: DType
def int_repr(*args: Any, **kwargs: Any) -> Any: ...
def inverse(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The inverse of each matrix."""
def is_anomaly_check_nan_enabled() -> _bool: """Whether anomaly detection takes a NaN gradient for an error."""
def is_anomaly_enabled() -> _bool: """Whether anomaly detection is on."""
def is_autocast_cpu_enabled() -> _bool: """The older spelling of `is_autocast_enabled(\"cpu\")`."""
def is_autocast_enabled(device_type: str = 'cuda') -> _bool: """Whether this thread casts for this kind of device."""
def is_complex(input: Tensor) -> _bool: """Whether the dtype is complex."""
def is_conj(input: Tensor) -> _bool: """False, as no conjugation or negation is ever pending."""
def is_deterministic_algorithms_warn_only_enabled() -> _bool: """The `warn_only` last given to `use_deterministic_algorithms`."""
def is_distributed(input: Tensor) -> _bool: """Whether the elements are spread over processes, which they never are."""
def is_floating_point(input: Tensor) -> _bool: """Whether the dtype is a real float."""
def is_grad_enabled() -> _bool: """Whether operations on this thread are recorded for autograd."""
def is_inference(input: Tensor) -> _bool: """Whether the tensor's memory was allocated inside `inference_mode`."""
def is_inference_mode_enabled() -> _bool: """Whether this thread is inside `inference_mode`."""
is_neg = is_conj
def is_nonzero(input: Tensor) -> _bool: """Whether the tensor's only element is not zero."""
def is_same_size(input: Tensor, other: Tensor) -> _bool: """Whether two tensors have the same shape."""
def is_signed(input: Tensor) -> _bool: """Whether the dtype has negative numbers."""
def is_storage(obj: Any, /) -> _bool: """Whether an object is a storage."""
def is_tensor(obj: Any) -> _bool: """Whether an object is a tensor."""
def is_warn_always_enabled() -> _bool: """What `set_warn_always` was last given."""
def isclose(input: Tensor, other: Tensor, rtol: _float = 1e-05, atol: _float = 1e-08, equal_nan: _bool = False, *, out: Tensor | None = None) -> Tensor: """Whether the elements are equal, or finite with `|input - other| <= atol + rtol * |other|`."""
def isfinite(input: Tensor, *, out: Tensor | None = None) -> Tensor: """Whether each element is neither infinite nor NaN."""
def isin(elements: Any, test_elements: Any, *, assume_unique: _bool = False, invert: _bool = False, out: Tensor | None = None) -> Tensor: """Whether each element is among the test elements, or with `invert` whether it is not."""
def isinf(input: Tensor, *, out: Tensor | None = None) -> Tensor: """Whether each element is infinite."""
def isnan(input: Tensor, *, out: Tensor | None = None) -> Tensor: """Whether each element is NaN."""
def isneginf(input: Tensor, *, out: Tensor | None = None) -> Tensor: """Whether each element is negative infinity."""
def isposinf(input: Tensor, *, out: Tensor | None = None) -> Tensor: """Whether each element is positive infinity."""
def isreal(input: Tensor, *, out: Tensor | None = None) -> Tensor: """Whether each element has no imaginary part."""
def istft(input: Tensor, n_fft: _int, hop_length: _int | None = None, win_length: _int | None = None, window: Tensor | None = None, center: _bool = True, normalized: _bool = False, onesided: _bool | None = None, length: _int | None = None, return_complex: _bool = False, *, out: Tensor | None = None) -> Tensor: """The signal whose `stft` is nearest to these spectra, cut or padded to `length`."""
def kaiser_window(window_length: _int, periodic: _bool = True, beta: _float = 12.0, **options: Any) -> Tensor: """Kaiser's window, which narrows as `beta` grows."""
def kl_div(input: Tensor, target: Tensor, reduction: _int = 1, *, log_target: _bool = False, out: Tensor | None = None) -> Tensor: """The terms of the Kullback-Leibler divergence of the target from the log-probabilities in `input`."""
def kron(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor: """The Kronecker product: a block of `other` for each element of `input`, scaled by it."""
def kthvalue(input: Tensor, k: _int, dim: _int = -1, keepdim: _bool = False, *, out: Any = None) -> ValuesAndIndices: """The `k`-th smallest element along an axis, counted from 1, and its position."""
def layer_norm(input: Tensor, normalized_shape: Sequence[_int], weight: Tensor | None = None, bias: Tensor | None = None, eps: _float = 1e-05, cudnn_enable: _bool = True, *, out: Tensor | None = None) -> Tensor: """Gives the last axes zero mean and unit variance, then scales and shifts each element."""
def lcm(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor: """The least common multiple."""
def lcm_(input: Tensor, other: Tensor) -> Tensor: """`lcm`, in place."""
def ldexp(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor: """`input * 2 ** other`."""
def ldexp_(input: Tensor, other: Tensor) -> Tensor: """`ldexp`, in place."""
def le(input: Tensor, other: Tensor | Number, *, out: Tensor | None = None) -> Tensor: """`input <= other`, as a bool tensor."""
def le_(input: Tensor, other: Tensor | Number) -> Tensor: """`le`, in place."""
legacy_contiguous_format: memory_format
def lerp(input: Tensor, end: Tensor, weight: Tensor | Number, *, out: Tensor | None = None) -> Tensor: """`input + weight * (end - input)`, exact at both ends."""
def lerp_(input: Tensor, end: Tensor, weight: Tensor | Number) -> Tensor: """`lerp`, in place."""
def less(input: Tensor, other: Tensor | Number, *, out: Tensor | None = None) -> Tensor: """`input < other`, as a bool tensor."""
def less_(input: Tensor, other: Tensor | Number) -> Tensor: """`less`, in place."""
less_equal = le
def less_equal_(input: Tensor, other: Tensor | Number) -> Tensor: """`less_equal`, in place."""
def lgamma(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The logarithm of the gamma function's magnitude."""
def lgamma_(input: Tensor) -> Tensor: """`lgamma`, in place."""
def linspace(start: Tensor | Number, end: Tensor | Number, steps: _int, *, out: Any = None, dtype: DType | None = None, **options: Any) -> Tensor: """`steps` evenly spaced numbers from `start` to `end`, both included."""
def load(f: str | PathLike[str] | IO[bytes], map_location: Any = None, pickle_module: Any = None, *, weights_only: _bool | None = None, mmap: _bool | None = None, **pickle_load_args: Any) -> Any: """Reads what `save` wrote, in bt or in PyTorch."""
def lobpcg(A: Tensor, k: _int | None = None, B: Tensor | None = None, X: Tensor | None = None, n: _int | None = None, iK: Tensor | None = None, niter: _int | None = None, tol: _float | None = None, largest: _bool | None = None, method: str | None = None, tracker: Any = None, ortho_iparams: Any = None, ortho_fparams: Any = None, ortho_bparams: Any = None, *, out: Any = None) -> tuple[Tensor, Tensor]: """The `k` largest, or smallest, eigenvalues and their vectors for the symmetric problem `A @ v = value * B @ v`."""
def log(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The natural logarithm of each element."""
def log10(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The logarithm of each element to base 10."""
def log10_(input: Tensor) -> Tensor: """`log10`, in place."""
def log1p(input: Tensor, *, out: Tensor | None = None) -> Tensor: """`log(1 + input)`, accurate near zero."""
def log1p_(input: Tensor) -> Tensor: """`log1p`, in place."""
def log2(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The logarithm of each element to base 2."""
def log2_(input: Tensor) -> Tensor: """`log2`, in place."""
def log_(input: Tensor) -> Tensor: """`log`, in place."""
def log_softmax(input: Tensor, dim: _int, dtype: DType | None = None, *, out: Tensor | None = None) -> Tensor: """The logarithm of softmax, accurate even where softmax underflows."""
def logaddexp(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor: """`log(exp(input) + exp(other))`, without overflow on the way."""
def logaddexp2(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor: """`log2(2 ** input + 2 ** other)`, without overflow on the way."""
def logcumsumexp(input: Tensor, dim: _int, *, out: Tensor | None = None) -> Tensor: """`log(cumsum(exp(input)))` along an axis, without overflow."""
def logdet(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The logarithm of each determinant: NaN for a negative one, and minus infinity for 0."""
def logical_and(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor: """Whether both elements are nonzero."""
def logical_and_(input: Tensor, other: Tensor) -> Tensor: """`logical_and`, in place."""
def logical_not(input: Tensor, *, out: Tensor | None = None) -> Tensor: """Whether each element is zero."""
def logical_not_(input: Tensor) -> Tensor: """`logical_not`, in place."""
def logical_or(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor: """Whether either element is nonzero."""
def logical_or_(input: Tensor, other: Tensor) -> Tensor: """`logical_or`, in place."""
def logical_xor(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor: """Whether exactly one of the elements is nonzero."""
def logical_xor_(input: Tensor, other: Tensor) -> Tensor: """`logical_xor`, in place."""
def logit(input: Tensor, eps: _float | None = None, *, out: Tensor | None = None) -> Tensor: """The inverse of `sigmoid`, of the input clamped to `[eps, 1 - eps]` if `eps` is given."""
def logit_(input: Tensor, eps: _float | None = None) -> Tensor: """`logit`, in place."""
def logspace(start: Tensor | Number, end: Tensor | Number, steps: _int, base: _float = 10.0, *, out: Any = None, dtype: DType | None = None, **options: Any) -> Tensor: """`base` to the power of `steps` evenly spaced numbers from `start` to `end`."""
def logsumexp(input: Tensor, dim: _int | Iterable[_int] | None, keepdim: _bool = False, *, out: Tensor | None = None) -> Tensor: """`log(sum(exp(input)))` along some axes, without overflow."""
long: DType
def lstm(*args: Any, **kwargs: Any) -> tuple[Tensor, ...]: """A stack of recurrent layers, on a padded batch or on the `data` and `batch_sizes` of a packed one."""
def lstm_cell(input: Tensor, hx: Any, w_ih: Tensor, w_hh: Tensor, b_ih: Tensor | None = None, b_hh: Tensor | None = None, *, out: Any = None) -> tuple[Tensor, Tensor]: """One step of a recurrent layer: the next hidden state, and for an LSTM the next cell state too."""
lt = less
def lt_(input: Tensor, other: Tensor | Number) -> Tensor: """`lt`, in place."""
def lu(A: Tensor, pivot: _bool = True, get_infos: _bool = False, *, out: Any = None) -> tuple[Tensor, ...]: """The packed LU factors and the pivots, and with `get_infos` a code that is 0 for a regular matrix."""
def lu_solve(input: Tensor, LU_data: Tensor, LU_pivots: Tensor, *, out: Tensor | None = None) -> Tensor: """Solves `A @ X = input` from the results of `lu(A)`."""
def lu_unpack(LU_data: Tensor, LU_pivots: Tensor, unpack_data: _bool = True, unpack_pivots: _bool = True, *, out: Any = None) -> Any: """The matrices P, L and U from the results of `lu_factor`. Those not asked for are empty."""
def manual_seed(seed: _int) -> Generator: """Restarts the default generator from a seed."""
def margin_ranking_loss(input1: Tensor, input2: Tensor, target: Tensor, margin: _float = 0.0, reduction: _int = 1, *, out: Tensor | None = None) -> Tensor: """How far the first input falls short of leading (target 1) or trailing (-1) the second by the margin."""
def masked_fill(input: Tensor, mask: Tensor, value: Tensor | Number, *, out: Tensor | None = None) -> Tensor: """The tensor with a number, or a 0-d tensor, wherever the mask holds."""
def masked_fill_(input: Tensor, mask: Tensor, value: Tensor | Number) -> Tensor: """`masked_fill`, in place."""
def masked_scatter(input: Tensor, mask: Tensor, source: Tensor, *, out: Tensor | None = None) -> Tensor: """A copy whose elements, where a mask is true, are those of `source` in order."""
def masked_select(input: Tensor, mask: Tensor, *, out: Tensor | None = None) -> Tensor: """A vector of the elements where a mask is true, after broadcasting both."""
def matmul(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor: """The matrix product. Leading axes are batches and broadcast; a vector counts as one row or column."""
def matrix_exp(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The exponential of each matrix, by scaling and squaring."""
def matrix_power(input: Tensor, n: _int, *, out: Tensor | None = None) -> Tensor: """Each matrix multiplied by itself `n` times, by repeated squaring. A negative `n` inverts it first."""
@overload
def max(input: Tensor, other: Tensor | None = None, *, out: Tensor | None = None) -> Tensor: """The maximum of all elements, of two tensors, or along an axis together with its position."""
@overload
def max(input: Tensor, dim: _int, keepdim: _bool = False, *, out: Any = None) -> ValuesAndIndices: """The maximum of all elements, of two tensors, or along an axis together with its position."""
def max_pool1d(input: Tensor, kernel_size: _int | Sequence[_int], stride: _int | Sequence[_int] | None = None, padding: _int | Sequence[_int] = 0, dilation: _int | Sequence[_int] = 1, ceil_mode: _bool = False, *, out: Any = None) -> Any: """The greatest value in each window."""
def max_pool1d_with_indices(input: Tensor, kernel_size: _int | Sequence[_int], stride: _int | Sequence[_int] | None = None, padding: _int | Sequence[_int] = 0, dilation: _int | Sequence[_int] = 1, ceil_mode: _bool = False, *, out: Any = None) -> Any: """The greatest value in each window."""
def max_pool2d(input: Tensor, kernel_size: _int | Sequence[_int], stride: _int | Sequence[_int] | None = None, padding: _int | Sequence[_int] = 0, dilation: _int | Sequence[_int] = 1, ceil_mode: _bool = False, *, out: Any = None) -> Any: """The greatest value in each window."""
def max_pool3d(input: Tensor, kernel_size: _int | Sequence[_int], stride: _int | Sequence[_int] | None = None, padding: _int | Sequence[_int] = 0, dilation: _int | Sequence[_int] = 1, ceil_mode: _bool = False, *, out: Any = None) -> Any: """The greatest value in each window."""
def maximum(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor: """The greater of each pair, or NaN if either is. A tie shares the gradient."""
def mean(input: Tensor, dim: _int | Iterable[_int] | None = None, keepdim: _bool = False, *, dtype: DType | None = None, out: Tensor | None = None) -> Tensor: """The mean of all elements, or along some axes."""
@overload
def median(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The lower middle element, or NaN if there is one. Along an axis, it comes with its position."""
@overload
def median(input: Tensor, dim: _int, keepdim: _bool = False, *, out: Any = None) -> ValuesAndIndices: """The lower middle element, or NaN if there is one. Along an axis, it comes with its position."""
def meshgrid(*tensors: Any, indexing: str | None = None, out: Any = None) -> tuple[Tensor, ...]: """Views that spread each vector along its own axis of a grid. \"xy\" swaps the first two axes."""
@overload
def min(input: Tensor, other: Tensor | None = None, *, out: Tensor | None = None) -> Tensor: """The minimum of all elements, of two tensors, or along an axis together with its position."""
@overload
def min(input: Tensor, dim: _int, keepdim: _bool = False, *, out: Any = None) -> ValuesAndIndices: """The minimum of all elements, of two tensors, or along an axis together with its position."""
def minimum(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor: """The lesser of each pair, or NaN if either is. A tie shares the gradient."""
def mm(input: Tensor, mat2: Tensor, *, out: Tensor | None = None) -> Tensor: """The product of two matrices."""
def mode(input: Tensor, dim: _int = -1, keepdim: _bool = False, *, out: Any = None) -> ValuesAndIndices: """The least of the most frequent values along an axis, and its last position."""
def moveaxis(input: Tensor, source: Any, destination: Any, *, out: Tensor | None = None) -> Tensor: """A view with some axes moved to new positions, and the others in their old order."""
movedim = moveaxis
def msort(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The elements in order along the first axis."""
def mul(input: Tensor | Number, other: Tensor | Number, *, out: Tensor | None = None) -> Tensor: """`input * other`."""
def mul_(input: Tensor | Number, other: Tensor | Number) -> Tensor: """`mul`, in place."""
def multinomial(input: Tensor, num_samples: _int, replacement: _bool = False, *, generator: Generator | None = None, out: Tensor | None = None) -> Tensor: """For each row of weights, the indices of categories drawn in proportion to them."""
multiply = mul
def multiply_(input: Tensor | Number, other: Tensor | Number) -> Tensor: """`multiply`, in place."""
def mv(input: Tensor, vec: Tensor, *, out: Tensor | None = None) -> Tensor: """The product of a matrix and a vector."""
def mvlgamma(input: Tensor, p: _int, *, out: Tensor | None = None) -> Tensor: """The logarithm of the multivariate gamma function of dimension `p`."""
def mvlgamma_(input: Tensor, p: _int) -> Tensor: """`mvlgamma`, in place."""
nan: _float
def nan_to_num(input: Tensor, nan: _float | None = 0.0, posinf: _float | None = None, neginf: _float | None = None, *, out: Tensor | None = None) -> Tensor: """Replaces NaN and the infinities, by default with zero and the dtype's extremes."""
def nan_to_num_(input: Tensor, nan: _float | None = 0.0, posinf: _float | None = None, neginf: _float | None = None) -> Tensor: """`nan_to_num`, in place."""
def nanmean(input: Tensor, dim: _int | Iterable[_int] | None = None, keepdim: _bool = False, *, dtype: DType | None = None, out: Tensor | None = None) -> Tensor: """The mean of the elements that are not NaN."""
@overload
def nanmedian(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The lower middle element among those that are not NaN. Along an axis, it comes with its position."""
@overload
def nanmedian(input: Tensor, dim: _int, keepdim: _bool = False, *, out: Any = None) -> ValuesAndIndices: """The lower middle element among those that are not NaN. Along an axis, it comes with its position."""
def nanquantile(input: Tensor, q: Tensor | _float, dim: _int | None = None, keepdim: _bool = False, *, interpolation: str = 'linear', out: Tensor | None = None) -> Tensor: """As `quantile`, among the elements that are not NaN."""
def nansum(input: Tensor, dim: _int | Iterable[_int] | None = None, keepdim: _bool = False, *, dtype: DType | None = None, out: Tensor | None = None) -> Tensor: """The sum, with NaN counted as zero."""
def narrow(input: Tensor, dim: _int | Iterable[_int] | None, start: Any, length: Any, *, out: Tensor | None = None) -> Tensor: """A view of `length` positions along an axis, from `start`."""
def narrow_copy(input: Tensor, *args: Any, **kwargs: Any) -> Tensor: """What `narrow` shows, in contiguous memory of its own."""
def native_batch_norm(input: Tensor, weight: Tensor | None, bias: Tensor | None, running_mean: Tensor | None, running_var: Tensor | None, training: _bool, momentum: _float, eps: _float, *, out: Any = None) -> tuple[Tensor, Tensor, Tensor]: """`batch_norm`, with the batch's means and reciprocal deviations, which are empty outside training."""
native_channel_shuffle = channel_shuffle
def native_dropout(input: Tensor, p: _float, train: _bool | None, *, out: Any = None) -> tuple[Tensor, Tensor]: """`dropout`, with the mask of the elements that it kept."""
def native_group_norm(input: Tensor, weight: Tensor | None, bias: Tensor | None, N: _int, C: _int, HxW: _int, group: _int, eps: _float, *, out: Any = None) -> tuple[Tensor, Tensor, Tensor]: """`group_norm` of N samples, C channels and HxW positions, with the means and the reciprocal deviations."""
def native_layer_norm(input: Tensor, normalized_shape: Sequence[_int], weight: Tensor | None, bias: Tensor | None, eps: _float, *, out: Any = None) -> tuple[Tensor, Tensor, Tensor]: """`layer_norm`, with the means and the reciprocal deviations."""
def ne(input: Tensor, other: Tensor | Number, *, out: Tensor | None = None) -> Tensor: """`input != other`, as a bool tensor."""
def ne_(input: Tensor, other: Tensor | Number) -> Tensor: """`ne`, in place."""
def neg(input: Tensor, *, out: Tensor | None = None) -> Tensor: """`-input`."""
def neg_(input: Tensor) -> Tensor: """`neg`, in place."""
negative = neg
def negative_(input: Tensor) -> Tensor: """`negative`, in place."""
newaxis: None
def nextafter(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor: """The number next to each element of `input`, in the direction of `other`."""
def nextafter_(input: Tensor, other: Tensor) -> Tensor: """`nextafter`, in place."""
def nonzero(input: Tensor, *, as_tuple: _bool = False, out: Any = None) -> Any: """The coordinates of the nonzero elements: a row for each, or with `as_tuple` a vector for each axis."""
def nonzero_static(input: Tensor, *, size: _int, fill_value: _int = -1, out: Tensor | None = None) -> Tensor: """`nonzero` cut or padded to `size` rows."""
def norm(input: Tensor, p: Any = 'fro', dim: Any = None, keepdim: _bool = False, dtype: DType | None = None, *, out: Tensor | None = None) -> Tensor: """The vector norm of order `p`, the Frobenius norm (\"fro\") or the nuclear norm (\"nuc\"), over some axes."""
def norm_except_dim(v: Tensor, pow: _int = 2, dim: _int = 0, *, out: Tensor | None = None) -> Tensor: """The norm of each slice along an axis, shaped to broadcast against `v`. A `dim` of -1 gives the whole norm."""
def normal(mean: Tensor | Number, std: Tensor | Number = 1.0, size: Any = None, *, generator: Generator | None = None, out: Tensor | None = None, **options: Any) -> Tensor: """Normal samples with these means and standard deviations: tensors, or two numbers and a size."""
not_equal = ne
def not_equal_(input: Tensor, other: Tensor | Number) -> Tensor: """`not_equal`, in place."""
def nuclear_norm(input: Tensor, dim: _int | Iterable[_int] | None = None, keepdim: _bool = False, *, out: Tensor | None = None) -> Tensor: """The sum of singular values."""
def numel(input: Tensor) -> _int: """The number of elements."""
def ones(*size: Any, **options: Any) -> Tensor: """A tensor of ones."""
def ones_like(input: Tensor, **options: Any) -> Tensor: """Ones with the shape, dtype, device and memory order of another tensor."""
def orgqr(input: Tensor, input2: Tensor, *, out: Tensor | None = None) -> Tensor: """The matrix Q from the two results of `geqrf`."""
def ormqr(input: Tensor, input2: Tensor, input3: Tensor, left: _bool = True, transpose: _bool = False, *, out: Tensor | None = None) -> Tensor: """Multiplies `input3`, on its left or right, by the Q that `geqrf`'s two results stand for, or by its adjoint."""
outer = ger
def pairwise_distance(x1: Tensor, x2: Tensor, p: _float = 2.0, eps: _float = 1e-06, keepdim: _bool = False, *, out: Tensor | None = None) -> Tensor: """The p-norm of `x1 - x2 + eps` along the last axis."""
def pca_lowrank(A: Tensor, q: _int | None = None, center: _bool = True, niter: _int = 2, *, out: Any = None) -> tuple[Tensor, ...]: """(U, S, V), where the columns of V are about the first `q` principal directions of the rows."""
def pdist(input: Tensor, p: _float = 2, *, out: Tensor | None = None) -> Tensor: """The p-norm distance between each pair of rows, in the order of the upper triangle."""
def permute(input: Tensor, *axes: Any, dims: Any = None, out: Tensor | None = None) -> Tensor: """A view with the axes in this order."""
def permute_copy(input: Tensor, *args: Any, **kwargs: Any) -> Tensor: """What `permute` shows, in contiguous memory of its own."""
pi: _float
def pinverse(input: Tensor, rcond: _float = 1e-15, *, out: Tensor | None = None) -> Tensor: """The Moore-Penrose inverse. Singular values up to `rcond` times the largest count as 0."""
def pixel_shuffle(input: Tensor, upscale_factor: _int, *, out: Tensor | None = None) -> Tensor: """Spreads each run of `upscale_factor ** 2` channels over a square of pixels."""
def pixel_unshuffle(input: Tensor, downscale_factor: _int, *, out: Tensor | None = None) -> Tensor: """Turns each square of pixels into channels: the inverse of `pixel_shuffle`."""
def poisson(input: Tensor, generator: Generator | None = None, *, out: Tensor | None = None) -> Tensor: """A Poisson sample for each rate."""
def poisson_nll_loss(input: Tensor, target: Tensor, log_input: _bool, full: _bool, eps: _float, reduction: _int, *, out: Tensor | None = None) -> Tensor: """Minus the log-likelihood of Poisson counts. `full` adds Stirling's approximation of the constant term."""
def polar(abs: Tensor, angle: Tensor, *, out: Tensor | None = None) -> Tensor: """Complex numbers from their magnitudes and angles."""
def polygamma(n: _int, input: Tensor, *, out: Tensor | None = None) -> Tensor: """The nth derivative of `digamma`."""
def positive(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The tensor itself."""
def pow(input: Tensor | Number, exponent: Tensor | Number, *, out: Tensor | None = None) -> Tensor: """`input ** exponent`."""
def pow_(input: Tensor | Number, exponent: Tensor | Number) -> Tensor: """`pow`, in place."""
def prelu(input: Tensor, weight: Tensor, *, out: Tensor | None = None) -> Tensor: """`leaky_relu` with learnt slopes: one in all, or one for each channel along axis 1."""
preserve_format: memory_format
def prod(input: Tensor, dim: _int | None = None, keepdim: _bool = False, *, dtype: DType | None = None, out: Tensor | None = None) -> Tensor: """The product of all elements, or along an axis. Integers and bools are multiplied as int64."""
def promote_types(type1: Any, type2: Any) -> DType: """The smallest dtype that is at least as general as both."""
def put(input: Tensor, index: Tensor, source: Tensor, accumulate: _bool = False, *, out: Tensor | None = None) -> Tensor: """A copy with the elements of `source` written or added at these positions of the flattened tensor."""
def qr(input: Tensor, some: _bool = True, *, out: Any = None) -> Any: """The factors Q and R. Without `some`, Q is square."""
def quantile(input: Tensor, q: Tensor | _float, dim: _int | None = None, keepdim: _bool = False, *, interpolation: str = 'linear', out: Tensor | None = None) -> Tensor: """The values below which the fractions `q` of the elements lie. Several fractions make a new first axis."""
def quantize_per_channel(*args: Any, **kwargs: Any) -> Any: ...
def quantize_per_tensor(*args: Any, **kwargs: Any) -> Any: ...
def quantize_per_tensor_dynamic(*args: Any, **kwargs: Any) -> Any: ...
def rad2deg(input: Tensor, *, out: Tensor | None = None) -> Tensor: """Radians as degrees."""
def rad2deg_(input: Tensor) -> Tensor: """`rad2deg`, in place."""
def rand(*size: Any, generator: Generator | None = None, out: Tensor | None = None, requires_grad: _bool = False, **options: Any) -> Tensor: """A tensor of uniform samples from [0, 1)."""
def rand_like(input: Tensor, *, generator: Generator | None = None, requires_grad: _bool = False, **options: Any) -> Tensor: """A tensor like another, of uniform samples from [0, 1)."""
def randint(*bounds_and_size: Any, generator: Generator | None = None, requires_grad: _bool = False, **options: Any) -> Tensor: """`randint(low=0, high, size)`: a tensor of uniform integers from [low, high)."""
def randint_like(input: Tensor, *bounds: Any, generator: Generator | None = None, requires_grad: _bool = False, **options: Any) -> Tensor: """`randint_like(input, low=0, high)`: a tensor like another, of uniform integers from [low, high)."""
def randn(*size: Any, generator: Generator | None = None, out: Tensor | None = None, requires_grad: _bool = False, **options: Any) -> Tensor: """A tensor of standard normal samples."""
def randn_like(input: Tensor, *, generator: Generator | None = None, requires_grad: _bool = False, **options: Any) -> Tensor: """A tensor like another, of standard normal samples."""
def randperm(n: _int, *, generator: Generator | None = None, dtype: DType | None = None, **options: Any) -> Tensor: """The integers of range(n) in a random order."""
def range(start: Any, end: Any, step: Any = 1, *, dtype: DType | None = None, **options: Any) -> Tensor: """The numbers from `start` up to and including `end`, `step` apart. Deprecated in favour of `arange`."""
def ravel(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The elements as one contiguous row, copied only if they must be."""
def real(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The real parts, as a view."""
def reciprocal(input: Tensor, *, out: Tensor | None = None) -> Tensor: """`1 / input`."""
def reciprocal_(input: Tensor) -> Tensor: """`reciprocal`, in place."""
def relu(input: Tensor, *, out: Tensor | None = None) -> Tensor: """Each element, or zero if it is negative."""
def relu_(input: Tensor) -> Tensor: """`relu`, in place."""
def remainder(input: Tensor | Number, other: Tensor | Number, *, out: Tensor | None = None) -> Tensor: """`input % other`, which has the sign of `other`."""
def remainder_(input: Tensor | Number, other: Tensor | Number) -> Tensor: """`remainder`, in place."""
def renorm(input: Tensor, p: _float, dim: _int, maxnorm: _float, *, out: Tensor | None = None) -> Tensor: """Scales down each slice along an axis whose norm is above `maxnorm`."""
def renorm_(input: Tensor, p: _float, dim: _int, maxnorm: _float) -> Tensor: """`renorm`, in place."""
def repeat_interleave(input: Tensor, repeats: Tensor | _int | None = None, dim: _int | None = None, *, output_size: _int | None = None, out: Tensor | None = None) -> Tensor: """Each slice along an axis, or each element, repeated in place. Counts alone give their positions, repeated."""
def reshape(input: Tensor, *sizes: Any, shape: Any = None, out: Tensor | None = None) -> Tensor: """The same elements in another shape: a view where the strides allow, and otherwise a copy."""
def resize_as_(self: Tensor, the_template: Tensor, *, memory_format: Any = None, out: Tensor | None = None) -> Tensor: """`resize_` to another tensor's shape."""
def resolve_conj(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The tensor itself, as no conjugation or negation is ever pending."""
resolve_neg = resolve_conj
def result_type(*operands: Any) -> DType: """The dtype that an arithmetic operation on these tensors and numbers gives."""
def rms_norm(input: Tensor, normalized_shape: Sequence[_int], weight: Tensor | None = None, eps: _float | None = None, *, out: Tensor | None = None) -> Tensor: """Divides by the root mean square of the last axes, then scales each element."""
def rnn_relu(*args: Any, **kwargs: Any) -> tuple[Tensor, ...]: """A stack of recurrent layers, on a padded batch or on the `data` and `batch_sizes` of a packed one."""
def rnn_relu_cell(input: Tensor, hx: Any, w_ih: Tensor, w_hh: Tensor, b_ih: Tensor | None = None, b_hh: Tensor | None = None, *, out: Tensor | None = None) -> Tensor: """One step of a recurrent layer: the next hidden state, and for an LSTM the next cell state too."""
def rnn_tanh(*args: Any, **kwargs: Any) -> tuple[Tensor, ...]: """A stack of recurrent layers, on a padded batch or on the `data` and `batch_sizes` of a packed one."""
def rnn_tanh_cell(input: Tensor, hx: Any, w_ih: Tensor, w_hh: Tensor, b_ih: Tensor | None = None, b_hh: Tensor | None = None, *, out: Tensor | None = None) -> Tensor: """One step of a recurrent layer: the next hidden state, and for an LSTM the next cell state too."""
def roll(input: Tensor, shifts: _int | Sequence[_int], dims: _int | Sequence[_int] | None = None, *, out: Tensor | None = None) -> Tensor: """A copy shifted along axes, or as if flat. What leaves at one end comes back at the other."""
def rot90(input: Tensor, k: _int = 1, dims: Sequence[_int] = ..., *, out: Tensor | None = None) -> Tensor: """A copy turned by `k` quarter turns, from the first of two axes towards the second."""
def round(input: Tensor, *, decimals: _int = 0, out: Tensor | None = None) -> Tensor: """Each element rounded to `decimals` places, with halves going to the even neighbour."""
def round_(input: Tensor, *, decimals: _int = 0) -> Tensor: """`round`, in place."""
def row_stack(tensors: Sequence[Tensor], *, out: Tensor | None = None) -> Tensor: """Joins tensors along the first axis, taking vectors as rows."""
def rrelu(input: Tensor, lower: _float = 0.125, upper: _float = 0.3333333333333333, training: _bool = False, generator: Any = None, *, out: Tensor | None = None) -> Tensor: """`leaky_relu` with slopes drawn from `[lower, upper]` in training, and otherwise their mean."""
def rrelu_(input: Tensor, lower: _float = 0.125, upper: _float = 0.3333333333333333, training: _bool = False, generator: Any = None) -> Tensor: """`rrelu`, in place."""
def rsqrt(input: Tensor, *, out: Tensor | None = None) -> Tensor: """`1 / sqrt(input)`."""
def rsqrt_(input: Tensor) -> Tensor: """`rsqrt`, in place."""
def rsub(input: Tensor, other: Tensor | Number, *, alpha: Number = 1, out: Tensor | None = None) -> Tensor: """`other - alpha * input`."""
def saddmm(*args: Any, **kwargs: Any) -> Any: ...
def save(obj: Any, f: str | PathLike[str] | IO[bytes], pickle_module: Any = ..., pickle_protocol: _int = 2, _use_new_zipfile_serialization: _bool = True, _disable_byteorder_record: _bool = False) -> None: """Writes an object to a path or a binary file, in a form that bt and PyTorch both load."""
def scalar_tensor(s: Number, *, dtype: DType | None = None, **options: Any) -> Tensor: """A 0-d tensor holding a number, by default in the default float dtype."""
def scatter(input: Tensor, dim: _int, index: Tensor, src: Any = None, *, value: Any = None, reduce: str | None = None, out: Tensor | None = None) -> Tensor: """Writes each element of `src`, or one number, to the same place but for the indexed position along `dim`."""
def scatter_add(input: Tensor, dim: _int, index: Tensor, src: Tensor, *, out: Tensor | None = None) -> Tensor: """Adds each element of `src` where `scatter` would write it."""
def scatter_reduce(input: Tensor, dim: _int, index: Tensor, src: Tensor, reduce: str, *, include_self: _bool = True, out: Tensor | None = None) -> Tensor: """Combines what `scatter` would write to each place, by \"sum\", \"prod\", \"mean\", \"amax\" or \"amin\"."""
def searchsorted(sorted_sequence: Tensor, input: Tensor | Number | None = None, *, out_int32: _bool = False, right: _bool = False, side: str | None = None, sorter: Tensor | None = None, self: Tensor | Number | None = None, out: Tensor | None = None) -> Tensor: """Where each value would enter a sorted row: before its equals, or with `right` after them."""
def seed() -> _int: """Restarts the stream from an unpredictable seed, and returns it."""
def segment_reduce(*args: Any, **kwargs: Any) -> Any: ...
def select(input: Tensor, dim: _int | Iterable[_int] | None, index: Any, *, out: Tensor | None = None) -> Tensor: """The slice at one position along an axis, as a view without that axis."""
def select_copy(input: Tensor, *args: Any, **kwargs: Any) -> Tensor: """What `select` shows, in contiguous memory of its own."""
def select_scatter(input: Tensor, src: Tensor, dim: _int, index: _int, *, out: Tensor | None = None) -> Tensor: """A copy with `src` in place of what `select` shows."""
def selu(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The ELU whose constants keep activations at zero mean and unit variance."""
def selu_(input: Tensor) -> Tensor: """`selu`, in place."""
def set_anomaly_enabled(enabled: _bool, check_nan: _bool = True) -> None: """Turns anomaly detection on or off for the operations that any thread records from now on."""
def set_autocast_dtype(device_type: str, dtype: DType) -> None: """Sets the dtype in which this thread's products run."""
def set_autocast_enabled(device_type: str, enabled: _bool) -> None: """Turns casting on or off for this thread."""
def set_default_device(where: device | str | _int | None, /) -> None: """Sets the device on which this thread's factories make tensors."""
def set_default_dtype(d: Any, /) -> None: """Sets the dtype that Python floats and the factories give, and the complex dtype to match."""
def set_default_tensor_type(t: Any, /) -> None: """Sets the default dtype to that of a floating-point tensor type."""
def set_deterministic_debug_mode(debug_mode: _int | str) -> None: """`use_deterministic_algorithms` by level: 0 or \"default\", 1 or \"warn\", 2 or \"error\"."""
def set_float32_matmul_precision(precision: str) -> None: """Names the least precision that float32 products may have. bt always uses the highest."""
def set_flush_denormal(mode: _bool, /) -> _bool: """Returns whether subnormal numbers can be flushed to zero, which in bt they cannot."""
def set_num_interop_threads(num: _int, /) -> None: """Limits the threads that run separate operators at once. bt runs each on the thread that calls it."""
def set_num_threads(count: Any, /) -> None: """Sets the most threads that one operation uses. Results do not depend on it."""
def set_printoptions(precision: _int | None = None, threshold: _float | None = None, edgeitems: _int | None = None, linewidth: _int | None = None, profile: str | None = None, sci_mode: _bool | None = None) -> None: """Sets how tensors print. Above `threshold` elements, only `edgeitems` at each end of an axis are shown."""
def set_rng_state(new_state: Tensor) -> Generator: """Continues from a state that `get_state` gave."""
def set_warn_always(b: _bool, /) -> None: """Asks that no warning be limited to once a process. bt leaves that to Python's filters."""
def sgn(input: Tensor, *, out: Tensor | None = None) -> Tensor: """Each element over its magnitude, or zero: `sign`, extended to complex numbers."""
def sgn_(input: Tensor) -> Tensor: """`sgn`, in place."""
short: DType
def sigmoid(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The logistic function, `1 / (1 + exp(-input))`."""
def sigmoid_(input: Tensor) -> Tensor: """`sigmoid`, in place."""
def sign(input: Tensor, *, out: Tensor | None = None) -> Tensor: """-1, 0 or 1, by the sign of each element."""
def sign_(input: Tensor) -> Tensor: """`sign`, in place."""
def signbit(input: Tensor, *, out: Tensor | None = None) -> Tensor: """Whether each element has its sign bit set, as -0.0 has."""
def sin(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The sine of each element."""
def sin_(input: Tensor) -> Tensor: """`sin`, in place."""
def sinc(input: Tensor, *, out: Tensor | None = None) -> Tensor: """`sin(pi * input) / (pi * input)`, and 1 at zero."""
def sinc_(input: Tensor) -> Tensor: """`sinc`, in place."""
def sinh(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The hyperbolic sine of each element."""
def sinh_(input: Tensor) -> Tensor: """`sinh`, in place."""
def slice_copy(input: Tensor, *args: Any, **kwargs: Any) -> Tensor: """What `slice` shows, in contiguous memory of its own."""
def slice_scatter(input: Tensor, src: Tensor, dim: _int = 0, start: _int | None = None, end: _int | None = None, step: _int = 1, *, out: Tensor | None = None) -> Tensor: """A copy with `src` in place of a slice along an axis."""
def slogdet(input: Tensor, *, out: Any = None) -> Any: """The sign of each determinant and the logarithm of its magnitude."""
def smm(*args: Any, **kwargs: Any) -> Any: ...
def softmax(input: Tensor, dim: _int, dtype: DType | None = None, *, out: Tensor | None = None) -> Tensor: """Exponentials, scaled so that they sum to one along an axis."""
def sort(input: Tensor, dim: _int = -1, descending: _bool = False, *, stable: _bool | None = False, out: Any = None) -> ValuesAndIndices: """The elements in order along an axis, and where they came from. The sort is always stable."""
sparse_bsc: layout
def sparse_bsc_tensor(*args: Any, **kwargs: Any) -> Any: ...
sparse_bsr: layout
def sparse_bsr_tensor(*args: Any, **kwargs: Any) -> Any: ...
def sparse_compressed_tensor(*args: Any, **kwargs: Any) -> Any: ...
sparse_coo: layout
def sparse_coo_tensor(*args: Any, **kwargs: Any) -> Any: ...
sparse_csc: layout
def sparse_csc_tensor(*args: Any, **kwargs: Any) -> Any: ...
sparse_csr: layout
def sparse_csr_tensor(*args: Any, **kwargs: Any) -> Any: ...
def split(tensor: Tensor, split_size_or_sections: Any = None, dim: _int = 0, *, split_size: Any = None, out: Any = None) -> tuple[Tensor, ...]: """Consecutive views along an axis: all of one length but the last, or of each length in a list."""
def split_copy(input: Tensor, *args: Any, out: Any = None, **kwargs: Any) -> tuple[Tensor, ...] | None: """The pieces of `split`, each copied."""
def split_with_sizes(input: Tensor, split_sizes: Any, dim: _int | Iterable[_int] | None = 0, *, out: Any = None) -> tuple[Tensor, ...]: """Consecutive views along an axis, of these lengths."""
def split_with_sizes_copy(input: Tensor, *args: Any, out: Any = None, **kwargs: Any) -> tuple[Tensor, ...] | None: """The pieces of `split_with_sizes`, each copied."""
def spmm(*args: Any, **kwargs: Any) -> Any: ...
def sqrt(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The square root of each element."""
def sqrt_(input: Tensor) -> Tensor: """`sqrt`, in place."""
def square(input: Tensor, *, out: Tensor | None = None) -> Tensor: """`input ** 2`."""
def square_(input: Tensor) -> Tensor: """`square`, in place."""
def squeeze(input: Tensor, dim: _int | Iterable[_int] | None = None, *more: Any, out: Tensor | None = None) -> Tensor: """A view without the axes of size 1, or without those of them that are named."""
def squeeze_copy(input: Tensor, *args: Any, **kwargs: Any) -> Tensor: """What `squeeze` shows, in contiguous memory of its own."""
def sspaddmm(*args: Any, **kwargs: Any) -> Any: ...
def stack(tensors: Sequence[Tensor], dim: _int | Iterable[_int] | None = 0, *, out: Tensor | None = None) -> Tensor: """Joins tensors of one shape along a new axis."""
def std(input: Tensor, dim: _int | Iterable[_int] | None = None, unbiased: _bool | None = None, keepdim: _bool = False, *, correction: _float | None = None, out: Tensor | None = None) -> Tensor: """The standard deviation of all elements, or along some axes. Squares are divided by their count less `correction`, by default 1."""
def std_mean(input: Tensor, dim: _int | Iterable[_int] | None = None, unbiased: _bool | None = None, keepdim: _bool = False, *, correction: _float | None = None, out: Any = None) -> tuple[Tensor, Tensor]: """The standard deviation and the mean. Squares are divided by their count less `correction`, by default 1."""
def stft(input: Tensor, n_fft: _int, hop_length: _int | None = None, win_length: _int | None = None, window: Tensor | None = None, center: _bool = True, pad_mode: str = 'reflect', normalized: _bool = False, onesided: _bool | None = None, return_complex: _bool | None = None, align_to_window: _bool | None = None, *, out: Tensor | None = None) -> Tensor: """The spectra of windowed frames of one signal or a batch, shaped [..., frequencies, frames]."""
strided: layout
def sub(input: Tensor | Number, other: Tensor | Number, *, alpha: Number = 1, out: Tensor | None = None) -> Tensor: """`input - alpha * other`."""
def sub_(input: Tensor | Number, other: Tensor | Number, *, alpha: Number = 1) -> Tensor: """`sub`, in place."""
subtract = sub
def subtract_(input: Tensor | Number, other: Tensor | Number, *, alpha: Number = 1) -> Tensor: """`subtract`, in place."""
def sum(input: Tensor, dim: _int | Iterable[_int] | None = None, keepdim: _bool = False, *, dtype: DType | None = None, out: Tensor | None = None) -> Tensor: """The sum of all elements, or along some axes. Integers and bools are summed as int64."""
def svd(input: Tensor, some: _bool = True, compute_uv: _bool = True, *, out: Any = None) -> Any: """`U @ diag(S) @ V.mH` equal to the matrix. Without `some` U and V are square; without `compute_uv`, zero."""
def svd_lowrank(A: Tensor, q: _int | None = 6, niter: _int | None = 2, M: Tensor | None = None, *, out: Any = None) -> tuple[Tensor, ...]: """(U, S, V) of rank `q` with `U @ diag(S) @ V.mH` near to `A - M`, from a random sketch refined `niter` times."""
def swapaxes(input: Tensor, axis0: _int, axis1: _int, *, out: Tensor | None = None) -> Tensor: """A view with two axes swapped."""
def swapdims(input: Tensor, dim0: _int, dim1: _int, *, out: Tensor | None = None) -> Tensor: """A view with two axes swapped."""
def sym_float(a: Any) -> _float: """The number as a float."""
def sym_int(a: Any) -> _int: """The number, truncated to an int."""
def sym_max(a: _float, b: _float) -> Any: """The greater number, as a float if either is one."""
def sym_min(a: _float, b: _float) -> Any: """The lesser number, as a float if either is one."""
def t(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The transpose of a matrix, as a view. Vectors and 0-d tensors stay as they are."""
def t_copy(input: Tensor, *args: Any, **kwargs: Any) -> Tensor: """What `t` shows, in contiguous memory of its own."""
def take(input: Tensor, index: Tensor, *, out: Tensor | None = None) -> Tensor: """The elements at these positions of the flattened tensor, in the shape of the index."""
def take_along_dim(input: Tensor, indices: Tensor, dim: _int | None = None, *, out: Tensor | None = None) -> Tensor: """`gather` with the other axes broadcast, or without a `dim` on the flattened tensors."""
def tan(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The tangent of each element."""
def tan_(input: Tensor) -> Tensor: """`tan`, in place."""
def tanh(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The hyperbolic tangent of each element."""
def tanh_(input: Tensor) -> Tensor: """`tanh`, in place."""
def tensor(data: Any, *, dtype: DType | None = None, **options: Any) -> Tensor: """A new tensor holding a copy of a number, an array, or nested sequences of them."""
def tensor_split(input: Tensor, indices_or_sections: Any = None, dim: _int = 0, *, sections: Any = None, indices: Any = None, out: Any = None) -> tuple[Tensor, ...]: """Views along an axis: a number of nearly equal sections, or the slices between the given positions."""
def tensordot(a: Tensor, b: Tensor, dims: Any = 2, *, out: Tensor | None = None) -> Tensor: """Sums products over the last `dims` axes of `a` and the first of `b`, or over two lists of axes."""
def threshold(input: Tensor, threshold: _float, value: _float, *, out: Tensor | None = None) -> Tensor: """Each element, or `value` if it is at most `threshold`."""
def threshold_(input: Tensor, threshold: _float, value: _float) -> Tensor: """`threshold`, in place."""
def tile(input: Tensor, *counts: Any, dims: Sequence[_int] | None = None, out: Tensor | None = None) -> Tensor: """`repeat`, with the leading axes that have no count left as they are."""
def to_dlpack(tensor: Tensor, **options: Any) -> Any: """A DLPack capsule that shares the tensor's memory."""
def topk(input: Tensor, k: _int, dim: _int = -1, largest: _bool = True, sorted: _bool = True, *, out: Any = None) -> ValuesAndIndices: """The `k` largest or smallest elements along an axis, and their positions. They always come sorted."""
def trace(input: Tensor, *, out: Tensor | None = None) -> Tensor: """The sum of a matrix's diagonal."""
def transpose(input: Tensor, dim0: _int, dim1: _int, *, out: Tensor | None = None) -> Tensor: """A view with two axes swapped."""
def transpose_copy(input: Tensor, *args: Any, **kwargs: Any) -> Tensor: """What `transpose` shows, in contiguous memory of its own."""
def trapezoid(y: Tensor, x: Tensor | None = None, *, dx: _float | None = None, dim: _int = -1, out: Tensor | None = None) -> Tensor: """The integral along an axis by the trapezoid rule, over points `x` or at steps of `dx`, by default 1."""
trapz = trapezoid
def triangular_solve(input: Tensor, A: Tensor, upper: _bool = True, transpose: _bool = False, unitriangular: _bool = False, *, out: Any = None) -> Any: """The X with `A @ X = input`, or `A.mT @ X = input`, for a triangular `A`, and a broadcast copy of `A`."""
def tril(input: Tensor, diagonal: _int = 0, *, out: Tensor | None = None) -> Tensor: """Each matrix with zeros above a diagonal."""
def tril_(input: Tensor, diagonal: _int = 0) -> Tensor: """`tril`, in place."""
def tril_indices(row: _int, col: _int, offset: _int = 0, *, dtype: DType | None = None, **options: Any) -> Tensor: """The rows and the columns of the elements on and below a diagonal, as the two rows of a matrix."""
def triplet_margin_loss(anchor: Tensor, positive: Tensor, negative: Tensor, margin: _float = 1.0, p: _float = 2.0, eps: _float = 1e-06, swap: _bool = False, reduction: _int = 1, *, out: Tensor | None = None) -> Tensor: """How far the positive falls short of being nearer to the anchor than the negative is, by the margin."""
def triu(input: Tensor, diagonal: _int = 0, *, out: Tensor | None = None) -> Tensor: """Each matrix with zeros below a diagonal."""
def triu_(input: Tensor, diagonal: _int = 0) -> Tensor: """`triu`, in place."""
def triu_indices(row: _int, col: _int, offset: _int = 0, *, dtype: DType | None = None, **options: Any) -> Tensor: """The rows and the columns of the elements on and above a diagonal, as the two rows of a matrix."""
def true_divide(input: Tensor | Number, other: Tensor | Number, *, out: Tensor | None = None) -> Tensor: """`input / other`, in floating point."""
def true_divide_(input: Tensor | Number, other: Tensor | Number) -> Tensor: """`true_divide`, in place."""
trunc = fix
def trunc_(input: Tensor) -> Tensor: """`trunc`, in place."""
def typename(obj: Any, /) -> str: """The legacy type name of a tensor, such as \"torch.FloatTensor\", or the full name of any other object's class."""
uint16: DType
uint32: DType
uint64: DType
uint8: DType
def unbind(input: Tensor, dim: _int | Iterable[_int] | None = 0, *, out: Any = None) -> tuple[Tensor, ...]: """The slices along an axis, as views without that axis."""
def unbind_copy(input: Tensor, *args: Any, out: Any = None, **kwargs: Any) -> tuple[Tensor, ...] | None: """The pieces of `unbind`, each copied."""
def unflatten(input: Tensor, dim: _int | Iterable[_int] | None, sizes: Any, *, out: Tensor | None = None) -> Tensor: """A view with one axis cut into several. One size may be -1."""
def unfold_copy(input: Tensor, *args: Any, **kwargs: Any) -> Tensor: """What `unfold` shows, in contiguous memory of its own."""
def unique(input: Tensor, sorted: _bool = True, return_inverse: _bool = False, return_counts: _bool = False, dim: _int | None = None, *, out: Any = None) -> Any: """The distinct elements, or slices along an axis, in order; on request, which one each is, and their counts."""
def unique_consecutive(input: Tensor, return_inverse: _bool = False, return_counts: _bool = False, dim: _int | None = None, *, out: Any = None) -> Any: """As `unique`, but only neighbours that are equal are merged."""
def unravel_index(indices: Tensor, shape: _int | Sequence[_int], *, out: Any = None) -> tuple[Tensor, ...]: """The coordinates, one tensor for each axis, of positions in a flattened tensor of this shape."""
unsafe_chunk = chunk
unsafe_split = split
unsafe_split_with_sizes = split_with_sizes
def unsqueeze(input: Tensor, dim: _int | Iterable[_int] | None, *, out: Tensor | None = None) -> Tensor: """A view with a new axis of size 1."""
def unsqueeze_copy(input: Tensor, *args: Any, **kwargs: Any) -> Tensor: """What `unsqueeze` shows, in contiguous memory of its own."""
def use_deterministic_algorithms(mode: _bool, *, warn_only: _bool = False) -> None: """Asks for results that repeat bit for bit, as all of bt's do."""
def vander(x: Tensor, N: _int | None = None, increasing: _bool = False, *, out: Tensor | None = None) -> Tensor: """A row for each element of a vector, with its powers from `N - 1` down to 0, or up if `increasing`."""
def var(input: Tensor, dim: _int | Iterable[_int] | None = None, unbiased: _bool | None = None, keepdim: _bool = False, *, correction: _float | None = None, out: Tensor | None = None) -> Tensor: """The variance of all elements, or along some axes. Squares are divided by their count less `correction`, by default 1."""
def var_mean(input: Tensor, dim: _int | Iterable[_int] | None = None, unbiased: _bool | None = None, keepdim: _bool = False, *, correction: _float | None = None, out: Any = None) -> tuple[Tensor, Tensor]: """The variance and the mean. Squares are divided by their count less `correction`, by default 1."""
def vdot(input: Tensor, other: Tensor, *, out: Tensor | None = None) -> Tensor: """`dot` with the first vector conjugated."""
def view_as_complex(input: Tensor, *, out: Tensor | None = None) -> Tensor: """A real tensor whose last axis holds pairs, as a complex view."""
def view_as_complex_copy(input: Tensor, *args: Any, **kwargs: Any) -> Tensor: """What `view_as_complex` shows, in contiguous memory of its own."""
def view_as_real(input: Tensor, *, out: Tensor | None = None) -> Tensor: """A complex tensor's parts, as a real view with a last axis of size 2."""
def view_as_real_copy(input: Tensor, *args: Any, **kwargs: Any) -> Tensor: """What `view_as_real` shows, in contiguous memory of its own."""
def view_copy(input: Tensor, *args: Any, **kwargs: Any) -> Tensor: """What `view` shows, in contiguous memory of its own."""
def vmap(func: Callable[..., Any], in_dims: Any = 0, out_dims: Any = 0, randomness: str = 'error', *, chunk_size: _int | None = None) -> Callable[..., Any]: """A function that applies `func` to each slice of its arguments along `in_dims`, and stacks the results."""
def vsplit(input: Tensor, indices_or_sections: _int | Sequence[_int], *, out: Any = None) -> tuple[Tensor, ...]: """`tensor_split` along the first axis. Sections must be equal."""
vstack = row_stack
@overload
def where(condition: Tensor, *, out: Any = None) -> tuple[Tensor, ...]: """`input` where the condition holds and `other` elsewhere, or with neither, the indices where it holds."""
@overload
def where(condition: Tensor, input: Tensor | Number, other: Tensor | Number, *, out: Tensor | None = None) -> Tensor: """`input` where the condition holds and `other` elsewhere, or with neither, the indices where it holds."""
def xlogy(input: Tensor | Number, other: Tensor | Number, *, out: Tensor | None = None) -> Tensor: """`input * log(other)`, but zero where `input` is zero and `other` is not NaN."""
def xlogy_(input: Tensor | Number, other: Tensor | Number) -> Tensor: """`xlogy`, in place."""
def zero_(input: Tensor) -> Tensor: """Sets every element to zero."""
def zeros(*size: Any, **options: Any) -> Tensor: """A tensor of zeros."""
def zeros_like(input: Tensor, **options: Any) -> Tensor: """Zeros with the shape, dtype, device and memory order of another tensor."""
accelerator: ModuleType
backends: ModuleType
compiler: ModuleType
cpu: ModuleType
cuda: ModuleType
fx: ModuleType
hub: ModuleType
jit: ModuleType
library: ModuleType
mps: ModuleType
multiprocessing: ModuleType
nested: ModuleType
onnx: ModuleType
ops: ModuleType
quasirandom: ModuleType
sparse: ModuleType
types: ModuleType
version: ModuleType
xpu: ModuleType
