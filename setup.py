"""Lists the extensions and their flags; everything else is in pyproject.toml."""

import os
import shutil
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

CHECKED = os.environ.get("SAWE_BOUNDS_CHECKS") == "1"
PLATFORM = sysconfig.get_platform()
MSVC = PLATFORM.startswith("win")
# Vectors are then C++ classes. SAWE_INTRINSICS=1 tests that with another compiler.
INTRINSICS = MSVC or os.environ.get("SAWE_INTRINSICS") == "1"
GENERATED = Path("build", ("checked" if CHECKED else "cython") + "-intrinsics" * INTRINSICS)

VECTORISED = ("sawe._core", "sawe._cluster")
# Tiles are only fast once inlined.
if MSVC:
    FLAGS, LEVELS = ["/DCYTHON_INLINE=__forceinline"], {"avx2": ["/arch:AVX2"]}
else:
    FLAGS = [
        "-O1" if CHECKED else "-O3",  # the former compiles faster
        *("-g0", "-ffp-contract=fast", "-fno-math-errno", "-fno-strict-aliasing", "-fno-wrapv"),
        "-DCYTHON_INLINE=inline __attribute__((always_inline))",
    ]
    LEVELS = {"avx2": ["-mavx2", "-mfma", "-mprfchw"]}
    if not INTRINSICS:
        LEVELS["avx512"] = ["-mavx512f", "-mavx512vl", "-mavx512dq", "-mfma", "-mprfchw"]


def built_for(level: str, baseline: Extension) -> Extension:
    """The same generated C as `baseline`, compiled with the flags of one instruction set."""
    name = baseline.name.rpartition(".")[2]
    source = GENERATED / level / Path(baseline.sources[0]).name  # a copy, for an object file of its own
    source.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy2(baseline.sources[0], source)
    return Extension(
        f"sawe._kernels.{level}.{name}",
        [source.as_posix()],
        include_dirs=baseline.include_dirs,
        depends=baseline.depends,
        define_macros=baseline.define_macros,
        language=baseline.language,
        extra_compile_args=baseline.extra_compile_args + LEVELS[level],
    )


extensions = cythonize(
    [
        Extension(
            ".".join(source.with_suffix("").parts),
            [source.as_posix()],
            include_dirs=["sawe/_kernels"],
            depends=["sawe/_kernels/vec.h", "sawe/_kernels/vec_intrinsics.h"],
            define_macros=[("SAWE_INTRINSICS", None)] if INTRINSICS else [],
            language="c++" if INTRINSICS else "c",
            extra_compile_args=FLAGS,
        )
        for source in sorted(Path("sawe").rglob("*.pyx"))
    ],
    build_dir=str(GENERATED),
    compiler_directives={
        "language_level": 3,
        "boundscheck": CHECKED,
        "initializedcheck": CHECKED,
        "wraparound": False,
        "cdivision": True,
    },
)
if PLATFORM.endswith(("x86_64", "amd64")):
    extensions += [
        built_for(level, each) for each in extensions if each.name in VECTORISED for level in LEVELS
    ]

setup(ext_modules=extensions, options={"build_ext": {"parallel": os.cpu_count()}})
