"""`pytest --bt` runs a PyTorch project's tests on bt; `--bt-check` also repeats each operation on PyTorch."""

from collections.abc import Generator
from typing import Any

import pytest

from bt import compat


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("bt")
    group.addoption("--bt", action="store_true", help="make `import torch` give bt")
    group.addoption("--bt-check", action="store_true", help="as --bt, and fail a test where bt and PyTorch disagree")


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    options = early_config.known_args_namespace
    if options.bt or options.bt_check:
        compat.install()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, Any, Any]:
    if not item.config.getoption("bt_check"):
        return (yield)
    with compat.check():
        return (yield)
