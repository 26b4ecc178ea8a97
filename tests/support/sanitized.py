"""A pytest plugin that swaps in the native module that `make sanitize` built."""

import importlib.util
import os
import sys
from pathlib import Path

[library] = Path("build/sanitized").glob("tilmach_native.*.so")
assert b"__asan_report" in library.read_bytes(), "the build has no sanitizer"
spec = importlib.util.spec_from_file_location("tilmach_native", library)
sys.modules["tilmach_native"] = module = importlib.util.module_from_spec(spec)
spec.loader.exec_module(module)
del os.environ["LD_PRELOAD"]  # child processes run the ordinary build
