"""The exact solver. A resolved rule comes in, and the distribution of each of its outputs goes out, as a `Stack`.

Each folder builds on those above it. Start at `rolls` for a single roll, and at `rounds` for a chain.

    pools     answers questions about a pool of dice or cards, without listing its hands
    rolls     solves one roll, for many states at once
    graph     solves a Markov chain that is given as numbered nodes and moves. It knows nothing of dice
    rounds    compiles a chain's round to stages, which lead from one state to the next
    explore   finds the states that a chain can reach, which gives its graph
    chains    reads every output off that graph
    choices   finds the best play, which leaves an ordinary chain
"""
