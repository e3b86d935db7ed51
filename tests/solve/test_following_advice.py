"""Advice is tested by following it: the game must end, and reach the value that is claimed.

The games and their player are plain Python. They share nothing with the product, and read only its table and the text
of its sentences.
"""

import itertools
import math
import random
import re
from collections import Counter

import numpy as np
import pytest

from dicesweep import ConfigError, sweep
from dicesweep.results.tables.layout import read_metadata
from support import metric

BOARDS = 100
OPTIONS = {"no, yes": [0, 1], "yes, no": [1, 0], "0..2": [0, 1, 2]}


def lookup(key, results):
    """An expression that gives the result that is paired with the key's value."""
    return " + ".join(f"{result} * ({key} == {value})" for value, result in results if result) or "0"


class Board:
    """A token is on a square. The player sees a die and picks an option, and then a coin says where the token goes.

    Past the last square lie the ends, each with a prize. A single roll is a board whose every move ends the game.
    """

    def __init__(self, seed):
        pick = random.Random(seed)
        self.is_chain, is_duel = seed % 3 > 0, seed % 2
        self.size, self.sides = (pick.randint(1, 4), pick.randint(1, 4)) if self.is_chain else (1, pick.randint(2, 6))
        self.typed = pick.choice([*OPTIONS, "no, yes"])
        self.prizes = pick.choice([[0, 1], [0, 1], [1, 1], [1, 2, 5], [-2, 0, 3]])
        self.sign = pick.choice([1, 1, -1])
        self.seen = list(itertools.product(range(self.size), range(1, self.sides + 1)))
        self.theirs = {seen for seen in self.seen if is_duel and pick.random() < 0.4}
        ends = list(range(self.size, self.size + len(self.prizes)))
        places = [*range(self.size), *range(self.size), *ends] if self.is_chain else ends
        self.moves = {}
        for seen, option in itertools.product(self.seen, OPTIONS[self.typed]):
            heads = pick.choice(places)
            self.moves[*seen, option] = (heads, pick.choice([heads, pick.choice(places)]))
        if seed % 4 == 0:  # on a high roll the square does not matter, which makes for thresholds
            self.moves = {key: self.moves[(0, *key[1:]) if key[1] > 1 else key] for key in self.moves}

    def study(self):
        keys = [100 * at + 10 * roll + option for at, roll, option in self.moves]
        heads, tails = (lookup("key", zip(keys, side, strict=True)) for side in zip(*self.moves.values(), strict=True))
        let = {"roll": f"d{self.sides}", "act": f"choose({self.typed})", "coin": "d2"}
        let |= {"key": "100 * at + 10 * roll + act", "to": f"({heads}) if coin == 1 else ({tails})"}
        prize = lookup("at" if self.is_chain else "to", enumerate(self.prizes, self.size))
        study = {"measure": {"x": f"({prize}) == 1" if max(self.prizes) == 1 else prize}, "policy": True}
        study["maximise" if self.sign > 0 else "minimise"] = "x"
        if self.theirs:
            study["opponent_chooses"] = {"act": lookup("10 * at + roll", [(10 * a + r, 1) for a, r in self.theirs])}
        if not self.is_chain:
            return study | {"model": "single_roll", "let": {"at": 0, **let}}
        chain = {"start": {"at": 0}, "let": let, "step": {"at": "to"}, "until": {"over": f"at >= {self.size}"}}
        return study | {"model": "chain", **chain}

    def played(self, picks):
        """The chance that the game ends, and its mean prize, by squaring the matrix of moves until it settles."""
        moves = np.diag([0.0] * self.size + [1.0] * len(self.prizes))
        for seen in self.seen:
            for to in self.moves[*seen, picks[seen]]:
                moves[seen[0], to] += 1 / (2 * self.sides)
        ends = np.linalg.matrix_power(moves, 2**16)[0, self.size :]
        return ends.sum(), ends @ self.prizes


def as_option(text):
    return int({"no": 0, "yes": 1}.get(text, text))


def by_table(policy, seen):
    """None where the table has no row, as no play comes there."""
    found = {row["best"] for row in policy if all(row.get(name, value) == value for name, value in seen.items())}
    assert len(found) <= 1
    return found.pop() if found else None


def fits(value, text):
    if bound := re.fullmatch(r"(\S+) or (less|more)", text):
        return value <= int(bound[1]) if bound[2] == "less" else value >= int(bound[1])
    if span := re.fullmatch(r"from (\S+) to (\S+)", text):
        return int(span[1]) <= value <= int(span[2])
    return str(value) in text.split(" or ")


def by_advice(advice, seen, options, table):
    """Every option that a reader of the advice might take."""
    if advice == "it makes no difference":
        return options
    if advice.startswith("there is no simple rule"):
        return [table]
    if always := re.fullmatch(r"always choose (.+)", advice):
        return [always[1]]
    if advice.startswith("where "):
        parts = [re.fullmatch(r"where (\w+) is (.+?), (.+)", part).groups() for part in advice.split("; ")]
        (own,) = [then for name, values, then in parts if fits(seen[name], values)]
        return by_advice(own, seen, options, table)
    if faces := re.fullmatch(r"reroll (?:all of (\w+)|just the dice of (\w+) that show (.+))", advice):
        dice = seen[faces[1] or faces[2]].split()
        return [" ".join(die for die in dice if faces[1] or die in re.split(", | or ", faces[3])) or "none"]
    bands, otherwise = re.fullmatch(r"choose (.+?)(; otherwise see the policy table)?", advice).groups()
    clauses = [re.fullmatch(r"(.+) when (\w+) is (.+)", clause).groups() for clause in bands.split(", and ")]
    found = [option for option, name, values in clauses if fits(seen[name], values)]
    assert len(found) == 1 or (otherwise and not found)
    return found or [table]


def words(result):
    """The sentences that are stored with the policy table, from which the report takes them."""
    return read_metadata(result._computed.tables["policy"].schema)["advice"]


def advice_for(sentences, is_theirs):
    read = [re.fullmatch(r"For act( on your side| on the opponent's side)?, (.+)\.", text) for text in sentences]
    (advice,) = [found[2] for found in read if ("opponent" in (found[1] or "")) == is_theirs]
    return advice


def ways_to_play(options, most=64):
    """Each way to take one option in every situation or, if there are too many, some at random."""
    ways, pick = itertools.product(*options.values()), random.Random(0)
    if math.prod(map(len, options.values())) > most:
        ways = ([pick.choice(own) for own in options.values()] for _ in range(most))
    return [dict(zip(options, picks, strict=True)) for picks in ways]


def follow(board):
    """Returns the sentences that were followed."""
    result = sweep(board.study(), trials=0)
    sentences = words(result)
    claimed, policy = pytest.approx(metric(result, "x"), abs=1e-9), result.policy.to_dict("records")
    options, by_the_table, by_the_words = OPTIONS[board.typed], {}, {}
    for seen in board.seen:
        named = {"at": seen[0], "roll": seen[1]}
        best = by_table(policy, named)
        said = by_advice(advice_for(sentences, seen in board.theirs), named, options, best) if best else options[:1]
        by_the_table[seen], by_the_words[seen] = [as_option(best or options[0])], list(map(as_option, said))
    may_stall = any("opponent" in sentence for sentence in sentences)
    for advised in (by_the_table, by_the_words):
        for picks in ways_to_play(advised):
            assert board.played(picks) == (pytest.approx(1), claimed), sentences
        # Nor can either side do better against the other's advice. A lone player is held to end the game.
        for is_theirs, sign in ((False, board.sign), (True, -board.sign)):
            own = {seen: options for seen in board.seen if (seen in board.theirs) == is_theirs}
            for ends, value in map(board.played, ways_to_play(advised | own)):
                if ends > 1 - 1e-9 or may_stall:
                    assert sign * (value - claimed.expected) < 1e-9, sentences
    return sentences


def test_following_the_advice_for_random_boards():
    said = Counter()
    for seed in range(BOARDS):
        try:
            sentences = " ".join(follow(Board(seed)))
        except ConfigError as error:
            if not re.search("never end|can never|no play", str(error)):
                raise
            said["refused"] += 1
        except AssertionError as error:
            error.add_note(f"seed {seed}")
            raise
        else:
            said.update(set(re.findall("always|or less|where|otherwise|no difference|opponent", sentences)))
    assert said["refused"] < BOARDS / 4
    assert len(said) == 7, said


@pytest.mark.parametrize("seed", range(12))
def test_following_the_advice_on_which_dice_to_reroll(seed):
    pick = random.Random(seed)
    count, faces = pick.randint(1, 3), range(1, pick.randint(3, 5))
    worth, bonus = {face: pick.randint(0, 4) for face in faces}, pick.choice([0, 0, 3])
    each = lookup("die", worth.items())
    study = {"model": "single_roll", "let": {"hand": f"{count}d{len(faces)}", "act": "choose_reroll(hand)"}}
    study["measure"] = {"x": f"each({each} for die in act) + {bonus} * (matches(act) > 1) + highest(act)"}
    study |= {"maximise": "x", "policy": True}
    result = sweep(study, trials=0)
    advice = advice_for(words(result), is_theirs=False)

    def mean_after(hand, rerolled):
        kept = list((Counter(hand) - Counter(map(int, re.findall("[0-9]", rerolled)))).elements())
        finals = [[*kept, *new] for new in itertools.product(faces, repeat=count - len(kept))]
        return np.mean([sum(map(worth.get, dice)) + bonus * (len(set(dice)) < count) + max(dice) for dice in finals])

    means = []
    for hand in itertools.product(faces, repeat=count):
        seen = {"hand": " ".join(map(str, sorted(hand)))}
        best = by_table(result.policy.to_dict("records"), seen)
        (said,) = by_advice(advice, seen, [], best)
        means.append([mean_after(hand, best), mean_after(hand, said)])
    assert np.mean(means, axis=0) == pytest.approx(metric(result, "x"))
