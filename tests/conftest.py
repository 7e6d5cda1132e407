import os

# As the `dynamo` command does, and before NumPy loads: on small matrices, BLAS threads only compete for the cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

pytest_plugins = ["tests.databases"]
