"""What this build is, and is not, made for."""

from bt import __version__

__all__ = ["__version__", "cuda", "debug", "hip", "rocm", "xpu"]

debug = False
cuda = hip = rocm = xpu = None
