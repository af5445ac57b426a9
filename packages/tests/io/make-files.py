"""Writes files/ with NumPy, Pillow, tifffile and libtiff's tiffcp. The tests know each array from its name."""

import os
import subprocess
from pathlib import Path

import numpy as np
import tifffile
from PIL import Image

os.chdir(Path(__file__).parent / "files")


def pattern(dtype, *shape):
    """The same as `pattern` in pattern.js."""
    dtype = np.dtype(dtype)
    i = np.arange(int(np.prod(shape)) * (2 if dtype.kind == "c" else 1))
    steps = (i * i * 7 + i * 37 + 11) % 251
    values = {"b": steps % 2, "u": steps, "i": steps - 125}.get(dtype.kind, (steps - 125) / 4)
    if dtype.kind in "ui" and dtype.itemsize > 1:
        values = values * 255
    if dtype.kind == "c":
        values = values[::2] + 1j * values[1::2]
    return values.astype(dtype).reshape(shape)


def named(what, array, extension):
    return f"{what}.{array.dtype.name}.{'x'.join(map(str, array.shape))}.{extension}"


def npy(what, array, version=None):
    with open(named(what, array, "npy"), "wb") as file:
        np.lib.format.write_array(file, array, version)


def tif(what, array, copy=None, **options):
    name = named(what, array, "tif")
    tifffile.imwrite(name, array, **options)
    if copy:
        subprocess.run(["tiffcp", *copy.split(), name, "copy.tif"], check=True)
        os.replace("copy.tif", name)


def png(what, array):
    Image.fromarray(array).save(named(what, array, "png"))


for code in "? i1 i2 i4 i8 u1 u2 u4 u8 f2 f4 f8 c8 c16".split():
    npy("plain", pattern(code, 2, 3))
for code in "i2 u8 f2 c8".split():
    npy("big-endian-fortran", np.asfortranarray(pattern(">" + code, 2, 3, 4)))
npy("plain", pattern("f2"))
npy("plain", pattern("f4", 0, 4))
npy("plain", pattern("u1", 5))
npy("version-2", pattern("f4", 3), (2, 0))
npy("version-3", pattern("f4", 3), (3, 0))
np.save("objects.npy", np.array([{}, None]))
np.save("records.npy", np.zeros(2, [("a", "f4")]))
np.savez("stored.npz", a=pattern("f4", 3, 4), größe=pattern("i8", 2))
np.savez_compressed("deflated.npz", a=pattern("f4", 3, 4), größe=pattern("i8", 2))

grey = dict(photometric="minisblack", metadata=None)
for code in "? u1 i1 i2 u4 i4 f2 f8".split():
    tif("plain", pattern(code, 5, 11), **grey)
tif("lzw-stack", pattern("u2", 2, 70, 90), "-c lzw", **grey)
tif("lzw-predictor-big-endian", pattern("u2", 5, 7), "-B -c lzw:2 -r 2", **grey)
tif("deflate-float-predictor", pattern("f4", 5, 7), "-c zip:3", **grey)
tif("packbits", pattern("?", 9, 3), "-c packbits", **grey)
tif("colour-tiles", pattern("u1", 20, 35, 3), "-c zip:2 -t -w 16 -l 16", photometric="rgb")
tif("planes", pattern("u1", 3, 5, 7), photometric="rgb", planarconfig="separate")
tif("bigtiff", pattern("f4", 2, 5, 7), bigtiff=True, byteorder=">", **grey)
tif("shaped", pattern("u1", 2, 1, 2, 5, 7), photometric="minisblack")
tif("imagej-hyperstack", pattern("u2", 3, 2, 5, 7), imagej=True, metadata={"axes": "ZCYX"})
tif("imagej-one-directory", pattern("u2", 6, 5, 7), imagej=True, truncate=True, metadata={"axes": "ZYX"})
with tifffile.TiffWriter("unequal-pages.tif") as file:
    file.write(pattern("u1", 5, 7))
    file.write(pattern("u1", 2, 2))
with tifffile.TiffWriter("thumbnail.uint8.5x7.tif") as file:
    file.write(pattern("u1", 5, 7), metadata=None)
    file.write(pattern("u1", 2, 2), metadata=None, subfiletype=1)

for code, shape in [("?", (5, 11)), ("u1", (5, 7)), ("u2", (5, 7)), ("u1", (5, 7, 2)), ("u1", (5, 7, 3)), ("u1", (5, 7, 4))]:
    png("plain", pattern(code, *shape))
palette = Image.fromarray(np.arange(6, dtype="u1").reshape(2, 3), "P")
palette.putpalette(pattern("u1", 18).tobytes())
palette.save("palette.uint8.2x3x3.png")
