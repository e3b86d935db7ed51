"""Dice notation: a parser, an exact evaluator and a sampler. The last two share no probability code."""
