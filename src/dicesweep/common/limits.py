"""The limits on input that docs/guarantees.md lists for users. A built-in game keeps its own beside its rules."""

from dicesweep.common.errors import ConfigError, TooLargeError

CONFIG_BYTES = 10_000_000
CONFIG_NODES = 1_000_000
CONFIG_DEPTH = 50
SPREADSHEET_ROWS = 500_000
SPREADSHEET_CELLS = 10_000_000
SPREADSHEET_BYTES = 250_000_000  # once unpacked
STUDIES = 1_000
AXIS_VALUES = 10_000_000
AXIS_FRACTIONS = 100_000  # in a range such as 0%..100% step 0.1%
CELLS = 100_000_000
CELLS_COMPARED = 10_000_000  # in place of CELLS, as `find`, `over` and `expect` hold a few numbers for each
JOBS = 10_000
TRIALS = 10**11

EXPRESSION_LENGTH = 10_000
EXPRESSION_DEPTH = 100
DICE = 100_000
DICE_IN_A_TRIAL = 30_000_000
SIDES = 1_000_000
NUMBER = 2**53  # beyond it, float64 no longer holds every whole number
RESOLVED_PARTS = 200_000  # of an expression, once its definitions and repeats are written out
RESOLVED_DEPTH = 150
CARDS = 10_000  # in a deck
KINDS_IN_A_PILE = 1_000  # of card
MEMBERS = 100  # of all a study's teams
TURNS_OF_A_LOOP = 1_000
TURNS_OF_NESTED_LOOPS = 20_000
LINES = 1_000  # of a round
SYMBOLS = 200  # in a study
SYMBOLS_ON_A_FACE = 100
JOINT_VALUE = 10_000_000  # either way from 0, for each measure of a pair
NAMED_OUTCOMES = 100  # under a study's `outcomes`
ROUNDING = 1e-12  # the relative error that an exact value may have. Values that differ by less are equal
SMALLEST_CHANCE = 1e-315  # below it, float64 has hardly a digit left

OUTCOMES = 10_000_000
STATES = 5_000_000  # of a chain, with the positions part way through a round
MOVES = 40_000_000  # between those
LEVELS = 131_072  # the fewest rounds in which a chain's furthest state is reached
SITUATIONS = 10_000_000  # in place of STATES, where there are choices
PICKS = 2_000_000  # the ways to pick dice, from all the hands that one choice can be offered
ENDLESS_LEVELS = 4_096  # rounds, by which best play must be settled where the states never run out
SOLVE_SECONDS = 60
TURN_SECONDS = 600  # in place of SOLVE_SECONDS, for playing one turn in all the states that share it
TABULATED_ROUNDS = 100_000
SIMULATED_ROUNDS = 10_000_000
FRACTION_DIGITS = 4_000
HAND_SIZE = 10

POLICY_ROWS = 20_000_000
CSV_ROWS = 5_000_000
PANELS = 144
COLOURS = 30
NAMED_MARKS = 200  # bars, or text values along an axis
SAMPLES = 20  # games of a study, in the report
GAMES_SHOWN = 1_000  # by `dicesweep play`
GAMES_SEARCHED = 5_000_000  # for an ending
ROUNDS_SHOWN = 1_000  # of a sample game
ENDLESS_ROUNDS_SHOWN = 20  # of one that has no ending
SHEET_ROWS_SHOWN = 100  # of each sheet, in the report


def afford_sheet(name: str, rows: int, cells: int) -> None:
    """Refuse a spreadsheet of this size before it is read. Its header is not among the `rows`."""
    for count, limit, what in ((rows, SPREADSHEET_ROWS, "rows"), (cells, SPREADSHEET_CELLS, "cells")):
        if count > limit:
            raise ConfigError(f"{name} is past the limit of {limit:,} {what}. Delete those that are not needed.")


def afford_outcomes(count: float) -> None:
    """Refuse before `count` values or joint outcomes are laid out in memory."""
    if count > OUTCOMES:
        raise TooLargeError(f"it has more than {OUTCOMES:,} values or joint outcomes")


def afford_rows(rows: float, columns: int) -> None:
    """Refuse a table of outcomes that is too large. The limit allows for five columns, so a wider one is shorter."""
    afford_outcomes(rows * max(1, columns / 5))


def afford_seconds(estimate: float) -> None:
    """Refuse work that would take too long. Estimates come from sizes, never a clock, so every machine agrees."""
    if estimate > SOLVE_SECONDS:
        raise TooLargeError("one cell needs more than about a minute of work")
