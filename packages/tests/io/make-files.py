"""Writes files/ with NumPy, Pillow, tifffile, imagecodecs and libtiff's tiffcp.

The tests know each array from its name, or from the .npy file beside it.
"""

import os
import struct
import subprocess
import zipfile
import zlib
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


def beside(name, array):
    np.save(name + ".npy", np.ascontiguousarray(array))


# Stacks with fewer directories than pages.
stack = pattern("u2", 6, 5, 7)
tif("one-directory", stack.reshape(2, 3, 5, 7), truncate=True, photometric="minisblack", rowsperstrip=2)
tif("volume", stack, volumetric=True, **grey)
tif("volume-tiles", pattern("u1", 5, 18, 7, 3), volumetric=True, tile=(2, 16, 16), compression="zlib", photometric="rgb")
with tifffile.TiffWriter(named("two-stacks", stack, "tif")) as file:
    for half in np.split(stack, 2):
        file.write(half, truncate=True, photometric="minisblack")
with tifffile.TiffWriter(named("under-thumbnail", stack[0], "tif")) as file:
    file.write(stack[0, :2, :2], subfiletype=1, subifds=1, metadata=None)
    file.write(stack[0], metadata=None)
tifffile.imwrite("cut-out.tif", stack[0], description="ImageJ=1.54f\nimages=6\nslices=6\n", compression="zlib", **grey)
tifffile.imwrite("too-few.tif", stack[:2], description='{"shape": [6, 5, 7]}', **grey)
tif("cropped", pattern("u2", 5, 7), description='{"shape": [10, 14]}', **grey)

# MetaMorph's STK, which no library writes: the planes, their records, the calibration, and one directory.
records = struct.pack("<6I", 3, 2, 2459000, 0, 2459000, 0) * 6
at = 8 + stack.nbytes + len(records)
settings = struct.pack("<8I", 3, 1, 4, at + 32, 5, at + 40, 6, at + 48) + struct.pack("<5I4s", 1, 4, 1, 2, 3, b"um")
tags = [(256, 4, 1, 7), (257, 4, 1, 5), (258, 3, 1, 16), (259, 3, 1, 1), (262, 3, 1, 1), (273, 4, 1, 8), (278, 4, 1, 5)]
tags += [(279, 4, 1, 70), (33628, 4, 4, at), (33629, 5, 6, at - len(records))]
directory = struct.pack("<H", len(tags)) + b"".join(struct.pack("<HHII", *tag) for tag in tags) + bytes(4)
name = named("metamorph", stack, "stk")
Path(name).write_bytes(b"II*\0" + struct.pack("<I", at + len(settings)) + stack.tobytes() + records + settings + directory)
assert np.array_equal(tifffile.imread(name), stack)

for bits, options in [(4, {}), (10, {}), (12, {}), (14, dict(tile=(16, 16)))]:
    packed = (pattern("u2", 2, 5, 7) % 2**bits).astype("u2" if bits > 8 else "u1")
    tifffile.imwrite(f"packed-{bits}.tif", packed, bitspersample=bits, **grey, **options)
    beside(f"packed-{bits}.tif", packed)
subprocess.run(["tiffcp", "-B", "-c", "lzw", "packed-12.tif", "copy.tif"], check=True)
os.replace("copy.tif", "packed-12.tif")
tif("zstd", pattern("u2", 2, 5, 7), compression="zstd", predictor=True, **grey)
tif("zstd-tiles", pattern("f4", 20, 18), "-c zstd -t -w 16 -l 16", **grey)
tif("stored-deflate-tiles", pattern("u1", 5, 7), compression="zlib", compressionargs=dict(level=0), tile=(16, 16), **grey)
with tifffile.TiffWriter(named("masked", stack[0], "tif")) as file:
    file.write(stack[0], metadata=None)
    file.write(pattern("?", 5, 7), subfiletype=4, photometric="mask", metadata=None)
for name, code, fill in [("empty-tiles", "u1", 0), ("no-data", "i2", -9999), ("no-data-nan", "f4", np.nan)]:
    tile, note = pattern(code, 16, 16), [(42113, "s", 0, str(fill), True)] if fill else []
    tiles = iter([tile, None, None, None])
    tifffile.imwrite(name + ".tif", tiles, shape=(17, 18), dtype=code, tile=(16, 16), compression="zlib", extratags=note)
    whole = np.full((32, 32), fill, code)
    whole[:16, :16] = tile
    beside(name + ".tif", whole[:17, :18])

sizes = dict(PhysicalSizeX=0.25, PhysicalSizeY=0.5, PhysicalSizeZ=300, PhysicalSizeZUnit="nm")
cells = pattern("u1", 2, 3, 5, 7)
tifffile.imwrite("cells.ome.tif", cells, photometric="minisblack", metadata=dict(axes="CZYX", **sizes))
with tifffile.TiffWriter("positions.ome.tif") as file:
    for position in pattern("u1", 2, 2, 5, 7, 3):
        file.write(position, photometric="rgb", metadata=dict(axes="TYXS"))
runs = "".join(f'<TiffData IFD="{5 - 3 * c - z}" FirstC="{c}" FirstZ="{z}"/>' for c in range(2) for z in range(3))
for name, own in [("shuffled", runs), ("part", '<TiffData PlaneCount="6"><UUID FileName="b.tif">urn:uuid:b</UUID></TiffData>')]:
    xml = tifffile.tiffcomment("cells.ome.tif").replace('<TiffData IFD="0" PlaneCount="6"/>', own).encode()
    tifffile.imwrite(name + ".ome.tif", cells.reshape(6, 5, 7)[::-1], description=xml, **grey)
assert np.array_equal(tifffile.imread("shuffled.ome.tif"), cells)
tifffile.imwrite("aborted.ome.tif", cells[0], description=tifffile.tiffcomment("cells.ome.tif").encode(), **grey)
tif("imagej-calibrated", stack, imagej=True, resolution=(4, 2), metadata=dict(axes="ZYX", spacing=1.5, unit="\\u00B5m"))

# JPEG loses values, so what Pillow reads is kept beside each file.
photo = Image.fromarray(pattern("u1", 19, 21, 3))
photo.save("colour.jpg")
photo.save("progressive.jpeg", progressive=True, subsampling=1)
photo.convert("L").save("grey.jpg", dpi=(100, 200))
photo.convert("CMYK").save("cmyk.jpg")
photo.save("photo.tif")
for name, options in [("jpeg-ycbcr", "-c jpeg -r 16"), ("jpeg-rgb-tiles", "-c jpeg:r -t -w 16 -l 16")]:
    subprocess.run(["tiffcp", *options.split(), "photo.tif", name + ".tif"], check=True)
os.remove("photo.tif")
tifffile.imwrite("jpeg-grey.tif", pattern("u1", 19, 21), compression="jpeg", rowsperstrip=8)
for name in "colour.jpg progressive.jpeg grey.jpg jpeg-ycbcr.tif jpeg-rgb-tiles.tif jpeg-grey.tif".split():
    beside(name, np.array(Image.open(name)))


def chunk(kind, content):
    return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))


def raw_png(name, array, extra=b"", interlaced=False, cut=0):
    """What Pillow does not write: interlacing, and mistakes."""
    adam7 = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)]
    passes = [array[y::down, x::across] for x, y, across, down in (adam7 if interlaced else [(0, 0, 1, 1)])]
    rows = b"".join(b"\0" + row.tobytes() for each in passes for row in each if row.size)
    header = struct.pack(">II5B", array.shape[1], array.shape[0], 8, 2 if array.ndim == 3 else 0, 0, 0, interlaced)
    pixels = chunk(b"IDAT", zlib.compress(rows[: len(rows) - cut]))
    Path(name).write_bytes(b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + extra + pixels + chunk(b"IEND", b""))


small = pattern("u1", 5, 3)
raw_png(named("interlaced", small, "png"), small, interlaced=True)
raw_png(named("bad-profile", small, "png"), small, chunk(b"iCCP", b"name\0\0not deflate") + chunk(b"tEXt", b"no end"))
raw_png("short-pixels.png", small, cut=1)
raw_png("short-interlaced.png", small, interlaced=True, cut=1)
Image.fromarray(pattern("u1", 1, 2, 3)).save("colour-key.uint8.1x2x3.png", transparency=(1, 2, 3), dpi=(254, 127))
palette.save("palette-alpha.png", transparency=bytes([0, 128]))
beside("palette-alpha.png", np.array(Image.open("palette-alpha.png").convert("RGBA")))
Image.fromarray(small).save("animated.png", save_all=True, append_images=[Image.fromarray(small + 1)])

with open("appended.npy", "wb") as file:
    np.save(file, small)
    np.save(file, small)
zipfile.ZIP64_LIMIT = 0
np.savez_compressed("zip64.npz", a=pattern("f4", 3, 4), größe=pattern("i8", 2))
