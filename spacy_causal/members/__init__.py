"""The models that a fusion can hold, behind one protocol."""

import os

# ONNX Runtime reports usage over the network, unless this is set before it is imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
