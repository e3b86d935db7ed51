"""A study's finished tables, from its shards or from rows in memory: with their axes, derived metrics and finds."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from dicesweep.common.arrays import Array
from dicesweep.config.study.answers import FIND_COLUMN, FOUND
from dicesweep.config.study.study import POLICY, Study
from dicesweep.results.answers.find import Search
from dicesweep.results.answers.policy_words import PolicyWords
from dicesweep.results.compute import shards
from dicesweep.results.compute.jobs import Job
from dicesweep.results.compute.summarise import Piece
from dicesweep.results.formulas.derive import Deriver
from dicesweep.results.tables import export, layout
from dicesweep.results.tables.policy import policy_table


def tables_in_memory(study: Study, pieces: Sequence[Piece]) -> dict[str, pa.Table]:
    """Each of the study's tables, from the rows of all its cells."""
    grid, deriver = study.grid, Deriver(study)
    summary, distribution = (pa.concat_tables(parts) for parts in zip(*pieces, strict=True))
    summary = layout.with_axes(deriver.summary(np.arange(grid.size_with_repeats), summary, distribution), grid)
    whole = {"summary": summary, "distribution": _finished_distribution(study, distribution)}
    if study.finds:
        rows = (search.rows(study, summary.take) for search in _searches(study, deriver))
        whole[FOUND] = pa.concat_tables(chain.from_iterable(rows))
    if study.policy:
        whole[POLICY] = policy_table(study)
    return whole


def write_tables(
    study: Study, jobs: Sequence[Job], paths: Sequence[Mapping[str, Path]], file: Callable[[str, str], Path]
) -> list[str]:
    """`paths` has each job's shards, and `file` names a table's file, given its ending. Returns any warnings."""
    grid, deriver = study.grid, Deriver(study)
    evidence = shards.gather_evidence(grid, jobs, (files["summary"] for files in paths))
    summaries, distributions = (shards.Merged(grid, jobs, paths, table) for table in layout.SCHEMAS)

    def write(table: str, rows: Iterable[pa.Table], **about: object) -> None:
        schema = layout.schema_with_axes(table, grid).with_metadata(layout.metadata(study, evidence, **about))
        users_text = [*grid.columns, *([FIND_COLUMN] if table == FOUND else [])]
        export.write_table(rows, schema, users_text, partial(file, table))

    write("summary", _summary_rows(study, deriver, summaries, distributions))
    windows = (distributions.between(cells) for cells in shards.windows(grid, distributions.rows_per_cell))
    write("distribution", (_finished_distribution(study, rows) for rows in windows if len(rows)))
    if study.finds:
        verdicts = {
            s.find.name: {"answers": len(s.winners), "verdicts": s.verdicts()} for s in _searches(study, deriver)
        }
        take = partial(_take, file("summary", "parquet"))
        write(FOUND, chain.from_iterable(s.rows(study, take) for s in _searches(study, deriver)), found=verdicts)
    if study.policy:
        words = PolicyWords(grid)
        policy = policy_table(study, words.add)
        policy = policy.replace_schema_metadata(layout.metadata(study, evidence, advice=words.sentences()))
        export.write_table([policy], policy.schema, policy.column_names, partial(file, POLICY))
    return evidence.warnings


def _summary_rows(
    study: Study, deriver: Deriver, summaries: shards.Merged, distributions: shards.Merged
) -> Iterator[pa.Table]:
    rows_per_cell = summaries.rows_per_cell + len(study.derived)
    if deriver.needs_distribution:
        rows_per_cell += distributions.rows_per_cell
    for cells in shards.windows(study.grid, rows_per_cell):
        distribution = distributions.between(cells if deriver.needs_distribution else range(0))
        if len(rows := deriver.summary(np.arange(cells.start, cells.stop), summaries.between(cells), distribution)):
            yield layout.with_axes(rows, study.grid)


def _finished_distribution(study: Study, rows: pa.Table) -> pa.Table:
    return layout.with_axes(layout.without_baseline(rows, study.recipe), study.grid)


def _searches(study: Study, deriver: Deriver) -> Iterator[Search]:
    """One at a time, as each holds several numbers for every cell."""
    return (Search(find, study.grid, scores) for find, scores in zip(study.finds, deriver.scores, strict=True))


def _take(path: Path, rows: Array) -> pa.Table:
    """These rows of a parquet file, in this order. Only one of its groups of rows is in memory at a time."""
    order, parts, start = rows.argsort(kind="stable"), [], 0
    ascending = rows[order]
    with pq.ParquetFile(path) as file:
        for group in range(file.num_row_groups):
            stop = start + file.metadata.row_group(group).num_rows
            low, high = ascending.searchsorted([start, stop])
            if low < high:
                parts.append(file.read_row_group(group, use_threads=False).take(ascending[low:high] - start))
            start = stop
    return pa.concat_tables(parts).take(order.argsort())
