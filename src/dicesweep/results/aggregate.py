"""A study's finished tables, from its shards or from rows in memory: with their axes, formulas and answers."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from dicesweep.common.arrays import Array
from dicesweep.config.study.answers import EXPECT_COLUMN, EXPECTED, FIND_COLUMN, FOUND
from dicesweep.config.study.study import JOINT, POLICY, Study
from dicesweep.language.formulas.terms import Statistic
from dicesweep.results.answers.expect import Judgement
from dicesweep.results.answers.find import Search
from dicesweep.results.answers.policy_words import PolicyWords
from dicesweep.results.compute import shards
from dicesweep.results.compute.jobs import Job
from dicesweep.results.compute.summarise import Piece
from dicesweep.results.formulas.derive import with_derived
from dicesweep.results.formulas.window import StudyRows, stretches
from dicesweep.results.tables import export, layout
from dicesweep.results.tables.joint import joint_rows
from dicesweep.results.tables.policy import policy_table


def tables_in_memory(study: Study, pieces: Sequence[Piece]) -> dict[str, pa.Table]:
    """Gives each of the study's tables, from the rows of all its cells."""
    summary, distribution = (pa.concat_tables(parts) for parts in zip(*pieces, strict=True))
    study_rows = StudyRows(study, partial(_between, summary), partial(_between, distribution), rows_per_cell=1)
    whole = {
        "summary": pa.concat_tables(_summary_rows(study_rows)),
        "distribution": _finished_distribution(study, distribution),
    }
    if study.finds:
        searches = [Search(find, study_rows) for find in study.finds]
        rows = pa.concat_tables(part for one in searches for part in one.rows(study, whole["summary"].take))
        whole[FOUND] = rows.replace_schema_metadata(layout.as_metadata({FOUND: _winners(searches)}))
    if study.expectations:
        expected, verdicts = _judged(study_rows)
        whole[EXPECTED] = pa.concat_tables(expected).replace_schema_metadata(layout.as_metadata({EXPECTED: verdicts}))
    if study.recipe.joints:
        whole[JOINT] = joint_rows(study, distribution)
    if study.policy:
        whole[POLICY] = _policy(study, lambda **about: layout.as_metadata(about))
    return whole


def write_tables(
    study: Study, jobs: Sequence[Job], paths: Sequence[Mapping[str, Path]], file: Callable[[str, str], Path]
) -> list[str]:
    """Writes each of the study's tables, and returns any warnings.

    `paths` has each job's shards, and `file` names a table's file, given its ending.
    """
    grid = study.grid
    evidence = shards.gather_evidence(grid, jobs, (files["summary"] for files in paths))
    summaries, distributions = (shards.Merged(grid, jobs, paths, table) for table in layout.SCHEMAS)
    rows_per_cell = summaries.rows_per_cell + len(study.derived)
    if any(isinstance(node, Statistic) for node in study.formula_nodes):
        rows_per_cell += distributions.rows_per_cell
    study_rows = StudyRows(study, summaries.between, distributions.between, rows_per_cell)

    def write(table: str, rows: Iterable[pa.Table], **about: object) -> None:
        schema = layout.schema_with_axes(table, grid).with_metadata(layout.metadata(study, evidence, **about))
        users_text = [*grid.columns, FIND_COLUMN, EXPECT_COLUMN]
        export.write_table(rows, schema, users_text, partial(file, table))

    write("summary", _summary_rows(study_rows))
    parts = map(distributions.between, stretches(grid, distributions.rows_per_cell))
    write("distribution", (_finished_distribution(study, rows) for rows in parts if len(rows)))
    if study.finds:
        # Each search is made twice, as it holds several numbers for every cell, and the metadata is written first.
        found = _winners(Search(find, study_rows) for find in study.finds)
        take = partial(_take, file("summary", "parquet"))
        write(FOUND, (rows for find in study.finds for rows in Search(find, study_rows).rows(study, take)), found=found)
    if study.expectations:
        expected, verdicts = _judged(study_rows)
        write(EXPECTED, expected, **{EXPECTED: verdicts})
    if study.recipe.joints:
        parts = map(distributions.between, stretches(grid, distributions.rows_per_cell))
        write(JOINT, (joint_rows(study, rows) for rows in parts if len(rows)))
    if study.policy:
        policy = _policy(study, partial(layout.metadata, study, evidence))
        export.write_table([policy], policy.schema, policy.column_names, partial(file, POLICY))
    return evidence.warnings


def _winners(searches: Iterable[Search]) -> dict[str, object]:
    """Gives what is stored with the table `found`, from which its sentences are made."""
    return {one.find.name: {"answers": len(one.said), "verdicts": one.first_winners()} for one in searches}


def _policy(study: Study, metadata: Callable[..., Mapping[bytes, str]]) -> pa.Table:
    words = PolicyWords(study)
    table = policy_table(study, words.add)
    return table.replace_schema_metadata(metadata(advice=words.sentences(), rerolls=sorted(words.rerolls)))


def _judged(study_rows: StudyRows) -> tuple[Iterator[pa.Table], list[dict[str, object]]]:
    """Gives the rows of the table `expected`, and the verdicts that are stored with it."""
    judgements = [Judgement(expectation, study_rows) for expectation in study_rows.study.expectations]
    return chain.from_iterable(one.rows() for one in judgements), [one.verdict()._asdict() for one in judgements]


def _between(table: pa.Table, cells: range) -> pa.Table:
    low, high = table["cell"].to_numpy().searchsorted([cells.start, cells.stop])
    return table[low:high]


def _summary_rows(study_rows: StudyRows) -> Iterator[pa.Table]:
    return (layout.with_axes(with_derived(window), study_rows.study.grid) for window in study_rows)


def _finished_distribution(study: Study, rows: pa.Table) -> pa.Table:
    return layout.with_axes(layout.without_baseline(rows, study.recipe), study.grid)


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
