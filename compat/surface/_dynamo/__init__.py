"""The compiler's private controls, which libraries call. There is no compiler, so they change nothing."""

from types import SimpleNamespace

from bt._dynamo import eval_frame
from bt.compiler import OptimizedModule, allow_in_graph, assume_constant_result, disable, is_compiling, reset

from bt._absent import nothing_to_do

graph_break = mark_static = mark_static_address = mark_dynamic = maybe_mark_dynamic = nothing_to_do
config = SimpleNamespace(suppress_errors=False, cache_size_limit=8, recompile_limit=8)
