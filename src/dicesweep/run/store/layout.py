"""The name of each file in the results folder. The rules in `workflow/rules/` spell out the same names."""

from dicesweep.run.store.folder import PRIVATE

TABLES = ("summary", "distribution")
TABLES_FOLDER = "tables"
WORKBOOK, MARKDOWN = "xlsx", "md"  # in `formats`, beside those of the plots
REPORT, MARKDOWN_REPORT = "report.html", "report.md"
SECTIONS = f"{PRIVATE}/sections.zip"  # of the report
HEADLINES = f"{PRIVATE}/headlines.json"  # written with the report, for `dicesweep run` to print
FINISHED = f"{PRIVATE}/finished"


def shard_files(study: str, shard: str) -> dict[str, str]:
    return {table: f"{PRIVATE}/shards/{study}/{shard}.{table}.parquet" for table in TABLES}


def share_files(study: str, share: str) -> dict[str, str]:
    return {"counts": f"{PRIVATE}/shards/{study}/{share}.counts.parquet"}


def table_folder(study: str) -> str:
    return f"{TABLES_FOLDER}/{study}"


def table_file(study: str, table: str, ending: str = "parquet") -> str:
    return f"{table_folder(study)}/{table}.{ending}"


def table_files(study: str) -> dict[str, str]:
    """Those that every study has."""
    return {table: table_file(study, table) for table in TABLES}


def other_table_files(study: str, tables: tuple[str, ...]) -> list[str]:
    further = [table_file(study, table) for table in tables if table not in TABLES]
    return [*further, *(table_file(study, table, "csv") for table in tables)]


def workbook_file(study: str) -> str:
    """Named for its study, since Excel will not open two workbooks of one name."""
    return f"{table_folder(study)}/{study}.{WORKBOOK}"


def plot_formats(formats: tuple[str, ...]) -> list[str]:
    """Gives those of the config's `formats` that are for pictures."""
    return [ending for ending in formats if ending not in (WORKBOOK, MARKDOWN)] or ["png"]


def plot_files(stem: str, formats: tuple[str, ...]) -> dict[str, str]:
    return {ending: f"plots/{stem}.{ending}" for ending in plot_formats(formats)}
