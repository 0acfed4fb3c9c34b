"""A real Dask scheduler and its workers, as processes on loopback."""

import contextlib
import json
import subprocess
import sys
import time

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def wait_until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


class Cluster:
    """Its processes work in a folder of their own, so relative paths mean nothing to them."""

    def __init__(self, folder):
        self.folder, self.processes = folder, []

    def start(self, *args):
        command = [sys.executable, "-m", "dask", *args, *LOOPBACK]
        with (self.folder / "log").open("ab") as log:
            process = subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log)
        self.processes.append(process)
        return process

    def add_worker(self):
        return self.start("worker", self.address, "--nthreads", "1", "--no-nanny")

    def read_address(self):
        with contextlib.suppress(FileNotFoundError, ValueError):
            return json.loads((self.folder / "scheduler.json").read_text())["address"]


@contextlib.contextmanager
def running_cluster(folder, workers=2):
    from distributed import Client

    cluster = Cluster(folder)
    try:
        cluster.scheduler = cluster.start(
            "scheduler", "--port", "0", "--scheduler-file", "scheduler.json"
        )
        cluster.address = wait_until(cluster.read_address)
        cluster.workers = [cluster.add_worker() for _ in range(workers)]
        with Client(cluster.address, set_as_default=False) as client:
            wait_until(lambda: len(client.nthreads()) == workers)
        yield cluster
    finally:
        for process in cluster.processes:
            process.kill()
            process.wait()
