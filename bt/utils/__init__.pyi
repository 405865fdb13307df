# Written by `python -m tools.write_stubs`; do not edit.
# fmt: off
# ruff: noqa: E501, E741, E743, F811, I001
# mypy: disable-error-code="override"

from . import checkpoint as checkpoint, data as data, dlpack as dlpack, hooks as hooks, tensorboard as tensorboard
