"""Draws a chart with matplotlib, for the files in `plots/`."""

from matplotlib import artist

# As it loads, matplotlib spends two fifths of its time writing its classes' help, which no job reads. Should these
# names change, it merely loads as slowly as before.
artist.kwdoc = lambda _: ""  # type: ignore[assignment]
artist.Artist._update_set_signature_and_docstring = classmethod(lambda _: None)  # type: ignore[attr-defined]
