"""Local files behind a protocol of their own, whose opening can go wrong."""

import os
import signal
import subprocess
from pathlib import Path

from fsspec.implementations.local import LocalFileSystem


class FaultyStore(LocalFileSystem):
    """`faults` gives some paths their fault. Each that happens leaves a file in `journal`."""

    protocol = "faulty"

    def __init__(self, faults, journal):
        super().__init__()
        self.faults, self.journal = faults, Path(journal)

    @classmethod
    def _strip_protocol(cls, path):
        return super()._strip_protocol(str(path).removeprefix("faulty://"))

    def unstrip_protocol(self, name):
        return name

    def _open(self, path, *args, **kwargs):
        fault = self.faults.get(path)
        if fault == "always-times-out" or (fault and not (self.journal / fault).exists()):
            (self.journal / fault).write_text(str(executor()))
            if fault == "kills-the-executor":
                os.kill(executor(), signal.SIGKILL)
                os._exit(1)
            raise TimeoutError("the store is slow")
        return super()._open(path, *args, **kwargs)


def executor():
    """The id of the executor that started this Python worker."""
    pid = os.getpid()
    while pid > 1:
        row = subprocess.check_output(["ps", "-ww", "-o", "ppid=,args=", "-p", str(pid)], text=True)
        if "CoarseGrainedExecutorBackend" in row:
            return pid
        pid = int(row.split()[0])
    raise AssertionError("the file was not opened on an executor")
