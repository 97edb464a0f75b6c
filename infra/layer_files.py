"""Filling a layer's folder for Lambda, from any machine and without Docker."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from uv import find_uv_bin

from infra import ROOT
from meritmem.search.embedder import DEFAULT_MODEL
from meritmem.search.model_files import download_model
from meritmem.transport.functions import MODEL_PACKAGE

LayerName = Literal["libraries", "search", "mcp", "core"]
PYTHON_VERSION = "3.14"
AWS_SERVICES = ("bedrock-runtime", "codebuild", "codedeploy", "codepipeline", "dynamodb", "s3", "ssm")
"""botocore's other service models are left out."""
_CORE = ROOT / "layers/core/python/meritmem"
_OWN_LAYER: dict[LayerName, re.Pattern[str]] = {
    "search": re.compile("numpy|onnxruntime|tokenizers"),
    "mcp": re.compile("mcp.*|anyio|attrs|cffi|click|cryptography|http.*|jsonschema.*|pycparser|.*starlette|uvicorn"),
}
"""Packages that few functions need. The rest are in `libraries`."""
_UNUSED = (
    "aws_lambda_powertools/utilities/parser",
    "bin",
    "botocore/data/*/*/examples-1.json*",
    "numpy/**/tests",
    "numpy/**/*.pyi",
    "numpy/_core/include",
    "numpy/f2py",
    "onnxruntime/capi/libonnxruntime.so.*",  # For C programs. The Python module is linked whole.
    "onnxruntime/quantization",
    "onnxruntime/tools",
    "onnxruntime/transformers",
)


@dataclass(frozen=True)
class Platform:
    uv_options: tuple[str, ...]
    python: str | None
    """The interpreter that compiles bytecode, which only its own version can load."""

    @classmethod
    def of_lambda(cls) -> Platform:
        if _find_python() is None:
            subprocess.run([find_uv_bin(), "python", "install", "--no-bin", PYTHON_VERSION], stdout=sys.stderr)
        return cls(("--python-platform", "x86_64-manylinux_2_34", "--python-version", PYTHON_VERSION), _find_python())

    @classmethod
    def of_this_machine(cls) -> Platform:
        return cls((), sys.executable)


def fingerprint(layer: LayerName, platform: Platform) -> str:
    """Changes when the layer would, so that an unchanged one is neither built nor uploaded again."""
    parts = [layer, DEFAULT_MODEL, repr(platform), Path(__file__).read_text(), *requirements(layer)]
    digest = hashlib.sha256("\n".join(parts).encode())
    for file in _core_files() if layer == "core" else ():
        digest.update(file.relative_to(_CORE).as_posix().encode() + file.read_bytes())
    return digest.hexdigest()


def requirements(layer: LayerName) -> list[str]:
    pins = [line for line in (ROOT / "layers/requirements.txt").read_text().splitlines() if "==" in line]
    return [pin for pin in pins if _layer_of(pin.partition("==")[0]) == layer]


def fill(layer: LayerName, platform: Platform, folder: Path) -> None:
    site = folder / "python"
    if layer == "core":
        shutil.copytree(_CORE, site / _CORE.name, ignore=shutil.ignore_patterns("__pycache__"))
    else:
        install = [find_uv_bin(), "pip", "install", "--quiet", "--python", sys.executable, "--target", str(site)]
        options = ["--no-deps", "--only-binary", ":all:", "--link-mode", "copy", *platform.uv_options]
        subprocess.run([*install, *options, *requirements(layer)], check=True)
        _remove(path for pattern in _UNUSED for path in site.glob(pattern))
        _remove(path for path in site.glob("botocore/data/*") if path.is_dir() and path.name not in AWS_SERVICES)
    if layer == "search":
        download_model(site / MODEL_PACKAGE)
    if platform.python:
        # A zip loses the timestamps that bytecode is otherwise checked against.
        options = ["-q", "-j", "0", "--invalidation-mode", "unchecked-hash", "-s", str(folder), "-p", "/opt"]
        subprocess.run([platform.python, "-W", "ignore", "-m", "compileall", *options, str(site)], check=True)


def _layer_of(package: str) -> LayerName:
    return next((layer for layer, names in _OWN_LAYER.items() if names.fullmatch(package)), "libraries")


def _find_python() -> str | None:
    found = subprocess.run(
        [find_uv_bin(), "python", "find", "--no-project", PYTHON_VERSION],
        capture_output=True,
        text=True,
        env=os.environ | {"PYENV_VERSION": PYTHON_VERSION},  # Or pyenv hides the versions that are not selected.
    )
    return found.stdout.strip() or None


def _core_files() -> list[Path]:
    return sorted(path for path in _CORE.rglob("*") if path.is_file() and "__pycache__" not in path.parts)


def _remove(paths: Iterable[Path]) -> None:
    for path in list(paths):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
