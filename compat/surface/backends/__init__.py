"""Switches of libraries that bt does not use. They can be set, and have no effect, as on PyTorch's CPU build."""

from bt.backends import cpu, cuda, cudnn, mkl, mkldnn, mps, openmp
