"""Automatic differentiation."""

from bt.autograd.grad_mode import enable_grad, no_grad, set_grad_enabled
from bt.autograd.gradients import backward, grad
