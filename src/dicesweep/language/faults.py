"""What can go wrong while a roll is worked out, worded once for the exact evaluator and the sampler."""

from dicesweep.common import limits

DIVISION = "this can divide by zero. Guard it, as in `a / b if b != 0 else 0`."
OVERFLOW = "this can go past the limit of ±2^53. Use smaller numbers, or cap one with min."
NEGATIVE_DICE = "the number of dice can be negative. Floor it, as in (max(0, n))d6."
TOO_MANY_DICE = f"this can roll more than the limit of {limits.DICE:,} dice."
TOO_MANY_IN_ALL = f"this rolls more than {limits.DICE_IN_A_TRIAL:,} dice in one trial. Nest fewer repeats."
NO_SIDES = "a die needs at least one side."
TOO_MANY_SIDES = f"this die can have more than the limit of {limits.SIDES:,} sides."
NEGATIVE_KEEP = "the number of dice to keep or drop can be negative."
NO_RANK = "nth counts from 1, the highest die."
ENDLESS_REROLL = "every face is rerolled, so this never ends. Reroll fewer faces, or reroll once with ro."
ENDLESS_EXPLOSION = "every face explodes, so this never ends. Explode on fewer faces."
NEGATIVE_COPIES = "a face can have a negative number of copies. Floor it, as in (max(0, n))."
BACKWARDS_RANGE = "a range of faces can run backwards. Put the lower end first."
NEGATIVE_REPEAT = "the number of repeats can be negative. Floor it, as in repeat(max(0, n), x)."
NEGATIVE_DRAW = "the number of cards to draw can be negative. Floor it, as in draw(max(0, n), deck)."
EMPTY_DECK = "this deck has no cards. Give some face at least one copy."
TOO_MANY_CARDS = f"this deck can have more than the limit of {limits.CARDS:,} cards."
NO_OPTIONS = "this choice can have no options. Guard it, as in `choose(1..n) if n >= 1 else 0`."
TOO_FEW_TO_CHOOSE = (
    "this choice can have no options, as that many dice cannot be picked. Allow for a small pool, as in "
    "choose_dice(p, min(2, size(p))), or `choose(c for c in hand) if size(hand) > 0 else {}`."
)


def no_row(table: str) -> str:
    return f"{table} can be asked for {{}}, and has no row for it. Add one, or a last row `otherwise: ...`."


# A step's value is a number, so it names one of these by its place.
OF_DICE = (
    NEGATIVE_DICE, TOO_MANY_DICE, NO_SIDES, TOO_MANY_SIDES, NEGATIVE_COPIES, BACKWARDS_RANGE, ENDLESS_REROLL,
    ENDLESS_EXPLOSION, OVERFLOW,
)  # fmt: skip


def place_of(problem: str | None) -> int:
    """Its place in `OF_DICE`, from 1; 0 for no problem."""
    return OF_DICE.index(problem) + 1 if problem else 0
