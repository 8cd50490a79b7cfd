"""What `train` costs on two real stores of tracks, step by step."""

from benchmarks.support import run
from benchmarks.track_splits import lfm2b_table, store_of, wfmu_table

for name, table in ("lfm2b-10k", lfm2b_table), ("wfmu", wfmu_table):
    with store_of(table()) as store:
        trained = run("train", "--store", store)
        print(f"{name}: {trained}\n{trained.output}", flush=True)
