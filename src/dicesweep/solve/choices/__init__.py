"""Best play for a rule with choices, for `single_roll` and `chain` alike.

`game` compiles the rule to stages, in which a choice leads to every one of its options. A chain's explorer turns those
into a graph, and `values` works back from its ends to the best option in each situation. With only those options left,
the rule is an ordinary chain again, which gives every output. `solver` leads through these steps.
"""
