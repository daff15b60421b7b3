"""The manifests before a real API server, and what they name as processes."""

import json
from contextlib import suppress
from subprocess import DEVNULL

import httpx
import pytest
import yaml
from cloudcoil.models.keda import v1alpha1 as keda
from pydantic import ValidationError

from tests.deploy.files import ROOT, compose_project, documented, moved, output, run, started
from tests.stack import free_port, new_database, wait_until
from topline.cli.services import WORKERS
from topline.jobs import rows
from topline.settings import Settings
from topline.store.database import open_database

SECRET = "0123456789abcdef"


@pytest.fixture(scope="module")
def manifests():
    return list(yaml.safe_load_all(output("kubectl", "kustomize", ROOT / "deploy/kubernetes")))


def of_kind(manifests, kind):
    return {item["metadata"]["name"]: item for item in manifests if item["kind"] == kind}


def pod(manifests, name):
    return of_kind(manifests, "Deployment")[name]["spec"]["template"]["spec"]


@pytest.fixture
def cluster(tmp_path):
    """An API server with no nodes: it judges manifests, and runs nothing. Yields kubectl's env."""
    store, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    port = free_port()
    output("openssl", "genrsa", "-out", "key", cwd=tmp_path)
    (tmp_path / "tokens").write_text(f"{SECRET},host,host,system:masters\n")
    etcd = f"""etcd --listen-client-urls {store} --advertise-client-urls {store}
        --listen-peer-urls {peer} --initial-advertise-peer-urls {peer}
        --initial-cluster default={peer}"""
    server = f"""kube-apiserver --etcd-servers {store} --bind-address 127.0.0.1 --secure-port {port}
        --advertise-address 127.0.0.1 --endpoint-reconciler-type none --cert-dir .
        --token-auth-file tokens --service-account-issuer topline
        --service-account-key-file key --service-account-signing-key-file key"""
    env = {"KUBECONFIG": str(tmp_path / "config"), "KUBECACHEDIR": str(tmp_path / "cache")}
    address = {"server": f"https://127.0.0.1:{port}", "certificate-authority": "apiserver.crt"}
    config = {
        "clusters": [{"name": "it", "cluster": address}],
        "users": [{"name": "it", "user": {"token": SECRET}}],
        "contexts": [{"name": "it", "context": {"cluster": "it", "user": "it"}}],
        "current-context": "it",
    }
    (tmp_path / "config").write_text(json.dumps(config))
    with (
        started(*etcd.split(), cwd=tmp_path, stderr=DEVNULL),
        started(*server.split(), cwd=tmp_path, stderr=DEVNULL),
    ):
        wait_until(lambda: not run("kubectl", "get", "--raw", "/readyz", env=env).returncode, 90, 1)
        yield env


def keda_stand_in(kind):
    """Makes the kind known to the cluster. Its fields are checked against KEDA's schema below."""
    plural = f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.keda.sh"},
        "spec": {
            "group": "keda.sh",
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": "v1alpha1", "served": True, "storage": True, "schema": schema}],
        },
    }


def test_a_cluster_takes_the_manifests_as_documented_and_refuses_broken_ones(cluster, manifests):
    def apply(items, *options):
        arguments = "apply", "--warnings-as-errors", "-f", "-", *options
        return run("kubectl", *arguments, input=yaml.safe_dump_all(items), env=cluster)

    assert not apply(map(keda_stand_in, ["ScaledObject", "TriggerAuthentication"])).stderr
    output("kubectl", "wait", "crd", "--all", "--for", "condition=established", env=cluster)
    env = cluster | {"DATABASE_URL": "postgresql://topline@127.0.0.1/topline"}
    applied = run("bash", "-ec", documented("Kubernetes"), env=env, cwd=ROOT)
    assert (applied.returncode, applied.stderr) == (0, "")  # a privileged pod would be warned of
    assert "deployment.apps/melody created" in applied.stdout
    melody = of_kind(manifests, "Deployment")["melody"]
    for sound, broken, refusal in [
        ("livenessProbe", "livelinessProbe", "unknown field"),
        ('"runAsNonRoot": true', '"runAsNonRoot": false', "violate PodSecurity"),
    ]:
        refused = apply([moved(melody, {sound: broken})], "--dry-run=server")
        assert refused.returncode != 0
        assert refusal in refused.stderr


def test_the_scalers_fit_the_schema_of_keda_which_refuses_a_broken_one(manifests):
    for kind in ("TriggerAuthentication", "ScaledObject"):
        for item in of_kind(manifests, kind).values():
            getattr(keda, kind).model_validate(item, extra="forbid")
    with pytest.raises(ValidationError, match="maxReplicas"):
        keda.ScaledObject.model_validate(
            moved(item, {"maxReplicaCount": "maxReplicas"}), extra="forbid"
        )


def test_every_queue_scales_one_worker_by_its_waiting_and_running_jobs(manifests, postgres):
    db = open_database(Settings(database_url=new_database(postgres)))
    with db.write() as connection:
        for number, queue in enumerate(rows.QUEUES):
            rows.enqueue_many(connection, queue, [("song", "", rows.BULK)] * 2**number)
            rows.claim(connection, queue, 1, queue, 60)
        counted = {}
        for scaler in of_kind(manifests, "ScaledObject").values():
            [trigger] = scaler["spec"]["triggers"]
            jobs = connection.exec_driver_sql(trigger["metadata"]["query"]).scalar_one()
            queues = {queue for number, queue in enumerate(rows.QUEUES) if jobs >> number & 1}
            counted[scaler["spec"]["scaleTargetRef"]["name"]] = queues
    db.engine.dispose()
    both = {"study": {"study", "report"}, "ingest": {"ingest", "upload"}}
    assert counted == {name: {name} for name in WORKERS} | both
    assert set().union(*counted.values()) == set(rows.QUEUES)


def test_workers_and_redis_have_the_commands_that_compose_runs(manifests, tmp_path):
    services = compose_project(tmp_path)["services"]
    for name in ("sweeper", "redis", *WORKERS):
        [container] = pod(manifests, name)["containers"]
        assert container["args"] == services[name]["command"]


def test_the_api_and_the_sweeper_pass_their_probes(manifests, postgres, tmp_path):
    port = free_port()
    places = {"8000": port, "0.0.0.0": "127.0.0.1", "/tmp/pulse": tmp_path / "pulse"}
    api, sweeper = (moved(pod(manifests, name), places) for name in ("api", "sweeper"))
    [settings] = of_kind(manifests, "ConfigMap").values()
    env = moved(settings["data"], {"redis:6379": f"127.0.0.1:{free_port()}"})
    env |= {"TOPLINE_DATABASE_URL": new_database(postgres), "TOPLINE_ADMIN_SECRET": SECRET}

    def passes(probe):
        if "exec" in probe:
            return run(*probe["exec"]["command"]).returncode == 0
        with suppress(httpx.TransportError):  # the kubelet asks by the pod's address
            url = f"http://127.0.0.1:{port}{probe['httpGet']['path']}"
            return httpx.get(url, headers={"Host": "pod.test:8000"}).is_success

    output("topline", *api["initContainers"][0]["args"], env=env)
    for container in (*api["containers"], *sweeper["containers"]):
        probes = [probe for name, probe in container.items() if name.endswith("Probe")]
        assert not any(map(passes, probes))
        with started("topline", *container["args"], env=env):
            wait_until(lambda probes=probes: all(map(passes, probes)), pause=0.3)
