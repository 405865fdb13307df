"""Transforms of functions: derivatives and vectorising maps, which compose."""

from bt.func.batching import vmap
from bt.func.derivatives import grad, grad_and_value, hessian, jacfwd, jacrev, jvp, vjp
from bt.func.modules import functional_call, stack_module_state
