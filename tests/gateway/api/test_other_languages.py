"""The Node example and the npm `translate` client, against live services."""

import shutil
import subprocess
from pathlib import Path

import pytest

NODE = Path(__file__).parents[3] / "examples" / "node"
NEW, MACHINE = "ئوقۇغۇچى گۈلنى ئالدى.", "学生购买花。"

pytestmark = pytest.mark.skipif(
    not (shutil.which("node") and (NODE / "node_modules").is_dir()),
    reason="needs Node.js, and `npm ci` in examples/node",
)


@pytest.mark.parametrize(("script", "side"), [("grpc.js", "grpc"), ("libretranslate.js", "http")])
def test_a_node_client_translates(site, script, side):
    command = ["node", NODE / script, site[side], "ug", "zh", NEW]
    assert subprocess.check_output(command, timeout=60).decode() == f"{MACHINE}\n"
