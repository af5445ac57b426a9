"""Writes zarr-stores.json with zarr-python: each store's files in base64, and the array that it holds."""

import base64
import json
import tempfile
import warnings
from pathlib import Path

import numcodecs
import numpy as np
import zarr
from zarr import codecs

warnings.simplefilter("ignore")
SHAPE, CHUNKS = (3, 5, 7), (2, 3, 4)
ROOT = Path(tempfile.mkdtemp())
stores = {}


def pattern(dtype, shape):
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


def keep(name, **notes):
    paths = sorted(path for path in (ROOT / name).rglob("*") if path.is_file())
    files = {str(path.relative_to(ROOT / name)): base64.b64encode(path.read_bytes()).decode() for path in paths}
    stores[name] = {**notes, "files": files}


def array(name, dtype="uint16", shape=SHAPE, chunks=CHUNKS, **options):
    zarr.create_array(ROOT / name, shape=shape, chunks=chunks, dtype=dtype, **options)[...] = pattern(dtype, shape)
    keep(name, dtype=np.dtype(dtype).name, shape=shape)


for dtype in "bool int8 int16 int32 int64 uint8 uint32 uint64 float16 float32 float64 complex64 complex128".split():
    array(dtype, dtype, (3, 5), (2, 5))

array("raw", compressors=None)
array("zstd", compressors=codecs.ZstdCodec(level=3, checksum=True))
array("gzip", compressors=codecs.GzipCodec())
array("blosc", compressors=codecs.BloscCodec(cname="zstd", shuffle="bitshuffle"), shape=(20, 30), chunks=(16, 16))
array("crc32c", compressors=codecs.Crc32cCodec())
array("zstd-crc32c", compressors=[codecs.ZstdCodec(), codecs.Crc32cCodec()])
array("big-endian", "complex64", serializer=codecs.BytesCodec(endian="big"), compressors=None)
array("transposed", filters=codecs.TransposeCodec(order=(2, 0, 1)), compressors=None)
array("dotted", chunk_key_encoding={"name": "default", "separator": "."})
array("scalar", "float64", (), ())
array("empty", "int8", (0, 4), (1, 4))
array("shards", chunks=(1, 3, 2), shards=(2, 3, 8))
array("shards-raw", chunks=(2, 3, 2), shards={"shape": (4, 3, 4), "index_location": "start"}, compressors=None)
# Chunks that are large enough to be decoded on other threads.
for name, codec in {"zstd": codecs.ZstdCodec(level=19), "blosc": codecs.BloscCodec(cname="zstd")}.items():
    array(f"large-{name}", "uint16", (2, 251, 270), (1, 251, 270), compressors=codec)

array("v2-raw", zarr_format=2, compressors=None)
array("v2-blosc", "float32", (20, 30), (16, 16), zarr_format=2, compressors=numcodecs.Blosc("lz4", shuffle=1))
array("v2-lz4", zarr_format=2, compressors=numcodecs.LZ4())
array("v2-fortran", ">i4", zarr_format=2, order="F", compressors=numcodecs.Zlib())
array("v2-filters", "<i2", zarr_format=2, filters=[numcodecs.Delta("<i2"), numcodecs.Shuffle(2)])
array("v2-nested", zarr_format=2, chunk_key_encoding={"name": "v2", "separator": "/"})
array("v2-scalar", "int32", (), (), zarr_format=2)

# Only the first two elements are written.
for name, dtype, fill, options in [
    ("fill-int64", "int64", -(2**62) - 1, {}),
    ("fill-uint64", "uint64", 2**64 - 1, {"zarr_format": 2}),
    ("fill-float16", "float16", -np.inf, {}),
    ("fill-complex", "complex64", complex(np.nan, 1.5), {}),
    ("fill-shards", "uint8", 9, {"shards": (4,)}),
]:
    zarr.create_array(ROOT / name, shape=(6,), chunks=(2,), dtype=dtype, fill_value=fill, **options)[:2] = [1, 2]
    keep(name)

zarr.create_array(ROOT / "bz2", data=np.arange(4), zarr_format=2, compressors=numcodecs.BZ2())
zarr.create_array(ROOT / "text", shape=(2,), dtype=str)
keep("bz2")
keep("text")

for name, version in {"ome-0.4": 2, "ome-0.5": 3}.items():
    axes = [{"name": "c", "type": "channel"}] + [{"name": each, "type": "space", "unit": "micrometer"} for each in "yx"]
    scales = [[1, 0.5, 0.25], [1, 1, 0.5]]
    levels = [{"path": f"s{i}", "coordinateTransformations": [{"type": "scale", "scale": scales[i]}]} for i in (0, 1)]
    image = {"multiscales": [{"axes": axes, "datasets": levels}]}
    group = zarr.create_group(ROOT / name, zarr_format=version, attributes={"ome": image} if version == 3 else image)
    for i, shape in enumerate([(2, 4, 6), (2, 2, 3)]):
        group.create_array(f"s{i}", data=pattern("uint8", shape), chunks=(1, 4, 4))
    keep(name)

lines = [f"{json.dumps(name)}:{json.dumps(store, separators=(',', ':'))}" for name, store in stores.items()]
(Path(__file__).parent / "zarr-stores.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
