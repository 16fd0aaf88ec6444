import json
import subprocess
import sysconfig
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def samples():
    return Path(__file__).parents[2] / "samples"


@pytest.fixture(scope="session")
def scripts():
    """Where the wheel has put its programs."""
    return Path(sysconfig.get_path("scripts"))


@pytest.fixture(scope="session")
def command_line(scripts):
    def report(*args):
        command = [scripts / "ksleuth", "analyze", "--format", "json", *args]
        return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)

    return report
