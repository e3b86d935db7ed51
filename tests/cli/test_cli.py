"""The `dicesweep` command."""

import re
import shlex
import shutil
import sys
from collections import Counter
from itertools import product

import pytest

import dicesweep
from dicesweep.common.writing import percent
from dicesweep.run.headlines import headlines
from support import DICESWEEP, call, forked, run_in_process, say, write_config


def test_version_and_help():
    assert say("--version") == [f"dicesweep {dicesweep.__version__}"]
    assert {"init", "check", "run", "watch", "odds", "advise"} <= {line.split()[0] for line in say("--help") if line}


def test_help_leads_with_commands_that_a_newcomer_can_type():
    lines = say("--help")
    first_steps = [line.split()[1:3] for line in lines[: lines.index("Options:")] if line.startswith("dicesweep ")]
    assert [step[0] for step in first_steps] == ["odds", "init", "diff", "watch"]
    assert say(*first_steps[0])[0].startswith("4d6kh3: mean 12.24")
    assert [line.split()[0] for line in lines[lines.index("Commands:") + 1 :]][:3] == ["odds", "init", "watch"]


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_bash_completes_commands_and_options(tmp_path):
    script = f"""
        mkdir bin; printf '#!/bin/sh\\nexec "%s" -m dicesweep "$@"' {shlex.quote(sys.executable)} > bin/dicesweep
        chmod +x bin/dicesweep; PATH=$PWD/bin:$PATH
        eval "$(_DICESWEEP_COMPLETE=source_bash dicesweep)"
        COMP_WORDS=(dicesweep wa); COMP_CWORD=1; _dicesweep_completion dicesweep; echo "${{COMPREPLY[@]}}"
        COMP_WORDS=(dicesweep diff --ag); COMP_CWORD=2; _dicesweep_completion dicesweep; echo "${{COMPREPLY[@]}}"
    """
    assert call(["bash", "-c", script], tmp_path).split() == ["watch", "--against"]


def test_init_starts_from_the_example_game_and_overwrites_none_of_its_files(tmp_path):
    sheet = tmp_path / "config" / "monsters.csv"
    sheet.parent.mkdir()
    sheet.write_text("mine")
    assert "monsters.csv already exists" in say("init", "--game", str(tmp_path), ok=False)[0]
    assert list(sheet.parent.iterdir()) == [sheet]
    sheet.unlink()
    assert "monsters.csv" in say("init", "--game", str(tmp_path))[0]
    checked = say("check", str(sheet.with_name("config.yaml")))
    assert checked[-1].startswith("The config is valid")
    assert not any("warning" in line for line in checked)


def test_init_check_and_run(tmp_path):
    folder = tmp_path / "my game"
    say("init", str(folder))
    config = folder / "config" / "config.yaml"
    assert "attack 48 1 attack" in say("check", str(config))
    edited = config.read_text().split("  skill_challenge:")[0].replace("Hitting", "Épée")
    config.write_text(edited, encoding="cp1252")
    assert "already exists" in say("init", str(folder), ok=False)[0]
    assert config.read_text(encoding="cp1252") == edited

    assert "rule compute" in forked("dicesweep", ["run", "--", "--dry-run"], folder)
    assert not (folder / "results").exists()
    output = call([*DICESWEEP, "run", "--cores", "2", "--", "--config", "output=out"], folder)
    assert output.splitlines()[-1] == f"The report is at {folder / 'out' / 'report.html'}"
    assert re.search(r"^Épée.*\n(  .*\n)*?  .*\d", output, re.MULTILINE)  # its title, then its numbers
    assert "Épée" in (folder / "out" / "report.html").read_text(encoding="utf-8")
    assert "rule compute" not in output
    assert re.search(r"Working .* (\d+)/\1 jobs", output)
    assert any("rule compute" in log.read_text() for log in folder.glob(".snakemake/log/dicesweep-*.log"))


def test_headlines_lead_with_finds_and_a_large_study_has_nothing_else(tmp_path):
    study = "{model: single_roll, plots: {}, measure: {hit: d20 >= dc}, find: {fair: {vary: dc, closest: {hit: 65%}}}"
    text = f"trials: 0\nstudies:\n  small: {study}, grid: {{dc: 2..20}}}}\n  large: {study}, grid: {{dc: 2..300}}}}"
    plan = run_in_process(write_config(tmp_path, text), tmp_path / "out")
    small, large = (headlines(study, plan.folder) for study in plan.config.studies)
    assert re.search(r"\b8\b", " ".join(large))
    assert small[: len(large)] == large
    assert ("95.0%" in " ".join(small), "95.0%" in " ".join(large)) == (True, False)


@pytest.mark.parametrize(("override", "said"), [("x=1", "unknown setting 'x'"), ("trails=1", "Did you mean 'trials'?")])
def test_a_wrong_override_is_told_in_one_line_whoever_refuses_it(tmp_path, override, said):
    """Snakemake itself refuses a name of one letter, before it reads the Snakefile."""
    write_config(tmp_path, "model: swap")
    (line,) = forked("dicesweep", ["run", "--", "--config", override], tmp_path, status=1).splitlines()
    assert said in line


def test_a_missing_config_is_named(tmp_path):
    assert "nope.yaml: cannot read this file" in say("run", str(tmp_path / "nope.yaml"), ok=False)[0]


def test_any_name_can_be_printed_in_a_narrow_encoding(tmp_path):
    config = write_config(tmp_path, "model: single_roll\ngrid: {dice: d6, 日本: [1, 2]}")
    assert "\\u65e5" in call([*DICESWEEP, "check", str(config)], tmp_path, env={"PYTHONIOENCODING": "cp1252"})


def test_odds():
    lines = say("odds", "2d6")
    assert lines[0] == "2d6: mean 7.00, standard deviation 2.42"
    assert lines[7] == f"7 16.7% 58.3% 58.3% {'█' * 30}"
    assert say("odds", "d20", "+", "5", ">=", "15")[2].startswith("yes 55.0%")
    assert say("odds", "-d4")[2].startswith("-4 25.0% 100% 25.0%")
    assert say("odds", "30d6 > 30")[2].startswith("yes >99.99999%")
    assert len(say("odds", "1000d6")) < 130
    assert ": mean 0.001," in say("odds", "d{-1000000000000,1000000000000} + (d1000 == 1)")[0]
    assert "kh3" in say("odds", "4d6k3", ok=False)[0]


def test_odds_of_two_rolls():
    lines = say("odds", "3d6", "vs", "2d10")
    assert lines[:7] == [
        "3d6 2d10",
        "mean 10.50 11.00",
        "median 10 11",
        "standard deviation 2.96 4.06",
        "middle 90% 6..15 4..18",
        "chance to be higher 42.4% 50.0%",
        "Chance of a tie: 7.6%",
    ]
    assert "2 0% 1.0% 100% 100%" in lines
    assert "19 0% 2.0% 0% 3.0%" in lines


@pytest.mark.parametrize("dice", [[(2, 6), (1, 12)], [(1, 4), (1, 6), (2, 3)], [(1, 3)] * 4, [(5, 2), (1, 4)]], ids=str)
def test_who_is_highest_against_brute_force(dice):
    totals = [[sum(faces) for faces in product(range(1, sides + 1), repeat=count)] for count, sides in dice]
    winners = Counter(roll.index(max(roll)) if roll.count(max(roll)) == 1 else "tie" for roll in product(*totals))
    *wins, tie = (percent(winners[who] / winners.total()) for who in [*range(len(dice)), "tie"])
    lines = say("odds", " VS ".join(f"{count}d{sides}" for count, sides in dice))
    assert lines[5].split()[4:] == wins
    assert lines[6].split()[-1] == tie


def test_a_comparison_is_certain_only_if_it_is_and_reads_vs_only_between_rolls():
    assert say("odds", "30d6 vs 30")[5] == "chance to be higher >99.99999% 0%"
    assert say("odds", "1000 vs d6!")[5] == "chance to be higher >99.99999% <0.00001%"
    assert len(say("odds", "1000d6 vs 700d10")) < 135
    assert say("odds", "2d6 [orc vs elf] # me vs you")[0].startswith("2d6: mean 7.00")
    assert "a roll on each side" in say("odds", "3d6", "vs", ok=False)[0]


def test_advise():
    assert say("advise", "1", "5", "2", "3", "3")[1:-1] == [
        "1 throw 4 dice 100 259.5",
        "5 throw 4 dice 50 226.2",
        "1 5 throw 3 dice 150 209.3",
        "1 5 bank 150 150.0",
        "1 bank 100 100.0",
        "5 bank 50 50.0",
    ]
    assert say("advise")[1:6] == ["1 200", "2 200", "3 400", "4 1,000", "5 3,450"]
    assert "6 never" in say("advise", "--scoring", "zilch", "--hand-size", "6")
    assert say("advise", "5", "--turn-total", "1,000", "--hot-dice", "none")[1:-1] == ["5 bank 1,050 1,050.0"]
    assert (
        say("advise", "22", "--scoring", "{extends: family, aa: 900}", "--hot-dice", "none")[1] == "2 2 bank 900 900.0"
    )
    assert "bust" in say("advise", "2", "3", "--turn-total", "300")[0]


def test_odds_has_no_options():
    assert "no option --at-least" in say("odds", "3d6", "--at-least", "12", ok=False)[0]
    assert say("odds", "5", "--d4")[0].startswith("5 --d4: mean 7.50")


@pytest.mark.parametrize(
    "words",
    [
        ["--scoring", "{1: 100"],
        ["--scoring", "1: 100}"],
        ["--scoring", "{{1: 100}}"],
        ["7"],
        ["1", "--hot-dice", "maybe"],
        ["111111", "--hand-size", "5"],
        ["--min-bank", "1..2"],
    ],
)
def test_bad_advice_is_refused(words):
    assert say("advise", *words, ok=False)[0].startswith("dicesweep: ")
