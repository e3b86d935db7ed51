"""Writes a finished figure in each format."""

import struct
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from dicesweep.common.arrays import Array

# With no date in them, two runs give the same bytes.
_METADATA: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
_INCHES_PER_METRE = 1 / 0.0254


def write_figure(figure: Figure, paths: Mapping[str, Path]) -> None:
    """`paths` gives a file for each format."""
    canvas: Any = FigureCanvasAgg(figure)
    for file_format, path in paths.items():
        if file_format == "png":
            canvas.draw()
            path.write_bytes(_png(np.asarray(canvas.buffer_rgba()), figure.dpi))
        else:
            figure.savefig(path, format=file_format, dpi="figure", metadata=_METADATA[file_format])


def _png(pixels: Array, dpi: float) -> bytes:
    """Pillow tries every filter on every row. Flat colours need none: this is as small, in a quarter of the time."""
    height, width, _ = pixels.shape
    rows = np.pad(pixels.reshape(height, -1), ((0, 0), (1, 0)))  # each starts with its filter, 0
    density = round(dpi * _INCHES_PER_METRE)
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0),  # 8 bits each of red, green, blue and alpha
        b"pHYs" + struct.pack(">IIB", density, density, 1),
        b"IDAT" + zlib.compress(rows.data, 3),
        b"IEND",
    ]
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)
