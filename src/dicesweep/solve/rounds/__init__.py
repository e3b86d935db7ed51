"""A chain's rule, compiled. A `Rule` comes in, and the stages that lead from each state to the next go out.

Start at `compiled`. A `stage` is one roll, made from many positions at once, and `cuts` decides where one stage ends
and the next begins. `finishing` spares a roll the arithmetic that hands its result round a large state.
`overkill`, `card_kinds` and `liveness` merge outcomes that nothing in the rule can tell apart.
"""
