"""Each public name has an example in its docstring, and the example is true."""

import doctest
from contextlib import chdir

import pytest

import dicesweep

NAMES = {name: getattr(dicesweep, name) for name in dicesweep.__all__ if name != "__version__"}
MEMBERS = {
    f"{kind.__name__}.{name}": member
    for kind in (dicesweep.Game, dicesweep.Sweep)
    for name, member in vars(kind).items()
    if not name.startswith("_")
}


@pytest.mark.parametrize("name", NAMES | MEMBERS)
def test_the_example_runs(name, tmp_path):
    example = doctest.DocTestParser().get_doctest((NAMES | MEMBERS)[name].__doc__, {}, name, None, 0)
    with chdir(tmp_path):
        results = doctest.DocTestRunner().run(example)
    assert results.attempted
    assert not results.failed
