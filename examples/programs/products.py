"""Multiplies two 4096 x 4096 matrices with CuPy, ten times a step."""
import os

import common

args = common.options(__doc__, steps=14).parse_args()
if args.tf32:
    os.environ["CUPY_TF32"] = "1"  # CuPy reads this as it is imported

import cupy
import numpy

host_a, host_b = numpy.random.default_rng(0).standard_normal((2, 4096, 4096), numpy.float32)
a, b = cupy.asarray(host_a), cupy.asarray(host_b)


def step():
    for _ in range(10):
        a @ b
    cupy.cuda.Device().synchronize()


def error():
    exact = host_a[:64].astype(numpy.float64) @ host_b.astype(numpy.float64)
    return numpy.linalg.norm((a @ b)[:64].get() - exact) / numpy.linalg.norm(exact)


common.run(args, f"CuPy {cupy.__version__}", step, error)
