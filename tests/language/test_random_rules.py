"""Random studies of every form: the solver and the simulation against the naive interpreter."""

import json
from collections import Counter
from itertools import islice

import pytest
from hypothesis import settings

import naive
from dicesweep import ConfigError, sweep
from language import random_games, random_rounds, random_rules
from language.naive_comparison import assert_same_results

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # such rules are often not what a person would mean

MOST_WORK = 12_000  # a study that costs the naive interpreter more is passed over
REASONS = "zero|negative|counts from 1|no row|never end|no options"


@pytest.fixture
def sheets(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in random_games.FILES.items():
        (tmp_path / name).write_text(text)


def compare_seed(write, seed, most_work=MOST_WORK):
    study = write(seed)
    try:
        return compare(study, 1000 if seed % 3 == 0 else 0, most_work)
    except BaseException as error:
        error.add_note(f"{write.__module__}.{write.__name__}({seed}) is {json.dumps(study, indent=2)}")
        raise


def compare(study, trials, most_work):
    """Hold dicesweep to the naive interpreter, and say what kind of study it was."""
    try:
        answers = naive.solve(study, most_work)
    except naive.TooLargeError:
        return "too large"
    except naive.RefusedError:
        with pytest.raises(ConfigError, match=REASONS):
            sweep(study)
        return "refused"
    assert_same_results(study, sweep(study, trials=trials), answers)  # sweep raises if its simulation disagrees
    main_measure = "score" if "score" in study["measure"] else "x"
    return "varied" if any(len(answer.odds[main_measure]) > 1 for answer in answers) else "constant"


@pytest.mark.parametrize(
    ("write", "share"),
    [
        (random_rules.single_roll, 0.4),
        (random_rules.cards, 0.15),
        (random_rules.choices, 0.125),
        (random_rules.chain, 0.125),
        (random_rules.chain_with_choices, 0.1),
        (random_games.single_roll, 0.15),
        (random_games.chain, 0.05),
    ],
    ids=lambda given: f"{given.__module__.partition('_')[2]}.{given.__name__}" if callable(given) else "",
)
@pytest.mark.usefixtures("sheets")
def test_random_studies(write, share):
    kinds = Counter(compare_seed(write, seed) for seed in range(max(20, round(share * settings().max_examples))))
    assert kinds["varied"] > kinds.total() / 2, kinds


@pytest.mark.parametrize("kind", ["lines", "teams", "piles", "choices", "lasting", "own_piles"])
@pytest.mark.usefixtures("sheets")
def test_random_rounds(kind):
    """A round costs several times as much as other studies, so a short search takes only the smaller ones."""
    wanted = max(2, settings().max_examples // 100)
    most_work = min(MOST_WORK, 1_000 * wanted)
    kinds = (compare_seed(getattr(random_rounds, kind), seed, most_work) for seed in range(5 * wanted))
    assert len(list(islice((found for found in kinds if found == "varied"), wanted))) == wanted
