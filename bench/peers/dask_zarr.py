"""What the jobs of the chunked suite need around Dask: an input in Zarr, and a place for the output."""

import tempfile

import dask.array
import zarr


class Folder:
    """A temporary folder with an array in it."""

    def __init__(self, values, chunks, compression):
        self.folder = tempfile.TemporaryDirectory(prefix="opyard-bench-")
        self.compressors = zarr.codecs.ZstdCodec(level=1) if compression == "zstd" else None
        self.create("in", values, chunks)[...] = values

    def create(self, name, like, chunks):
        path = f"{self.folder.name}/{name}.zarr"
        return zarr.create_array(
            path, shape=like.shape, dtype=like.dtype, chunks=chunks, compressors=self.compressors, overwrite=True
        )

    def open(self):
        return dask.array.from_zarr(f"{self.folder.name}/in.zarr")

    def save(self, lazy):
        stored = self.create("out", lazy, lazy.chunksize)
        dask.array.store(lazy, stored, lock=False)
        return stored
