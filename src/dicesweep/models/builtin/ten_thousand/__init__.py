"""The dice game 10,000 and its relatives, Farkle and Zilch: one throw, and a whole turn."""
