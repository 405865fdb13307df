"""Automatic differentiation."""

from bt.autograd import functional, graph, tensor_hooks
from bt.autograd.anomaly_mode import detect_anomaly, set_detect_anomaly
from bt.autograd.function import Function
from bt.autograd.grad_mode import enable_grad, inference_mode, no_grad, set_grad_enabled
from bt.autograd.gradcheck import gradcheck, gradgradcheck
from bt.autograd.gradients import backward, grad
from bt.autograd.variable import Variable
