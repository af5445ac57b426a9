"""The Python side of python.js: answers one JSON request a line, to prepare a job or to time it."""

import json
import sys
import time


def load(library):
    """The names that a job's expression may use, and the library's version."""
    import numpy

    if library == "numpy":
        return {"np": numpy}, numpy.__version__
    if library == "scipy":
        import scipy.ndimage

        return {"np": numpy, "scipy": scipy, "ndimage": scipy.ndimage}, scipy.__version__
    import torch

    if not torch.cuda.is_available():
        raise RuntimeError("PyTorch finds no CUDA device")
    # True float32, as everywhere else, with the fastest convolution that cuDNN finds.
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = True
    return {"np": numpy, "torch": torch}, torch.__version__


def prepare(names, expression, inputs, output):
    """Runs a job once and writes its result. Returns the job, and the typed array that reads the result."""
    np, torch = names["np"], names.get("torch")
    arrays = [np.fromfile(i["file"], i["dtype"]).reshape(i["shape"], order=i.get("order", "C")) for i in inputs]
    if torch:
        arrays = [torch.from_numpy(array).cuda() for array in arrays]
    job = eval(f"lambda: {expression}", {**names, **dict(zip("abcdefgh", arrays))})
    result = np.ravel(job().detach().cpu().numpy() if torch else job())
    result.tofile(output)
    bits = 8 * result.itemsize
    kinds = {"f": f"Float{bits}", "c": f"Float{bits // 2}", "i": f"Int{bits}", "u": f"Uint{bits}", "b": "Uint8"}
    kind = kinds[result.dtype.kind]
    return job, f"Big{kind}Array" if kind.endswith("nt64") else f"{kind}Array"


def measure(names, job, count):
    start = time.perf_counter()
    for _ in range(count):
        job()
    if "torch" in names:
        names["torch"].cuda.synchronize()
    return (time.perf_counter() - start) / count * 1e3


def answer(**fields):
    print(json.dumps(fields), flush=True)


try:
    names, version = load(sys.argv[1])
except (ImportError, RuntimeError) as error:
    sys.exit(answer(error=str(error)))
answer(version=version)
for line in sys.stdin:
    request = json.loads(line)
    try:
        if "count" in request:
            answer(ms=measure(names, job, request["count"]))
        else:
            job, array = prepare(names, **request)
            answer(array=array)
    except Exception as error:
        answer(error=str(error))
