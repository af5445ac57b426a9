"""The Python side of python.js: answers one JSON request a line, to prepare a job, read its result or time it."""

import json
import os
import sys
import tempfile
import threading
import time

sys.dont_write_bytecode = True


def load(library, threads):
    """The names that a job's expression may use, and the library's version."""
    import numpy

    if library == "numpy":
        return {"np": numpy}, numpy.__version__
    if library == "scipy":
        import scipy.ndimage

        return {"np": numpy, "scipy": scipy, "ndimage": scipy.ndimage}, scipy.__version__
    if library == "dask":
        import dask
        import scipy.ndimage
        from dask_zarr import Folder

        dask.config.set(scheduler="threads", num_workers=threads)
        return {"np": numpy, "ndimage": scipy.ndimage, "Folder": Folder}, dask.__version__
    import torch

    if library == "torch-cpu":
        torch.set_num_threads(threads)
        return {"np": numpy, "torch": torch, "device": "cpu"}, torch.__version__
    if not torch.cuda.is_available():
        raise RuntimeError("PyTorch finds no CUDA device")
    # True float32, as everywhere else, with the fastest convolution that cuDNN finds.
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = True
    return {"np": numpy, "torch": torch, "device": "cuda"}, torch.__version__


def prepare(names, expression, inputs, before=None, after="result"):
    """The job as a function of inputs that are on the device, and what picks the values to check from its result."""
    np, torch = names["np"], names.get("torch")
    arrays = [np.fromfile(i["file"], i["dtype"]).reshape(i["shape"], order=i.get("order", "C")) for i in inputs]
    if torch:
        arrays = [torch.from_numpy(array).to(names["device"]) for array in arrays]
    if before:
        arrays = eval(before, {**names, **dict(zip("abcdefgh", arrays))})
    return eval(f"(lambda: {expression}), (lambda result: {after})", {**names, **dict(zip("abcdefgh", arrays))})


def read(names, job):
    """Runs a job once. Returns a file with its result, and the name of the typed array that reads it."""
    result = names["np"].ravel(job().detach().cpu().numpy() if "torch" in names else job())
    with tempfile.NamedTemporaryFile(prefix="opyard-bench-", delete=False) as file:
        result.tofile(file)
    bits = 8 * result.itemsize
    kinds = {"f": f"Float{bits}", "c": f"Float{bits // 2}", "i": f"Int{bits}", "u": f"Uint{bits}", "b": "Uint8"}
    kind = kinds[result.dtype.kind]
    return file.name, f"Big{kind}Array" if kind.endswith("nt64") else f"{kind}Array"


def measure(names, job, count):
    start = time.perf_counter()
    for _ in range(count):
        job()
    if names.get("device") == "cuda":
        names["torch"].cuda.synchronize()
    return (time.perf_counter() - start) / count * 1e3


def answer(**fields):
    print(json.dumps(fields), flush=True)


def end_with(parent):
    """A job past its limit has its Node process killed. Computing on would slow whatever is timed next."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


threading.Thread(target=end_with, args=[os.getppid()], daemon=True).start()
try:
    names, version = load(sys.argv[1], int(sys.argv[2]))
except (ImportError, RuntimeError) as error:
    sys.exit(answer(error=str(error)))
answer(version=version)
for line in sys.stdin:
    request = json.loads(line)
    try:
        if "count" in request:
            answer(ms=measure(names, job, request["count"]))
        elif "read" in request:
            file, array = read(names, lambda: checked(job()))
            answer(file=file, array=array)
        else:
            job, checked = prepare(names, **request)
            answer()
    except Exception as error:
        answer(error=str(error))
