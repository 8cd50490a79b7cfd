"""A Dask cluster on loopback."""

import contextlib
import socket
import subprocess
import sys
from pathlib import Path


@contextlib.contextmanager
def local_cluster(workers=2):
    """Separate processes on loopback. Yields the scheduler's address and the workers."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    dask, address = str(Path(sys.executable).with_name("dask")), f"tcp://127.0.0.1:{port}"
    common = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    commands = [[dask, "scheduler", "--port", str(port), *common]]
    commands += [[dask, "worker", address, "--nthreads", "1", "--no-nanny", *common]] * workers
    processes = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for command in commands]
    try:
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()
