"""Works out the odds of questions about pools of dice or cards, mostly without listing the hands.

In go some `Question`s, such as "the total of the highest three" and "how many ones" of one 10d10, and the `Settings`
that they leave open, such as the number of dice. Out come `Answers`: the joint distribution of all the answers.

The method is dynamic programming over the faces, as in the Icepool algorithm. Ask how many dice show a 10, then how
many of the rest show a 9, and so on. Each question remembers only what it needs of the faces so far, and ways that
are remembered alike are merged.

| file | holds |
| --- | --- |
| `answering` | the way in: `answer` takes a direct formula where there is one, and otherwise calls the dealer |
| `dealer`, `table`, `piles` | the walk through the faces, the ways that it may have gone, and the dice still to come |
| `base` | what all pools and questions have in common |
| `sources`, `changes`, `remakes` | pools that are rolled or given, picked out of other pools, or given new faces |
| `questions` | what can be asked of a pool |
| `die`, `keeping`, `hands`, `detail` | one die; the sum of the highest few; numbers for hands; which faces matter |

Start with `dealer`, and read `questions.LargestSet` beside it.
"""
