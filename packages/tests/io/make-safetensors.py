"""Writes the .safetensors of files/ with Python's safetensors, NumPy and ml_dtypes."""

from pathlib import Path

import ml_dtypes
import numpy as np
from safetensors.numpy import save_file

FILES = Path(__file__).parent / "files"

# The arrays are those that make-files.py wrote.
arrays = {path.name.split(".")[1]: np.load(path) for path in FILES.glob("plain.*.2x3.npy")}
del arrays["complex128"]
arrays["scalar"] = np.load(FILES / "plain.float16..npy")
arrays["empty"] = np.load(FILES / "plain.float32.0x4.npy")
arrays['größe "a":0'] = arrays["10"] = arrays["9"] = np.load(FILES / "plain.uint8.5.npy")
save_file(arrays, FILES / "plain.safetensors", metadata={"format": "pt"})

save_file({"w": np.array([1.5, -3.140625, 2.0**100, -np.inf, 2.0**-133], ml_dtypes.bfloat16)}, FILES / "bf16.safetensors")
