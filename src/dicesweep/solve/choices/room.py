"""How large a game with choices may be, and a quick look at whether one is far larger."""

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError
from dicesweep.solve.choices.game import ChoosingGame, ChoosingRule
from dicesweep.solve.explore.explorer import Explorer, OutOfRoomError, Size

LIMIT = Size(limits.LEVELS, limits.SITUATIONS, limits.MOVES)
_FIRST_ROUNDS = Size(levels=4, states=limits.SITUATIONS, moves=1_000_000)


def is_soon_too_large_to_list(rule: ChoosingRule) -> bool:
    """Whether the first rounds already show that not every situation can be listed."""
    try:
        Explorer(ChoosingGame(rule, [], fractions=False), {}, 1, LIMIT, foresees=True).explore(_FIRST_ROUNDS)
    except (ConfigError, OutOfRoomError) as error:  # solving meets any other fault, and knows what to make of it
        return isinstance(error, OutOfRoomError)
    return False
