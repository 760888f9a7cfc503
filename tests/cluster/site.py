"""A scheduler, workers and an S3 server as real processes, on a network with only loopback."""

import json
import os
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from itertools import count
from pathlib import Path

from clients.network import Network
from scenario import DATA, write_lines
from waiting import eventually

WEED = Path(__file__).parents[2] / ".tools/s3-server/bin/weed"
MANY = 1100  # S3 lists 1,000 objects a page
SECRET = "dummy/secret+value"
FAILING = [{"type": "tool", "tool": "Bash", "command": "make", "output": "cannot link", "exit_code": 2}]

_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
_IDENTITIES = {
    "owner": ["Admin", "Read", "Write", "List"],
    "reader": ["Read:fleet", "List:fleet", "List:mixed", "Read:mixed/open/*"],
}
_UPLOAD = """
import pathlib, s3fs
s3 = s3fs.S3FileSystem()
for bucket in ("fleet", "mixed", "closed"):
    s3.mkdir(bucket)
files = {f"fleet/{path}": path.read_bytes() for path in pathlib.Path().rglob("*") if path.is_file()}
run = files["fleet/runs/undated.jsonl"]
s3.pipe(dict.fromkeys(["mixed/open/a.jsonl", "mixed/shut/b.jsonl", "closed/c.jsonl"], run), batch_size=1)
s3.pipe(files, batch_size=16)
"""


class Site:
    def __init__(self, root):
        self.root = root
        self.project = root / "project"
        self._network = Network()
        self._processes = []
        self._numbers = count()
        self._ports = self._free_ports(8)
        for folder in ("home", "tmp", "s3"):
            (root / folder).mkdir()
        self.env = {
            "HOME": str(root / "home"),
            "TMPDIR": str(root / "tmp"),
            "LOOPWARDEN_HOME": str(root / "home/lw"),
            "PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self._ports[0]}",
            "AWS_ACCESS_KEY_ID": "reader",
            "AWS_SECRET_ACCESS_KEY": f"{SECRET}-reader",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        self._write_runs()

    def run(self, *command, input="", **env):
        return subprocess.run(
            [*self._network.prefix, *map(str, command)],
            cwd=self.project,
            env=self.env | env,
            input=input,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )

    def scan(self, *arguments, **more):
        result = self.run("loopwarden", "scan", *arguments, **more)
        assert "Traceback" not in result.stderr, result.stderr
        return result

    def report(self, *arguments, **more):
        return json.loads(self.scan(*arguments, "--json", **more).stdout)

    def start(self, *command, cwd=None, stdout=None, **env):
        """By default in another folder than the client's, so that a relative path means nothing there."""
        with (self.root / f"{Path(command[0]).name}-{next(self._numbers)}.log").open("w") as log:
            process = subprocess.Popen(
                [*self._network.prefix, *map(str, command)],
                cwd=cwd or self.root / "home",
                env=self.env | env,
                stdin=subprocess.DEVNULL,
                stdout=stdout or log,
                stderr=log,
            )
        process.log = Path(log.name)
        self._processes.append(process)
        return process

    def start_scheduler(self, **env):
        file = self.root / f"scheduler-{next(self._numbers)}.json"
        process = self.start("dask", "scheduler", *_LOOPBACK, "--port", 0, "--scheduler-file", file, **env)
        eventually(lambda: file.exists() and file.read_text().rstrip().endswith("}"), process.log.read_text, 60)
        return json.loads(file.read_text())["address"], process

    def start_workers(self, address, *environments):
        command = ["dask", "worker", address, *_LOOPBACK, "--nthreads", 1, "--no-nanny"]
        workers = [self.start(*command, **env) for env in environments]
        for worker in workers:
            eventually(lambda log=worker.log: "Registered to" in log.read_text(), worker.log.read_text, 60)
        return workers

    def start_s3(self):
        identities = [
            {"name": name, "credentials": [{"accessKey": name, "secretKey": f"{SECRET}-{name}"}], "actions": actions}
            for name, actions in _IDENTITIES.items()
        ]
        config = self.root / "s3.json"
        config.write_text(json.dumps({"identities": identities}))
        names = [f"-{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
        server = self.start(
            *(WEED, "server", "-s3", f"-dir={self.root / 's3'}", f"-s3.config={config}"),
            *("-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false", "-s3.port.iceberg=0"),
            *("-master.volumeSizeLimitMB=64", "-volume.max=100", "-volume.minFreeSpace=0", "-master.peers=none"),
            *(f"-{part}.localSocket={part}.sock" for part in ("s3", "filer")),
            *(f"{name}={port}" for name, port in zip(names, self._ports, strict=True)),
            AWS_ACCESS_KEY_ID="",  # the server would make an administrator of it
            AWS_SECRET_ACCESS_KEY="",
        )
        knock = ["bash", "-c", f"exec 3<>/dev/tcp/127.0.0.1/{self._ports[0]}"]
        eventually(lambda: self.run(*knock).returncode == 0, server.log.read_text, 60)
        upload = self.run("python", "-c", _UPLOAD, AWS_ACCESS_KEY_ID="owner", AWS_SECRET_ACCESS_KEY=f"{SECRET}-owner")
        assert upload.returncode == 0, upload.stderr

    def without(self, *modules):
        """An environment in which importing these fails as if they were not installed."""
        folder = self.root / f"without-{next(self._numbers)}"
        folder.mkdir()
        for name in modules:
            (folder / f"{name}.py").write_text(f'raise ModuleNotFoundError("No module named {name!r}", name={name!r})')
        return {"PYTHONPATH": str(folder)}

    def kill(self, *processes):
        for process in processes:
            process.kill()
            process.wait()

    def close(self):
        self.kill(*self._processes)
        self._network.close()
        for port in self._ports:
            for left in Path("/tmp").glob(f"seaweedfs-*-{port}.sock"):
                left.unlink()

    def _free_ports(self, number):
        # SeaweedFS names sockets in /tmp after its ports, so servers in different namespaces must differ too.
        if self._network.prefix:
            first = 10_000 + os.getpid() % 2500 * number  # below the ports that the kernel hands out
            return list(range(first, first + number))
        with ExitStack() as stack:
            return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(number)]

    def _write_runs(self):
        runs = self.project / "runs"
        shutil.copytree(DATA / "hosts/claude-code", runs / "claude-code")
        shutil.copytree(DATA / "hosts/gemini-cli", runs / "gemini/chats")
        (runs / "gemini/.project_root").write_text("/srv/shop")
        shutil.copytree(runs / "claude-code/subagent", runs / "orphan")
        write_lines(runs / "undated.jsonl", FAILING * 3)
        write_lines(runs / "odd name [1]*.jsonl", FAILING)
        write_lines(runs / "node_modules/unseen.jsonl", FAILING)
        (runs / "notes.txt").write_text("Not a transcript.\n")
        (runs / "cut.jsonl").write_text('{"type": "to')
        for name in ("atif-continued", "openhands-sdk"):
            shutil.copytree(DATA / "faults" / name, self.project / "parts" / name)
        for number in range(MANY):
            write_lines(self.project / f"many/{number:04}.json", FAILING * (number % 4 + 1))
