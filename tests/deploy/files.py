"""Reading the deployment's files with their own tools, and running what they name on loopback."""

import json
import os
import re
import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest

from tests.stack import TOPLINE, ended, postgres_programs, with_settings

ROOT = Path(__file__).parents[2]
PATH = os.pathsep.join(
    [
        str(Path(TOPLINE).parent),
        str(ROOT / "build/tools/bin"),
        str(postgres_programs()),
        os.environ["PATH"],
    ]
)
_FROM_DEBIAN = {"promtool": "prometheus", "prometheus": "prometheus", "sqlite3": "sqlite3"}


def program(name):
    if found := shutil.which(name, path=PATH):
        return found
    package = _FROM_DEBIAN.get(name)
    pytest.skip(
        f"needs {name}: {f'apt install {package}' if package else 'deploy/install-checkers'}"
    )


def _options(env, options):
    return {"env": with_settings({"PATH": PATH, **(env or {})}), "text": True, **options}


def run(name, *arguments, env=None, **options):
    command = [program(name), *map(str, arguments)]
    return subprocess.run(command, capture_output=True, timeout=120, **_options(env, options))


def output(*command, **options):
    result = run(*command, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def started(name, *arguments, env=None, **options):
    return ended(subprocess.Popen([program(name), *map(str, arguments)], **_options(env, options)))


def moved(value, places):
    """The same command or settings, with each of a container's places swapped for a local one."""
    pattern = "|".join(map(re.escape, places))
    return json.loads(re.sub(pattern, lambda found: str(places[found[0]]), json.dumps(value)))


def documented(heading):
    """The first block of commands under a heading of the host's manual."""
    section = (ROOT / "docs/hosting.md").read_text().split(f"# {heading}\n")[1]
    return textwrap.dedent(re.search(r"```sh\n(.*?)```", section, re.DOTALL)[1])


def compose(folder, *arguments):
    """`docker compose config` on the copy of the file that is in `folder`."""
    return run("docker-compose", *arguments, "config", "--format", "json", cwd=folder)


def compose_project(folder, **more):
    """The file as Compose resolves it, with the .env that the manual makes and these lines."""
    shutil.copy(ROOT / "docker-compose.yml", folder)
    output("bash", "-ec", "docker() { :; }\n" + documented("Docker Compose"), cwd=folder)
    with (folder / ".env").open("a") as file:
        file.writelines(f"{name}={value}\n" for name, value in more.items())
    resolved = compose(folder, "--profile", "gpu")
    assert resolved.returncode == 0, resolved.stderr
    return json.loads(resolved.stdout)
