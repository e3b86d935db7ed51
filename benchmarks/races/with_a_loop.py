"""The side of a plain Python loop, as a designer might write one."""

import random


def simulated_survival(dc: int, trials: int) -> list[float]:
    """Play death saves, with advantage after the first failure."""
    survived = 0
    for _ in range(trials):
        successes = failures = 0
        while successes < 3 and failures < 3:
            roll = random.randint(1, 20)
            if failures >= 1:
                roll = max(roll, random.randint(1, 20))
            if roll >= dc:
                successes += 3 if roll == 20 else 1
            else:
                failures += 2 if roll == 1 else 1
        survived += successes >= 3
    return [survived / trials]
