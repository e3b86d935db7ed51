"""The `dicesweep` command. Each command imports what it needs when it runs, so that the quick ones stay quick."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from dicesweep.common import limits
from dicesweep.common.errors import ConfigError
from dicesweep.common.garbage import collect_garbage_seldom
from dicesweep.version import __version__

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _argument(metavar: str) -> Any:
    """Described in its command's own help, since Typer would list it with its Python type."""
    return typer.Argument(metavar=metavar, hidden=True)


def _option(help_text: str, metavar: str = "N") -> Any:
    return typer.Option(help=help_text, metavar=metavar, show_default=False)


_Set = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="Give a top-level constant another value. May be repeated."),
]


def _overrides(assignments: list[str] | None) -> list[str]:
    if not assignments:
        return []
    from dicesweep.config.sharing.overrides import set_as_overrides

    return set_as_overrides(assignments)


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except ConfigError as error:
        print(f"dicesweep: {error}", file=sys.stderr)
        raise typer.Exit(1) from None


def _show_version(asked: bool) -> None:
    if asked:
        print(f"dicesweep {__version__}")
        raise typer.Exit


@app.callback()
def main(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """If I change this dice rule, does it break my game? Exact odds, checked by simulation.

    \b
    New here? Try these, in order:
      dicesweep odds 4d6kh3              the odds of one roll
      dicesweep init --game              write a small game to copy from
      dicesweep diff --set crit_on=19    see what a change to it would break
      dicesweep watch                    open its report, which follows each save

    `dicesweep COMMAND --help` explains a command.
    """
    collect_garbage_seldom()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # on Windows, piped output has no room for a label such as 日本
            stream.reconfigure(errors="backslashreplace")


@app.command(context_settings={"ignore_unknown_options": True})  # so that -d6 is dice, not an option
def odds(expression: Annotated[list[str], _argument("EXPR")]) -> None:
    """Show the exact odds of one roll, or compare several.

    EXPR is dice, such as 4d6kh3, or 3d6 vs 2d10. Quote anything that the shell would read itself, as in
    'd20 + 5 >= 15'.
    """
    from dicesweep.cli.odds import show_odds
    from dicesweep.cli.versus import show_comparison, sides_of

    with _plain_errors():
        text = " ".join(expression)
        if len(sides := sides_of(text)) > 1:
            show_comparison(sides)
        else:
            show_odds(text)


@app.command()
def init(
    folder: Annotated[Path, _argument("DIR")] = Path(),
    game: Annotated[
        bool, typer.Option("--game", help="Start from a small whole game, with spreadsheets and shared rules.")
    ] = False,
) -> None:
    """Write a commented starter config/config.yaml.

    It goes in DIR, or here, and never overwrites a file.
    """
    from dicesweep.cli.project import write_starter

    with _plain_errors():
        write_starter(folder, game)


@app.command()
def watch(
    config: Annotated[Path | None, _argument("CONFIG")] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the report's address.")] = False,
    assignments: _Set = None,
) -> None:
    """Open the report, and bring it up to date at each save.

    CONFIG is config/config.yaml by default. The files and spreadsheets that it names are watched too.
    """
    from dicesweep.cli.watch import watch_config

    with _plain_errors():
        watch_config(config, not no_browser, _overrides(assignments))


@app.command()
def run(
    arguments: Annotated[list[str] | None, _argument("CONFIG] [-- FLAGS")] = None,
    cores: Annotated[
        int | None, typer.Option("--cores", "-c", min=1, metavar="N", help="Cores to use. Default: all.")
    ] = None,
    slurm: Annotated[bool, typer.Option("--slurm", help="Send the heavy jobs to a Slurm cluster.")] = False,
    assignments: _Set = None,
) -> None:
    """Compute the tables, draw the plots and write the report.

    CONFIG is config/config.yaml by default or, if there is none here, the standard analyses.

    FLAGS go to Snakemake, as in `dicesweep run -- --config trials=0` or `dicesweep run -- --dry-run`.
    """
    from dicesweep.cli.run import run_workflow

    flags = list(arguments or [])
    config = Path(flags.pop(0)) if flags and not flags[0].startswith("-") else None
    with _plain_errors():
        raise typer.Exit(run_workflow(config, cores, slurm, flags, _overrides(assignments)))


@app.command()
def diff(
    config: Annotated[Path | None, _argument("CONFIG")] = None,
    against: Annotated[str | None, _option("A git revision, another config or a results folder.", "WHAT")] = None,
    assignments: _Set = None,
    out: Annotated[Path | None, _option("Write diff.html, diff.md and the table of changes here.", "DIR")] = None,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print Markdown, as for a pull request.")] = False,
) -> None:
    """Say what a change to the rules broke, mended and moved.

    CONFIG is config/config.yaml by default. It is compared with the last commit or, if there is a --set, with itself
    as it is written. Neither your files nor your results are changed.
    """
    from dicesweep.cli.diff import show_diff

    with _plain_errors():
        show_diff(config, against, _overrides(assignments), out, markdown)


@app.command()
def play(
    arguments: Annotated[list[str] | None, _argument("CONFIG] [STUDY")] = None,
    where: Annotated[
        list[str] | None, _option("Which cell to play. May be repeated. Default: the first.", "AXIS=VALUE")
    ] = None,
    ending: Annotated[str | None, _option("Show games with this ending, outcome or yes-or-no measure.", "NAME")] = None,
    seed: Annotated[int | None, typer.Option(min=0, metavar="N", help="Default: the config's.")] = None,
    games: Annotated[int, typer.Option(min=1, max=limits.GAMES_SHOWN, metavar="N", help="How many to show.")] = 1,
    assignments: _Set = None,
) -> None:
    """Print a sample game: each roll, each choice and each change.

    CONFIG is config/config.yaml by default. STUDY may be left out if just one has rules of its own. The games are those
    that the simulation counts.
    """
    from dicesweep.cli.play import show_games

    with _plain_errors():
        show_games(arguments or [], _overrides(assignments), where or [], ending, seed, games)


@app.command()
def check(config: Annotated[Path | None, _argument("CONFIG")] = None, assignments: _Set = None) -> None:
    """Look for mistakes in a config, and list its studies.

    CONFIG is config/config.yaml by default or, if there is none here, the standard analyses.
    """
    from dicesweep.cli.configs import own_or_standard_config
    from dicesweep.cli.project import describe, plan_for

    with _plain_errors():
        describe(plan_for(own_or_standard_config(config), _overrides(assignments)))


@app.command()
def advise(
    faces: Annotated[list[str] | None, _argument("FACES")] = None,
    me: Annotated[str | None, _option("Your banked score. With scores, choices rank by the chance to win.")] = None,
    them: Annotated[str | None, _option("The other player's banked score.")] = None,
    turn_total: Annotated[str | None, _option("Points set aside before this throw. Default: 0.")] = None,
    hand_size: Annotated[str | None, _option("The game's full hand. Default: 5, or the throw if larger.")] = None,
    dice_in_hand: Annotated[str | None, _option("With no throw: also value throwing this many dice.")] = None,
    scoring: Annotated[
        str | None,
        _option("family (the default), farkle, zilch, or a table: '{extends: family, aabbcc: 1500}'.", "TABLE"),
    ] = None,
    die: Annotated[str | None, _option("A loaded die, such as 'd{1,1,2,3,4,5,6}'. Default: d6.", "DICE")] = None,
    min_bank: Annotated[str | None, _option("The least total that may be banked. Default: 0.")] = None,
    hot_dice: Annotated[str | None, _option("optional (the default), forced or none.", "RULE")] = None,
    strategy: Annotated[
        str | None, _option("How you play on: optimal (the default), threshold or, in a race, best_turn.", "NAME")
    ] = None,
    bank_at: Annotated[str | None, _option("Under threshold, the total to bank at. Default: 300.")] = None,
    bank_with_dice: Annotated[str | None, _option("Under threshold, also bank with this many dice or fewer.")] = None,
    goal: Annotated[str | None, _option("In a race, the score to reach. Default: 10,000.")] = None,
    last_turn: Annotated[
        bool | None, typer.Option("--last-turn", help="Once one player reaches the goal, the other gets a last turn.")
    ] = None,
    opening: Annotated[str | None, _option("In a race, the least that a player with no score may bank.")] = None,
    their_strategy: Annotated[str | None, _option("optimal (the default), best_turn or threshold.", "NAME")] = None,
) -> None:
    """Rank the choices after a throw in 10,000, or show when to bank.

    FACES is the throw, such as 1 5 3 3 2. With none, it shows the totals at which to bank.
    """
    settings = {name: value for name, value in locals().items() if name != "faces" and value is not None}
    from dicesweep.cli.advise import show_advice

    with _plain_errors():
        show_advice(faces or [], settings)
