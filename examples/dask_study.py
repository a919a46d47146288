"""A study on a Dask cluster.

pip install "dask[distributed]", then python dask_study.py [EVALUATIONS]

For a real cluster, install Muir on its workers and connect with Client("tcp://scheduler:8786").
"""

import sys

import muir
from distributed import Client, LocalCluster

if __name__ == "__main__":
    cluster = LocalCluster(
        host="127.0.0.1", processes=True, dashboard_address=None, n_workers=2, threads_per_worker=1
    )
    with cluster, Client(cluster) as client:
        comparison = muir.compare(
            "acrobot",
            optimizers=["openai-es", "cma-es", "snes"],
            seeds=range(10),
            evaluations=int(sys.argv[1]) if sys.argv[1:] else 20_000,
            executor=client,
        )
    print(comparison, comparison.report, sep="\n")
