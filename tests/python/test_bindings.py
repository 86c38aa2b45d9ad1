"""The extension knows the calls only through their schemas."""

import ast
from pathlib import Path

import pytest

from cask import _core


def test_a_binding_must_fit_its_schema():
    with pytest.raises(ValueError, match="has no call MergeSort"):
        _core.Binding("merge_sort", "MergeSort", ("x", "less"))
    with pytest.raises(ValueError, match="TopK has 3 arguments and 2 outputs"):
        _core.Binding("topk", "TopK", ("x", "k"))
    with pytest.raises(ValueError, match="ArgMin has 1 arguments and 2 outputs"):
        _core.Binding("argmin", "ArgMin", ("x",), wanted=(True,))
    with pytest.raises(TypeError, match="an argument for each name"):
        _core.Binding("sum", "Sum", ("x",)).run((), None, None, None, True, None, None, False)


def signatures(stub):
    """Only these are compared, since each release of nanobind lays a stub out in its own way."""
    functions = [node for node in ast.walk(ast.parse(stub)) if isinstance(node, ast.FunctionDef)]
    return {node.name: (ast.unparse(node.args), ast.unparse(node.returns)) for node in functions}


def test_the_stub_is_up_to_date():
    generator = pytest.importorskip("nanobind.stubgen").StubGen(_core)
    generator.put(_core)
    kept = (Path(__file__).parents[2] / "python" / "cask" / "_core.pyi").read_text()
    assert signatures(kept) == signatures(generator.get()), "build the target python_stub"
