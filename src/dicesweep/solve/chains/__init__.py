"""Any rule that repeats until it ends: `explore` finds its states, `markov` solves them, `play` simulates it."""
