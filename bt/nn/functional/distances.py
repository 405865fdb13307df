"""The distances between the rows of a matrix."""

from bt._ops.distances import pdist

__all__ = ["pdist"]
