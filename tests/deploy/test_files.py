"""Each file passes its own tool, and that tool refuses a broken copy."""

import re
from pathlib import Path

import pytest

from tests.deploy.files import ROOT, compose, compose_project, output, run
from topline.cli.services import WORKERS
from topline.settings import Settings


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return compose_project(tmp_path_factory.mktemp("compose"))


@pytest.mark.parametrize(
    ("file", "check", "sound", "broken"),
    [
        ("Caddyfile", "caddy adapt --config", "lb_try_duration", "lb_try_for"),
        ("Dockerfile", "dockerfile-utils lint", "EXPOSE 8000", "EXPOSE http"),
        ("Procfile", "honcho check -f", "sweeper:", "web:"),
        ("monitoring/alerts.yml", "promtool check rules", "max by", "most by"),
        ("monitoring/prometheus.yml", "promtool check config --syntax-only", "type: A", "type: B"),
    ],
)
def test_a_file_passes_its_tool_and_a_broken_copy_does_not(tmp_path, file, check, sound, broken):
    original, copy, env = (
        ROOT / "deploy" / file,
        tmp_path / Path(file).name,
        {"DOMAIN": "localhost"},
    )
    output(*check.split(), original, env=env)
    copy.write_text(original.read_text().replace(sound, broken))
    assert run(*check.split(), copy, env=env).returncode != 0


def test_compose_refuses_a_broken_copy(tmp_path):
    compose_project(tmp_path)
    file = tmp_path / "docker-compose.yml"
    file.write_text(file.read_text().replace("healthcheck:", "health_check:"))
    assert "health_check" in compose(tmp_path).stderr


@pytest.mark.parametrize("name", ["DOMAIN", "TOPLINE_ADMIN_SECRET", "POSTGRES_PASSWORD"])
def test_compose_has_no_default_for_a_secret_or_the_domain(tmp_path, name):
    compose_project(tmp_path)
    (tmp_path / ".env").write_text(re.sub(f"{name}=.*", "", (tmp_path / ".env").read_text()))
    refused = compose(tmp_path)
    assert refused.returncode != 0
    assert f"{name} is missing a value: set it in .env" in refused.stderr


def test_the_manual_makes_private_secrets_and_never_replaces_them(tmp_path):
    assert compose_project(tmp_path) == compose_project(tmp_path)
    assert (tmp_path / ".env").stat().st_mode & 0o077 == 0


def test_only_the_proxy_is_published_and_only_it_is_trusted(project):
    services = project["services"]
    assert [name for name in services if "ports" in services[name]] == ["proxy"]
    assert {name for name in services if "edge" in services[name]["networks"]} == {"proxy", "api"}
    assert list(services["proxy"]["networks"]) == ["edge"]
    [edge] = project["networks"]["edge"]["ipam"]["config"]
    assert services["api"]["environment"]["TOPLINE_TRUSTED_PROXIES"] == edge["subnet"]


def test_the_gpu_profile_runs_the_same_workers_on_cuda(project):
    services = project["services"]
    profiled = {name: service for name, service in services.items() if "profiles" in service}
    assert profiled.keys() == {"melody-gpu", "train-gpu"}
    for name, service in profiled.items():
        plain = services[name.removesuffix("-gpu")]
        assert service["command"] == plain["command"]
        assert service["environment"] == plain["environment"] | {"TOPLINE_DEVICE": "cuda"}
        assert service["deploy"]["resources"]["reservations"]["devices"]


def test_the_procfile_has_the_workers_that_compose_runs(project):
    lines = dict(line.split(": ") for line in (ROOT / "deploy/Procfile").read_text().splitlines())
    assert lines.keys() == {"web", "sweeper", *WORKERS}
    for name in WORKERS:
        assert lines[name].split() == ["topline", *project["services"][name]["command"][:-2]]


def test_the_image_is_not_root_and_copies_only_what_is_let_in():
    dockerfile = (ROOT / "deploy/Dockerfile").read_text()
    assert int(re.findall(r"^USER (.*)", dockerfile, re.M)[-1]) > 0
    copied = {
        name for line in re.findall(r"^COPY (.*) ", dockerfile, re.M) for name in line.split()
    }
    assert copied == set(re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(), re.M))
    assert all((ROOT / name).exists() for name in copied)


def test_the_alerts_fire_when_they_should_and_not_otherwise():
    output("promtool", "test", "rules", ROOT / "tests/deploy/alerts_test.yml")
    rules = (ROOT / "deploy/monitoring/alerts.yml").read_text()
    cases = (ROOT / "tests/deploy/alerts_test.yml").read_text()
    assert set(re.findall(r"alert: (\w+)", rules)) == set(re.findall(r'alertname="(\w+)"', cases))


def test_every_setting_is_in_the_manual():
    manual = "".join((ROOT / "docs" / page).read_text() for page in ("hosting.md", "access.md"))
    # One row there gives a limit for both visitors and keys.
    names = {re.sub("^(visitor|key)_", "", name).upper() for name in Settings.model_fields}
    assert [name for name in names if name not in manual] == []
