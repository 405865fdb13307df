"""bt against PyTorch on every entry of its operator, module and optimizer databases: `python -m tests.conformance`."""
