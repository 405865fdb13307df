"""bt beside PyTorch and NumPy: `python -m benchmarks`."""
