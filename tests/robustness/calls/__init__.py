"""A fuzzer of the arguments of every public function. See `python -m tests.robustness.calls --help`."""
