"""What the neural services share. `graph`, `session`, `hub` and `prefixes` do without PyTorch."""

import os

# By default ONNX Runtime reports its use to its maker. It reads this when it is first imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
