"""Makes a virtual environment, after checking for everything that the install will need.

It also runs on a Python that is too old, in order to say so.
"""

import os
import shlex
import subprocess
import sys
import sysconfig
import tempfile


def require(command: "list[str]", otherwise: str, source: str = "") -> None:
    try:
        subprocess.run(command, input=source.encode(), capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        sys.exit(otherwise)


def main(venv: str) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Tilmach needs Python 3.11 or newer. Name one: make PYTHON=python3.12")
    cxx, cc = shlex.split(os.environ.get("CXX", "c++")), shlex.split(os.environ.get("CC", "cc"))
    check_cxx = [*cxx, "-std=c++20", "-fsyntax-only", "-x", "c++", "-"]
    require(
        check_cxx,
        "Tilmach needs a C++20 compiler, such as g++ 11 or newer (Debian: apt install g++).",
        "#include <span>\n",
    )
    require(
        [*check_cxx, "-I" + sysconfig.get_path("include")],
        "Tilmach needs Python's header files (Debian: apt install python3-dev).",
        "#include <Python.h>\n",
    )
    with tempfile.TemporaryDirectory() as scratch:
        require(
            [*cc, "-fopenmp", "-x", "c", "-", "-o", scratch + "/a.out"],
            "The word aligner needs a C compiler with OpenMP (Debian: apt install gcc).",
            "#include <omp.h>\nint main(void) { return omp_get_thread_num(); }\n",
        )
        require(
            [sys.executable, "-m", "venv", venv],
            "Tilmach needs Python's venv module (Debian: apt install python3-venv).",
        )
        download = ["download", "--no-deps", "--retries=1", "--timeout=15", "--dest", scratch]
        require(
            [venv + "/bin/pip", *download, "polib"],
            "pip cannot reach PyPI. Check the network, or pip's proxy and index settings.",
        )


if __name__ == "__main__":
    main(sys.argv[1])
