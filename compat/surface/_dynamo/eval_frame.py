from bt.compiler import OptimizedModule

__all__ = ["OptimizedModule"]
