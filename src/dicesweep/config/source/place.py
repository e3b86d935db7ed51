"""Where in a config something stands, for messages."""

from dataclasses import dataclass

from dicesweep.common.errors import ConfigError, Doubt, Line, quote


@dataclass(frozen=True)
class Place:
    file: str = ""
    line: Line | None = None
    study: str = ""

    def locate(self, error: ConfigError | Doubt, other_studies: int = 0) -> str:
        """The error's message, after its file, line and study."""
        line = error.line or self.line
        more = f" and {other_studies:,} more" if other_studies else ""
        parts = [
            f"{line.file}:{line.number}" if line else self.file,
            f"study {quote(self.study)}{more}" if self.study else "",
        ]
        return ": ".join([*filter(None, parts), error.message])
