"""The files in deploy/, as their own tools read them. deploy/check_images.py runs the images."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import pytest
import typer
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import tilmach
import up
from cluster import Cluster
from support import scans, sounds
from tilmach.main import app

PROJECT = tomllib.loads((up.DEPLOY.parent / "pyproject.toml").read_text())
SERVICES = {
    "gateway",
    "segmenter",
    "combiner",
    "lm",
    "seq2seq",
    "pretrained",
    "chat",
    "recognizer",
} | {f"decoder-{system}" for system in ("word", "stem", "morpheme", "subword", "character")}
# Refuses any package that the image of the service on the command line lacks.
ONLY_ITS_OWN = """
import json, os, sys
if "serve" in sys.orig_argv:
    image = sys.orig_argv[sys.orig_argv.index("serve") + 1]
    image = "seq2seq" if "--system=seq2seq" in sys.orig_argv else image
    absent = json.loads(os.environ["ABSENT"])[image]
    sys.modules.update(dict.fromkeys(set(absent) - sys.modules.keys()))
"""


def tool(name, *arguments, **env):
    if not shutil.which(name):
        pytest.skip(f"{name} is not on the path")
    return subprocess.check_output([name, *map(str, arguments)], env=os.environ | env, text=True)


def check_arguments(service, arguments):
    command = typer.main.get_command(app).commands["serve"].commands[service.partition("-")[0]]
    given = command.make_context(service, list(arguments)).params
    assert given.get("system", "") == service.partition("-")[2]


def group(name):
    for entry in PROJECT["dependency-groups"][name]:
        yield from group(entry["include-group"]) if isinstance(entry, dict) else [entry]


def with_dependencies(names):
    found, pending = set(), list(names)
    while pending:
        if (name := canonicalize_name(pending.pop())) not in found:
            found.add(name)
            needs = map(Requirement, metadata.requires(name) or ())
            pending += (n.name for n in needs if not n.marker or n.marker.evaluate({"extra": ""}))
    return found


@pytest.fixture
def as_in_images(tmp_path):
    """The environment in which each service has only its image's packages."""
    absent = {}
    for service in ("gateway", "segmenter", "decoder", "combiner", "lm", "seq2seq", "recognizer"):
        own = service if service in PROJECT["dependency-groups"] else "service"
        present = with_dependencies(group(own)) | {"tilmach"}
        absent[service] = [
            module
            for module, owners in metadata.packages_distributions().items()
            if not present & set(map(canonicalize_name, owners))
        ]
    assert {"torch", "fastapi", "eflomal"} <= set(absent["decoder"])
    assert "torch" in absent["seq2seq"]
    (tmp_path / "sitecustomize.py").write_text(ONLY_ITS_OWN)
    return {"PYTHONPATH": str(tmp_path), "ABSENT": json.dumps(absent)}


def test_the_recognizer_works_with_only_its_images_packages(
    reading_model, hearing_model, as_in_images, tmp_path
):
    files = {
        reading_model: scans.encoded(scans.scan(), "PDF", resolution=200),
        hearing_model: sounds.sound_file(sounds.prompt("conf-onlyperson")),
    }
    for model, data in files.items():
        (tmp_path / "file").write_bytes(data)
        with (
            Cluster(model, env=as_in_images) as cluster,
            tilmach.connect(cluster.address()) as remote,
        ):
            [reply] = remote.recognize(tmp_path / "file")
        assert reply.page.paragraphs or reply.cue.text


def test_each_service_works_with_only_its_images_packages(
    fixed_model, texts, as_in_images, tmp_path
):
    (tmp_path / "terms.tsv").write_text("دوست\t好友\n", encoding="utf-8")
    with (
        Cluster(
            fixed_model, gateway=[f"--glossary={tmp_path}/terms.tsv"], env=as_in_images
        ) as cluster,
        tilmach.connect(cluster.address(), target="zh-Hant") as translator,
    ):
        assert translator.translate(f"{texts[0]} دوست dost 中", require_all_services=True)


def test_compose_confines_every_service_and_publishes_only_the_gateway():
    files = [f"--file={up.DEPLOY / name}" for name in ("compose.yaml", "compose.gpu.yaml")]
    arguments = (*files, f"--env-file={os.devnull}", "--profile=*", "config", "--format=json")
    services = json.loads(tool("docker-compose", *arguments, TILMACH_API_KEY="k"))["services"]
    assert services.keys() == SERVICES | {"train-demo"}
    for name in SERVICES:
        service, public = services[name], name == "gateway"
        check_arguments(name, service["command"])
        assert service["build"]["target"] == name.partition("-")[0]
        assert service["read_only"]
        assert [port["host_ip"] for port in service.get("ports", ())] == ["127.0.0.1"] * 2 * public
        writable = [each["target"] for each in service["volumes"] if not each.get("read_only")]
        assert writable == ["/state"] * public
        assert bool(service.get("deploy")) == (name == "lm")


@pytest.mark.parametrize("colour", ["blue", "green"])
def test_kubernetes_objects_fit_each_other(colour, tmp_path):
    copy = shutil.copytree(up.DEPLOY / "kubernetes", tmp_path / "kubernetes")
    (copy / "kustomization.yaml").write_text(f"resources: [shared, {colour}]")
    with (copy / "services/kustomization.yaml").open("a") as file:
        file.write("components: [../mutual-tls]\n" * (colour == "green"))
    objects = list(yaml.safe_load_all(tool("kustomize", "build", copy)))
    specs = {(each["kind"], each["metadata"]["name"]): each["spec"] for each in objects}
    pods = {n: spec["template"] for (kind, n), spec in specs.items() if kind == "Deployment"}

    def selected(labels):
        return [n for n, pod in pods.items() if labels.items() <= pod["metadata"]["labels"].items()]

    assert selected(specs["Service", "tilmach"]["selector"]) == [f"tilmach-gateway-{colour}"]
    gateway = pods[f"tilmach-gateway-{colour}"]["spec"]["containers"][0]
    assert "--services=tilmach-{service}-$(SET):50051" in gateway["args"]
    state = {"secretKeyRef": {"name": "tilmach-state", "key": "url"}}
    assert {"name": "TILMACH_STATE", "valueFrom": state} in gateway["env"]
    assert not any(argument.startswith("--state") for argument in gateway["args"])
    assert {"ports": [{"port": 5432}]} in specs["NetworkPolicy", "tilmach-gateway"]["egress"]
    for service in SERVICES:
        name = f"tilmach-{service}-{colour}"
        pod = pods[name]["spec"]
        [container] = pod["containers"]
        check_arguments(service, container["args"])
        assert ("--mtls=/mtls" in container["args"]) == (colour == "green")
        assert container["image"] == f"tilmach-{service.partition('-')[0]}"
        assert specs["Service", name]["clusterIP"] == "None"
        assert selected(specs["Service", name]["selector"]) == [name]
        assert selected(specs["PodDisruptionBudget", name]["selector"]["matchLabels"]) == [name]
        assert specs["HorizontalPodAutoscaler", name]["scaleTargetRef"]["name"] == name
        volumes = {each["name"]: each for each in pod["volumes"]}
        assert volumes.keys() == {each["name"] for each in container["volumeMounts"]}
        claim = {"claimName": f"tilmach-model-{colour}", "readOnly": True}
        assert volumes["model"]["persistentVolumeClaim"] == claim


def test_no_disruption_budget_can_hold_up_a_drain_for_ever():
    built = (tool("kustomize", "build", up.DEPLOY / "kubernetes" / c) for c in ("blue", "green"))
    objects = [each for text in built for each in yaml.safe_load_all(text)]
    budgets = [each["spec"] for each in objects if each["kind"] == "PodDisruptionBudget"]
    pods = [each["spec"]["template"] for each in objects if each["kind"] == "Deployment"]
    assert len(budgets) == len(pods) > 0
    for pod in pods:  # or its replacement would wait for the node that is being drained
        assert "affinity" not in pod["spec"]
        claims = filter(
            None, (each.get("persistentVolumeClaim") for each in pod["spec"]["volumes"])
        )
        assert all(claim.get("readOnly") for claim in claims)
    for budget in budgets:
        assert budget["maxUnavailable"] >= 1
        assert budget["unhealthyPodEvictionPolicy"] == "AlwaysAllow"


def test_up_makes_a_private_key_once_and_starts_what_the_model_has(fixed_model, tmp_path):
    script, docker = shutil.copy(up.__file__, tmp_path), tmp_path / "docker"
    docker.write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/calls\n')
    docker.chmod(0o755)

    def start(*arguments):
        command = [sys.executable, script, *arguments]
        return subprocess.check_output(command, env={"PATH": str(tmp_path)}, text=True)

    first = start("--model", fixed_model, "--scale", "decoder-morpheme=3")
    env_file = tmp_path / ".env"
    env_file.write_text(env_file.read_text() + "GRPC_PORT=1\n")
    assert start() == first
    settings = up.read_env(env_file)
    assert f"{up.KEY}={up.value_in(settings, up.KEY)}\n" in first
    assert len(up.value_in(settings, up.KEY)) >= 32
    assert up.value_in(settings, "GRPC_PORT") == "1"
    profiles = up.value_in(settings, "COMPOSE_PROFILES").split(",")
    assert sorted(profiles) == ["decoder-seq2seq", "decoder-subword", "lm"]
    assert env_file.stat().st_mode & 0o077 == 0
    assert "--wait --scale decoder-morpheme=3\n" in Path(tmp_path, "calls").read_text()
