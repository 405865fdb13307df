"""The namespaces of the operators declared with `library.custom_op`."""

from bt._absent import absent_function

load_library = absent_function("ops.load_library", "compiled PyTorch extensions cannot run on it")
