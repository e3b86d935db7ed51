"""From cells to tables: solving, simulating, checking one against the other, and the statistics of both."""
