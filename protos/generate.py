"""Regenerates the Python stubs of the contracts; with --check, fails if they are stale."""

import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

PROTOS = Path(__file__).parent
STUBS = PROTOS.parent / "common" / "tilmach_common" / "v1"


def generate() -> dict[str, str]:
    """Returns the text of each stub by file name."""
    plugins = Path(sysconfig.get_path("scripts"))
    with tempfile.TemporaryDirectory() as out:
        subprocess.run(
            [
                *(sys.executable, "-m", "grpc_tools.protoc", f"-I{PROTOS}"),
                f"--plugin=protoc-gen-mypy={plugins / 'protoc-gen-mypy'}",
                f"--plugin=protoc-gen-mypy_grpc={plugins / 'protoc-gen-mypy_grpc'}",
                f"--python_out={out}",
                f"--grpc_python_out={out}",
                f"--mypy_out=quiet:{out}",
                f"--mypy_grpc_out=quiet:{out}",
                *sorted(PROTOS.rglob("*.proto")),
            ],
            check=True,
        )
        files = Path(out, "tilmach", "v1").iterdir()
        return {
            file.name: relocate(file.read_text(encoding="utf-8"))
            for file in files
            if not file.name.startswith("common_pb2_grpc")
        }


def relocate(code: str) -> str:
    """Points imports at tilmach_common: the Python package `tilmach` is the command line."""
    return code.replace("from tilmach.v1 import", "from tilmach_common.v1 import")


def main() -> None:
    fresh = generate()
    existing = {file.name: file.read_text(encoding="utf-8") for file in STUBS.glob("*_pb2*")}
    if "--check" in sys.argv:
        if fresh != existing:
            sys.exit("The gRPC stubs are stale: run `make stubs`.")
        return
    for name in existing:
        (STUBS / name).unlink()
    for name, code in fresh.items():
        (STUBS / name).write_text(code, encoding="utf-8")


if __name__ == "__main__":
    main()
