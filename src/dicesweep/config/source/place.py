"""Where in a config something stands, for messages."""

from dataclasses import dataclass

from dicesweep.common.errors import ConfigError, Doubt, Line, quote


@dataclass(frozen=True)
class Place:
    file: str = ""
    line: Line | None = None
    study: str = ""

    def locate(self, error: ConfigError | Doubt) -> str:
        """The error's message, after its file, line and study."""
        line = error.line or self.line
        parts = [
            f"{line.file}:{line.number}" if line else self.file,
            f"study {quote(self.study)}" if self.study else "",
        ]
        return ": ".join([*filter(None, parts), error.message])
