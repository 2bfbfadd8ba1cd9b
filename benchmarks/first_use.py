"""python -m benchmarks.first_use: the time of a first call, with and without compiled code."""

import os
import subprocess
import sys
import tempfile

ESTIMATORS = ("DROP3", "GMDLClassifier", "RefinedGMDLClassifier")
PROGRAM = """
import sys, time
from sklearn.datasets import load_iris
import occamlab

X, y = load_iris(return_X_y=True)
model = getattr(occamlab, sys.argv[1])()
start = time.process_time()
model.fit(X, y)
if hasattr(model, "predict"):
    model.predict(X)
print(f"{time.process_time() - start:.2g} s", end="")
"""


def main():
    print("| Estimator | Compiling | From the cache |\n|---|--:|--:|")
    for name in ESTIMATORS:
        with tempfile.TemporaryDirectory() as cache:
            environment = os.environ | {"NUMBA_CACHE_DIR": cache, "OMP_NUM_THREADS": "1"}
            command = [sys.executable, "-c", PROGRAM, name]
            times = [subprocess.check_output(command, env=environment, text=True) for _ in range(2)]
        print(f"| {name} | {' | '.join(times)} |", flush=True)


if __name__ == "__main__":
    main()
