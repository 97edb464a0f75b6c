"""Cold and warm times of the bundles built for Lambda, under awslambdaric, with the store in ministack.

python -m tests.benchmarks.lambda_start DATA_FOLDER [MEMORIES]
"""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from itertools import batched
from pathlib import Path
from statistics import median

from uv import find_uv_bin

from infra.layer_files import Platform
from meritmem.storage.dynamodb import DynamoTable
from meritmem.storage.layout import JOBS, KEYS, WORKSPACES
from meritmem.storage.table import KEY_NAMES, Put, RowKey
from tests.benchmarks.lambda_runtime import Instance
from tests.benchmarks.workload import Workload, memory_mib
from tests.infra.template import synthesize
from tests.support.api import in_process
from tests.support.install import Install
from tests.support.ministack import QUIET, Ministack
from tests.support.stores import create_tables

STARTS, WARM_CALLS = 5, 30


def copy_into(ministack, install, snapshots):
    """Filling the emulator through the API would take far longer. Gives the variables that name the copy."""
    client, s3 = ministack.client("dynamodb"), ministack.client("s3")
    names = create_tables(client)
    own = [RowKey(table, "default", "") for table in KEY_NAMES]
    for partition in (*own, KEYS.key, WORKSPACES.key, JOBS.key):
        for rows in batched(install.app.table.query(partition, after=None, limit=10**9), 100):
            DynamoTable(client, names).transact([Put(*row) for row in rows])
    s3.create_bucket(Bucket="snapshots")
    for file in snapshots.glob("*/*"):
        s3.put_object(Bucket="snapshots", Key=file.relative_to(snapshots).as_posix(), Body=file.read_bytes())
    tables = {f"MERITMEM_TABLE_{table.upper()}": name for table, name in names.items()}
    return {"AWS_ENDPOINT_URL": ministack.url, "MERITMEM_BUCKET": "snapshots", **tables}


def measure(start, agent, call):
    """Milliseconds, and last the peak MiB. Each instance is new, and each call unlike those before it."""

    def timed(instance):
        started = time.perf_counter()
        call(replace(agent, send=in_process(instance)))
        return (time.perf_counter() - started) * 1000

    cold = []
    for number in range(STARTS):
        with start() as instance:
            cold.append((instance.init_seconds * 1000, timed(instance), instance.cpu_seconds * 1000))
            if number == STARTS - 1:
                warm = median(timed(instance) for _ in range(WARM_CALLS))
                warm_cpu = (instance.cpu_seconds * 1000 - cold[-1][2]) / WARM_CALLS
                peak = memory_mib(instance.process.pid)
    init, first, cpu = map(median, zip(*cold, strict=True))
    return init, init + first, cpu, warm, warm_cpu, peak


def main(data_folder, folder, size):
    os.environ.update(QUIET)
    workload, python = Workload(data_folder), Platform.of_lambda().python
    template = synthesize(folder / "cdk", bundled=True)
    install_client = [find_uv_bin(), "pip", "install", "-q", "--compile-bytecode", "--python", python]
    subprocess.run([*install_client, "--target", folder / "client", "awslambdaric"], check=True)

    install = Install.on_sqlite(folder)
    install.admin.load(*workload.memories(size))
    agent, queries = install.admin.agent("coder"), iter(workload.queries(0, 1000))
    searches = [agent.search(next(queries)) for _ in range(STARTS + WARM_CALLS)]
    install.run_jobs()

    def over_mcp(api):
        params = {"name": "search_memory", "arguments": {"query": next(queries)}}
        assert not api.post("/mcp", jsonrpc="2.0", id=1, method="tools/call", params=params)["result"].get("isError")

    def search(api):
        assert not api.search(next(queries))["degraded"]

    calls = {
        "retrieve": search,
        "mcp": over_mcp,
        "writeback": lambda api: api.write(*workload.new_facts(1)),
        "outcomes": lambda api: api.outcome(searches.pop(), buildSuccess=True),
    }
    print(
        "| function | MB | init | start to first reply | its CPU | warm p50 | its CPU | peak MiB |\n"
        + "| --- " * 8
        + "|"
    )
    with Ministack(folder) as ministack:
        store = copy_into(ministack, install, folder / "snapshots")
        for function, call in calls.items():
            path = template.python_path(function) + os.pathsep + str(folder / "client")
            memory = str(template.functions[function]["MemorySize"])
            environment = QUIET | template.environment(function) | store
            environment |= {"PYTHONPATH": path, "AWS_LAMBDA_FUNCTION_MEMORY_SIZE": memory}
            figures = measure(lambda it=environment: Instance(python, it), agent, call)
            cells = " | ".join(f"{it:.0f}" for it in (template.unzipped_bytes(function) / 1e6, *figures))
            print(f"| {function} | {cells} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch), int(sys.argv[2]) if sys.argv[2:] else 10_000)
