"""Runs products in a half-precision dtype, and what is sensitive to rounding in float32."""

from __future__ import annotations

import functools
import threading
import warnings
from collections.abc import Callable
from contextlib import ContextDecorator
from typing import Any

from bt._core.dtypes import DType, bfloat16, float16, float32, float64
from bt._core.operators import Operator
from bt._core.tensor import Tensor
from bt._ops.interception import active_modes, set_active_modes

IN_HALF = frozenset(
    """conv1d conv2d conv3d conv_transpose1d conv_transpose2d conv_transpose3d conv_tbc mm bmm matmul __matmul__
    __rmatmul__ addmm addbmm baddbmm vecdot linear prelu scaled_dot_product_attention""".split()
)
IN_FLOAT32 = frozenset(
    """avg_pool3d max_pool3d adaptive_avg_pool3d adaptive_max_pool3d fractional_max_pool2d fractional_max_pool3d
    max_unpool2d max_unpool3d grid_sample polar prod quantile nanquantile stft cdist trace view_as_complex
    binary_cross_entropy binary_cross_entropy_with_logits cross_entropy kl_div cosine_embedding_loss ctc_loss
    hinge_embedding_loss huber_loss l1_loss margin_ranking_loss mse_loss multi_margin_loss multilabel_margin_loss
    nll_loss poisson_nll_loss smooth_l1_loss soft_margin_loss triplet_margin_loss fft ifft fft2 ifft2 fftn ifftn rfft
    irfft rfft2 irfft2 rfftn irfftn hfft ihfft cholesky cholesky_ex cholesky_inverse cholesky_solve cond eig eigh
    eigvals eigvalsh geqrf householder_product inv inv_ex inverse lstsq lu_solve matrix_rank orgqr ormqr pinverse qr
    solve svd svdvals tensorinv tensorsolve triangular_solve""".split()
)
# Composites whose steps are each cast by their own rule. Any other operator is left as it is.
STEP_BY_STEP = frozenset("multi_head_attention_forward einsum tensordot inner multi_dot chain_matmul".split())


class _Settings(threading.local):
    dtype: DType = bfloat16


_settings = _Settings()


def _cast(value: Any, dtype: DType) -> Any:
    if isinstance(value, Tensor):
        return value.to(dtype) if value.dtype.is_floating_point and value.dtype is not float64 else value
    if type(value) is dict:
        return {name: item if name == "out" else _cast(item, dtype) for name, item in value.items()}
    return type(value)(_cast(item, dtype) for item in value) if type(value) in (list, tuple) else value


class _Caster:
    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name, kwargs = func.__name__, kwargs or {}
        if (name in IN_HALF or name in IN_FLOAT32) and "out" not in kwargs:
            dtype = _settings.dtype if name in IN_HALF else float32
            return func(*_cast(args, dtype), **_cast(kwargs, dtype))
        if name in STEP_BY_STEP and type(func) is Operator and "out" not in kwargs:
            with autocast("cpu"):
                return func.function(*args, **kwargs)
        return func(*args, **kwargs)


_caster = _Caster()


def is_autocast_available(device_type: str) -> bool:
    """Whether `autocast` can be turned on for this kind of device."""
    return device_type == "cpu"


def is_autocast_enabled(device_type: str = "cuda") -> bool:
    """Whether this thread casts for this kind of device."""
    return device_type == "cpu" and _caster in active_modes()


def set_autocast_enabled(device_type: str, enabled: bool) -> None:
    """Turns casting on or off for this thread."""
    if device_type == "cpu" and enabled != is_autocast_enabled("cpu"):
        others = tuple(mode for mode in active_modes() if mode is not _caster)
        set_active_modes((*others, _caster) if enabled else others)


def get_autocast_dtype(device_type: str) -> DType:
    """The dtype in which products run."""
    return _settings.dtype if device_type == "cpu" else float16


def set_autocast_dtype(device_type: str, dtype: DType) -> None:
    """Sets the dtype in which this thread's products run."""
    if device_type == "cpu":
        _settings.dtype = dtype


def is_autocast_cpu_enabled() -> bool:
    """The older spelling of `is_autocast_enabled("cpu")`."""
    return is_autocast_enabled("cpu")


def get_autocast_cpu_dtype() -> DType:
    """The older spelling of `get_autocast_dtype("cpu")`."""
    return get_autocast_dtype("cpu")


def get_autocast_gpu_dtype() -> DType:
    """The older spelling of `get_autocast_dtype("cuda")`."""
    return get_autocast_dtype("cuda")


def clear_autocast_cache() -> None:
    """Frees the casts that are kept between calls. bt keeps none."""


class autocast(ContextDecorator):
    """Casts operands by operator in a block or function. For any device but the CPU it changes nothing."""

    def __init__(
        self, device_type: str, dtype: DType | None = None, enabled: bool = True, cache_enabled: bool | None = None
    ) -> None:
        if not isinstance(device_type, str):
            raise ValueError(f"device_type must be a string such as 'cpu', not {type(device_type).__name__}")
        self.device, self.fast_dtype = device_type, dtype or get_autocast_dtype(device_type)
        self._enabled = enabled and device_type == "cpu" and self.fast_dtype in (bfloat16, float16)
        self._outer: list[tuple[bool, DType]] = []
        if enabled and not self._enabled:
            warnings.warn(f"autocast to {self.fast_dtype} on {device_type} is not available. Disabling.", stacklevel=2)

    def __enter__(self) -> autocast:
        self._outer.append((is_autocast_enabled(self.device), get_autocast_dtype(self.device)))
        self._apply(self._enabled, self.fast_dtype)
        return self

    def __exit__(self, *_: object) -> None:
        self._apply(*self._outer.pop())

    def _apply(self, enabled: bool, dtype: DType) -> None:
        set_autocast_enabled(self.device, enabled)
        set_autocast_dtype(self.device, dtype)


def custom_fwd(fwd: Any = None, *, device_type: str, cast_inputs: DType | None = None) -> Callable[..., Any]:
    """Marks a `Function.forward`. With `cast_inputs`, it gets that dtype under autocast, which is then off in it."""
    if fwd is None:
        return functools.partial(custom_fwd, device_type=device_type, cast_inputs=cast_inputs)

    @functools.wraps(fwd)
    def forward(ctx: Any, *args: Any, **kwargs: Any) -> Any:
        enabled = is_autocast_enabled(device_type)
        ctx._autocast = autocast(device_type, enabled=enabled and cast_inputs is None)
        if enabled and cast_inputs is not None:
            args, kwargs = _cast(args, cast_inputs), _cast(kwargs, cast_inputs)
        with ctx._autocast:
            return fwd(ctx, *args, **kwargs)

    return forward


def custom_bwd(bwd: Any = None, *, device_type: str) -> Callable[..., Any]:
    """Marks a `Function.backward`, which then casts as its `forward` did."""
    if bwd is None:
        return functools.partial(custom_bwd, device_type=device_type)

    @functools.wraps(bwd)
    def backward(ctx: Any, *grads: Any) -> Any:
        with ctx._autocast:
            return bwd(ctx, *grads)

    return backward
