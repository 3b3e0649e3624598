"""The acoustic model: fetching it, building its graph, and running it."""

import os

# ONNX Runtime's official builds report usage to Microsoft unless this is set before they load.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
