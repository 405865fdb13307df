# Written by `python -m tools.write_stubs`; do not edit.
# fmt: off
# ruff: noqa: E501, E741, E743, F811, I001
# mypy: disable-error-code="override"

from . import anomaly_mode as anomaly_mode, function as function, functional as functional, grad_mode as grad_mode, gradients as gradients, graph as graph, profiler as profiler, tensor_hooks as tensor_hooks, variable as variable
from bt._core.tensor import Tensor
from bt.autograd.anomaly_mode import detect_anomaly as detect_anomaly, set_detect_anomaly as set_detect_anomaly
from bt.autograd.function import Function as Function
from bt.autograd.grad_mode import enable_grad as enable_grad, inference_mode as inference_mode, no_grad as no_grad, set_grad_enabled as set_grad_enabled, set_multithreading_enabled as set_multithreading_enabled
from bt.autograd.gradients import GradientEdge
from bt.autograd.variable import Variable as Variable
from collections.abc import Callable, Mapping, Sequence
from typing import Any

def backward(tensors: Tensor | GradientEdge | Sequence[Tensor | GradientEdge], grad_tensors: Any = None, retain_graph: bool | None = None, create_graph: bool = False, grad_variables: Any = None, inputs: Tensor | GradientEdge | Sequence[Tensor | GradientEdge] | None = None) -> None: """Adds the gradients of `tensors` to the `grad` of each leaf that they depend on, or of `inputs` alone."""
def grad(outputs: Tensor | GradientEdge | Sequence[Tensor | GradientEdge], inputs: Tensor | GradientEdge | Sequence[Tensor | GradientEdge] | Mapping[str, Tensor], grad_outputs: Any = None, retain_graph: bool | None = None, create_graph: bool = False, only_inputs: bool = True, allow_unused: bool | None = None, is_grads_batched: bool = False, materialize_grads: bool = False, *, out: Any = None) -> Any: """The gradients of `outputs` with respect to `inputs`, leaving the leaves' `grad` as it is."""
def gradcheck(func: Callable[..., Any], inputs: Any, *, eps: float = 1e-06, atol: float = 1e-05, rtol: float = 0.001, raise_exception: bool = True, nondet_tol: float = 0.0, check_undefined_grad: bool = True, check_grad_dtypes: bool = False, check_batched_grad: bool = False, check_batched_forward_grad: bool = False, check_forward_ad: bool = False, check_backward_ad: bool = True, fast_mode: bool = False, masked: bool | None = None) -> bool: """Whether the gradients of `func(*inputs)` match central differences of step `eps`, for inputs that require grad."""
def gradgradcheck(func: Callable[..., Any], inputs: Any, grad_outputs: Any = None, *, gen_non_contig_grad_outputs: bool = False, check_fwd_over_rev: bool = False, check_rev_over_rev: bool = True, **options: Any) -> bool: """Runs `gradcheck`, with its options, on the gradients of `func` under `grad_outputs` (by default random)."""
