"""What can go wrong while a roll is worked out, worded once for the exact evaluator and the sampler."""

from dicesweep import limits

DIVISION = "this can divide by zero. Guard it, as in `a / b if b != 0 else 0`."
OVERFLOW = "this can go past the limit of ±2^53. Use smaller numbers, or cap one with min."
NEGATIVE_DICE = "the number of dice can be negative. Floor it, as in (max(0, n))d6."
TOO_MANY_DICE = f"this can roll more than the limit of {limits.DICE:,} dice."
NO_SIDES = "a die needs at least one side."
TOO_MANY_SIDES = f"this die can have more than the limit of {limits.SIDES:,} sides."
NEGATIVE_KEEP = "the number of dice to keep or drop can be negative."
NO_RANK = "nth counts from 1, the highest die."
ENDLESS_REROLL = "every face is rerolled, so this never ends. Reroll fewer faces, or reroll once with ro."
ENDLESS_EXPLOSION = "every face explodes, so this never ends. Explode on fewer faces."
