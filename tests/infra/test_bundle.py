"""The layers as they are built for Lambda itself, which the emulator does not run."""

import subprocess

import pytest

from infra.layer_files import Platform
from tests.infra.template import synthesize
from tests.support.ministack import QUIET

pytestmark = pytest.mark.deployed
LAMBDA_LIMIT = 250_000_000


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return synthesize(tmp_path_factory.mktemp("cdk"), bundled=True)


def test_each_function_is_under_250_mb_unzipped(built):
    sizes = {function: built.unzipped_bytes(function) for function in built.functions}
    assert max(sizes.values()) < LAMBDA_LIMIT, sizes
    assert sizes["retrieve"] > sizes["outcomes"] > 10_000_000


def test_the_layers_hold_the_model_the_console_and_bytecode_for_lambdas_python(built):
    layers = built.layers("mcp")
    assert list(layers["search"].glob("python/meritmem_model/onnx/*.onnx"))
    assert list(layers["core"].glob("python/meritmem/console/**/*.html"))
    for layer in layers.values():
        assert len(list(layer.rglob("*.cpython-314.pyc"))) == len(list(layer.rglob("*.py"))) > 0
        assert {it.name.split(".")[1] for it in layer.rglob("*.cpython-*.so")} <= {"cpython-314-x86_64-linux-gnu"}


def test_each_function_starts_on_its_own_layers_alone(built):
    """On Lambda's version of Python, with none of this machine's packages in reach."""
    with pytest.MonkeyPatch.context() as patched:
        patched.setenv("UV_PYTHON_DOWNLOADS", "never")
        python = Platform.of_lambda().python
    for function in built.functions:
        code = "from handler import handler\n"
        if "search" in built.layers(function):
            code += "import meritmem.search.index, meritmem.search.experience\nassert handler._app.embedder.load()"
        environment = QUIET | built.environment(function) | {"PYTHONPATH": built.python_path(function)}
        ran = subprocess.run(
            [python, "-S", "-c", code], env=environment, cwd=built.folder, capture_output=True, text=True
        )
        assert ran.returncode == 0, f"{function}: {ran.stderr}"
