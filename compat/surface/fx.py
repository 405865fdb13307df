"""Graph capture is not implemented. These names let programs ask whether they are being traced."""

from bt._absent import absent_class, absent_function, unchanged

Proxy, Node, Graph, GraphModule, Tracer = (
    absent_class(f"fx.{name}") for name in ("Proxy", "Node", "Graph", "GraphModule", "Tracer")
)
symbolic_trace = absent_function("fx.symbolic_trace")
wrap = unchanged
SymInt, SymFloat, SymBool = map(absent_class, ("SymInt", "SymFloat", "SymBool"))
