"""Builds every .pyx under bt/. Kernels are translated once and compiled once per instruction set."""

import compileall
import os
import sys
import sysconfig
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy
from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CompileError, LinkError

KERNELS = "bt._core.kernels"
AVX2 = ["-mavx2", "-mfma", "-mf16c", "-mbmi2"]
AVX512 = [*AVX2, "-mavx512f", "-mavx512bw", "-mavx512dq", "-mavx512vl", "-mprefer-vector-width=512"]
INSTRUCTION_SETS: dict[str, list[str]] = {"baseline": []}
if sysconfig.get_platform().endswith("x86_64"):
    INSTRUCTION_SETS |= {"avx2": AVX2, "avx512": AVX512}

COMMON_FLAGS = ["-g0", "-fwrapv", "-fno-strict-aliasing", "-fvisibility=hidden", "-ffp-contract=off", "-w"]
# Kernels specialise by inlining functions with constant arguments, and their branches must become vector selects.
KERNEL_FLAGS = ["-O3", "-fno-math-errno", "-fno-trapping-math", "-DCYTHON_INLINE=inline __attribute__((always_inline))"]
GCC_KERNEL_FLAGS = ["-fno-thread-jumps", "-fno-split-paths", "--param=avoid-fma-max-bits=0"]
# To compile and to link, for GCC and Clang, and then for Apple's Clang.
OPENMP_FLAGS = [(["-fopenmp"], ["-fopenmp"]), (["-Xpreprocessor", "-fopenmp"], ["-lomp"])]
MACROS = [("NPY_NO_DEPRECATED_API", "NPY_2_0_API_VERSION"), ("CYTHON_CLINE_IN_TRACEBACK", "0")]
# For .ci/sanitize, which sets BT_SANITIZE to the one instruction set that it wants.
SANITIZE = os.environ.get("BT_SANITIZE")
SANITIZER_FLAGS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-DBT_SANITIZE", "-g1"]
SANITIZER_FLAGS += ["-fno-sanitize=alignment"]  # on purpose, copies move several elements as one word from any address
if SANITIZE:
    INSTRUCTION_SETS = {SANITIZE: INSTRUCTION_SETS[SANITIZE]}
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "cdivision": True,
    "infer_types": True,
    "auto_pickle": False,
    "annotation_typing": False,
}
GENERATED = Path("build/cython")
JOBS = int(os.environ.get("MAX_JOBS") or os.cpu_count() or 1)


def translated(sources: list[Path]) -> list[Extension]:
    modules = [Extension(".".join(path.with_suffix("").parts), [str(path)]) for path in sources]
    return cythonize(modules, build_dir=str(GENERATED), compiler_directives=DIRECTIVES, nthreads=JOBS, quiet=True)


def variant(kernel: Extension, isa: str) -> Extension:
    """The kernel for one instruction set. It gets a stub source, as object files are named after their source."""
    name = kernel.name.rpartition(".")[2]
    stub = GENERATED / isa / f"{name}.c"
    if not stub.exists():
        stub.parent.mkdir(parents=True, exist_ok=True)
        stub.write_text(f'#include "{os.path.relpath(kernel.sources[0], stub.parent)}"\n')
    flags = KERNEL_FLAGS + INSTRUCTION_SETS[isa] + kernel.extra_compile_args
    return Extension(f"{KERNELS}.{isa}.{name}", [str(stub)], depends=kernel.sources, extra_compile_args=flags)


def extensions(sources: list[Path], instruction_sets: list[str]) -> list[Extension]:
    modules = []
    for module in translated(sources):
        if module.name.startswith(KERNELS):
            modules += [variant(module, isa) for isa in instruction_sets]
        else:
            module.extra_compile_args = ["-O2", *module.extra_compile_args]
            modules.append(module)
    for module in modules:
        module.extra_compile_args = COMMON_FLAGS + module.extra_compile_args
        module.include_dirs = ["bt/_core/runtime", numpy.get_include()]
        module.define_macros = list(MACROS)
        module.depends = [*module.depends, "bt/_core/runtime/vector.h"]
        module.libraries = ["m"]
        if SANITIZE:  # checked code takes many times as long to optimise
            level = ["-Og", "-UCYTHON_INLINE"] if module.name.startswith(KERNELS) else ["-O0"]
            module.extra_compile_args += SANITIZER_FLAGS + level
            module.extra_link_args = SANITIZER_FLAGS + module.extra_link_args
    return modules


class Build(build_ext):
    """Adds the flags that only some compilers take, and compiles on every core."""

    def accepts(self, flags: list[str], link_flags: Sequence[str] = (), header: str = "stddef.h") -> bool:
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "probe.c")
            source.write_text(f"#include <{header}>\nint main(void) {{ return 0; }}\n")
            try:
                objects = self.compiler.compile([str(source)], folder, extra_postargs=["-Werror", *flags])
                self.compiler.link_executable(objects, "probe", folder, extra_postargs=list(link_flags))
            except (CompileError, LinkError):
                return False
        return True

    def build_extensions(self) -> None:
        openmp, openmp_link = next((flags for flags in OPENMP_FLAGS if self.accepts(*flags, "omp.h")), ([], []))
        if not openmp:
            print("bt: the compiler has no OpenMP, so this build runs on one thread", file=sys.stderr)
        direct_calls = ["-fno-plt"] if self.accepts(["-fno-plt"]) else []
        tuning = GCC_KERNEL_FLAGS if self.accepts(GCC_KERNEL_FLAGS) else []
        for module in self.extensions:
            module.extra_compile_args += direct_calls
            if module.name.startswith(KERNELS):
                module.extra_compile_args += tuning
            elif module.name.endswith(".threads"):
                module.extra_compile_args += openmp
                module.extra_link_args += openmp_link
        with ThreadPoolExecutor(JOBS) as pool:
            list(pool.map(self.build_extension, self.extensions))

    def copy_extensions_to_source(self) -> None:
        for isa in INSTRUCTION_SETS:
            Path(*KERNELS.split("."), isa).mkdir(exist_ok=True)
        super().copy_extensions_to_source()
        for folder in ("bt", "compat"):  # as pip does for a wheel; without bytecode, importing takes twice as long
            compileall.compile_dir(folder, quiet=1)


if __name__ == "__main__":
    compat = ["bt.compat", *(f"bt.compat.{name}" for name in find_packages("compat"))]
    setup(
        packages=find_packages(include=["bt", "bt.*"]) + compat,
        package_dir={"bt.compat": "compat"},
        package_data={"": ["py.typed", "*.pyi"]},
        include_package_data=False,
        ext_modules=extensions(sorted(Path("bt").rglob("*.pyx")), list(INSTRUCTION_SETS)),
        cmdclass={"build_ext": Build},
    )
