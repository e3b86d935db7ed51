"""The Vega library as one script, for the page to hold. Making it takes seconds, so it is kept between runs."""

import re
from functools import cache
from importlib import metadata

from dicesweep.common.caches import kept

_NOTICE = "/*! Vega, https://vega.github.io. Copyright University of Washington Interactive Data Lab. BSD-3-Clause. */"
_ENTRY = "window.vegaEmbed = vegaEmbed;"


@cache
def vega_script() -> str:
    bundle = kept("vega", f"{metadata.version('vl-convert-python')} {_ENTRY}", _bundled).decode()
    inline = re.sub(r"(?i)<(?=/script|script|!--)", r"\\x3C", bundle)  # none of these may stand in a <script>
    return f"{_NOTICE}\n(() => {{\n{inline}\n}})();\n"


def _bundled() -> bytes:
    import vl_convert  # slow to load, and needed once

    return vl_convert.javascript_bundle(_ENTRY).encode()
