"""Random studies of every form: the solver and the simulation against the naive interpreter."""

import json
from collections import Counter

import pytest
from hypothesis import settings

import naive
from dicesweep import ConfigError, sweep
from language import random_games, random_rounds, random_rules
from language.naive_comparison import assert_same_results

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # such rules are often not what a person would mean

MOST_WORK = 12_000  # a study that costs the naive interpreter more is passed over
REASONS = "zero|negative|counts from 1|no row|never end|no options"


def compare(study, trials):
    """Hold dicesweep to the naive interpreter, and say what kind of study it was."""
    try:
        answers = naive.solve(study, MOST_WORK)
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
        (random_rounds.lines, 0.03),
        (random_rounds.teams, 0.03),
        (random_rounds.piles, 0.03),
        (random_rounds.choices, 0.03),
        (random_rounds.own_piles, 0.03),
        (random_rounds.lasting, 0.03),
    ],
    ids=lambda given: f"{given.__module__.partition('_')[2]}.{given.__name__}" if callable(given) else "",
)
def test_random_studies(write, share, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in random_games.FILES.items():
        (tmp_path / name).write_text(text)
    kinds = Counter()
    fewest = 6 if write.__module__ == random_rounds.__name__ else 20  # a round costs several times as much
    for seed in range(max(fewest, round(share * settings().max_examples))):
        study = write(seed)
        try:
            kinds[compare(study, trials=1000 if seed % 3 == 0 else 0)] += 1
        except BaseException as error:
            error.add_note(f"{write.__module__}.{write.__name__}({seed}) is {json.dumps(study, indent=2)}")
            raise
    assert kinds["varied"] > kinds.total() / 2, kinds
