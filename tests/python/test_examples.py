"""The example in each call's docstring."""

import doctest
import inspect

import numpy as np
import pytest

import cask

CALLS = [name for name in cask.__all__ if inspect.isfunction(getattr(cask, name))]


@pytest.mark.parametrize("name", CALLS)
def test_the_example_gives_what_it_shows(library, name):
    names = {"cask": cask, "gpu": lambda items: library.put(np.array(items))}
    example = doctest.DocTestParser().get_doctest(getattr(cask, name).__doc__, names, name, None, None)
    failed, tried = doctest.DocTestRunner().run(example)
    assert tried > 0 and failed == 0
