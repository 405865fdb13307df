import subprocess
import sys
import textwrap

import pytest

HIDE_PYTORCH = """
import importlib.machinery, sys
class WithoutPyTorch(importlib.machinery.PathFinder):
    @classmethod
    def find_spec(cls, name, path=None, target=None):
        return None if name == "torch" else super().find_spec(name, path, target)
sys.meta_path[sys.meta_path.index(importlib.machinery.PathFinder)] = WithoutPyTorch
"""


def output_of(source, prelude=""):
    done = subprocess.run([sys.executable, "-c", prelude + textwrap.dedent(source)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.mark.parametrize("prelude", ["", HIDE_PYTORCH], ids=["installed", "absent"])
def test_torch_names_give_bts_own_modules(prelude):
    source = """
        import importlib.metadata, importlib.util, bt.compat
        bt.compat.install()
        bt.compat.install()
        print(importlib.util.find_spec("torch.nn.functional") is not None)
        import torch, torch.nn.functional as F
        from torch.optim import SGD
        print(torch is bt, F is bt.nn.functional, SGD is bt.optim.SGD, F.__spec__.name == F.__name__)
        print(importlib.util.find_spec("torch") is not None, importlib.metadata.version("torch") == bt.__version__)
        try:
            import torch.no_such_module
        except ModuleNotFoundError as error:
            print(error.name == "torch.no_such_module")
    """
    assert output_of(source, prelude) == ["True"] * 8


def test_nothing_is_shadowed_or_imported_unless_asked():
    source = """
        import importlib.metadata, importlib.util, sys
        from bt.compat import crosscheck, install
        print("torch" in sys.modules, importlib.util.find_spec("torch").name)
        print("bt" in importlib.metadata.version("torch"))
    """
    assert output_of(source) == ["False", "torch", "False"]


def test_crosscheck_reaches_pytorch_under_the_alias():
    source = """
        import bt.compat
        bt.compat.install()
        import torch
        def fn(library, x):
            import torch.nn
            print(library.__name__, torch.nn.__name__)
            return x * 2
        bt.compat.crosscheck(fn, torch.ones(2), gradients=0)
        import torch
        print(torch.__name__)
    """
    assert output_of(source) == ["torch", "torch.nn", "bt", "bt.nn", "bt"]


def test_crosscheck_names_the_extra_when_pytorch_is_absent():
    source = """
        import bt.compat
        try:
            bt.compat.crosscheck(lambda torch: 1)
        except ModuleNotFoundError as error:
            print(error)
    """
    assert "'bendtorch[test]'" in output_of(source, HIDE_PYTORCH)
