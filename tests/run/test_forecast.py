"""The share done and the time left, by a made-up clock."""

from itertools import count

import pytest

from dicesweep.common.progress import Work
from dicesweep.config.load import load_config
from dicesweep.run.forecast import Forecast, JobMeter, TimeLeft
from dicesweep.run.plan.plan import Plan
from dicesweep.run.store.claim import claimed
from dicesweep.run.workers.execute import execute
from support import write_config


def planned(tmp_path, study):
    return Plan(load_config(write_config(tmp_path, f"studies: {{s: {{{study}}}}}"), [f"output={tmp_path / 'results'}"]))


@pytest.mark.parametrize("size", ["grid: {dice: [d4, d6, d8, d10]}", "grid: {dice: d6}, trials: 262144"])
def test_one_job_shows_its_progress_as_it_goes(tmp_path, monkeypatch, size):
    plan, seen = planned(tmp_path, f"model: single_roll, solve: false, {size}"), []
    (job,) = plan.computes.values()

    class Watched(JobMeter):
        def __init__(self, task, staging):
            super().__init__(task, staging, clock=count().__next__)

        def __call__(self, *news):
            super().__call__(*news)
            seen.append(forecast.outlook())

    monkeypatch.setattr("dicesweep.run.workers.execute.JobMeter", Watched)
    with claimed(plan.folder):
        forecast = Forecast(plan.outdated, plan.folder, clock=count(step=10).__next__)
        for _ in range(3):  # while a worker starts, which is no part of the pace
            assert forecast.outlook() == TimeLeft(0, None)
        execute(job, plan.folder)
        assert forecast.outlook() == TimeLeft(1, None)
    assert [outlook.share_done for outlook in seen] == pytest.approx([0.25, 0.5, 0.75, 1], abs=0.01)
    assert [outlook.seconds_left for outlook in seen] == pytest.approx([30, 20, 10, 0], abs=0.5)


def test_a_slow_start_does_not_count_as_the_pace(tmp_path):
    """The job takes two seconds to begin, and then does a hundredth of its work in each half second."""
    plan = planned(tmp_path, "model: single_roll, solve: false, trials: 100, grid: {dice: d6}")
    (job,) = plan.computes.values()
    (staging := plan.folder.staging / "job").mkdir(parents=True)
    forecast = Forecast(plan.outdated, plan.folder, clock=count(step=0.5).__next__)
    meter = JobMeter(job, staging, clock=count().__next__)
    assert [forecast.outlook() for _ in range(4)] == [TimeLeft(0, None)] * 4
    errors = []
    for done in range(1, 20):
        meter(Work.TRIALS, 1)
        if left := forecast.outlook().seconds_left:
            errors.append(left / (0.5 * (100 - done)))
    assert errors == pytest.approx([1] * 16, rel=0.05)


def test_the_time_left_in_words():
    assert str(TimeLeft(0.259, 12.4)) == "25% computed, about 12 s left"
    assert str(TimeLeft(0.5, 600)).endswith("about 10 min left")
    assert str(TimeLeft(0.5, 9000)).endswith("about 2.5 h left")
    assert str(TimeLeft(0, None)) == ""


def test_a_longer_game_is_planned_as_more_work(tmp_path):
    def seconds(hit_points):
        rules = f"start: {{hp: {hit_points}}}, step: {{hp: hp - d6}}, until: {{down: hp <= 0}}"
        (job,) = planned(tmp_path, f"model: chain, solve: false, trials: 1e6, {rules}").computes.values()
        return job.seconds

    assert 5 < seconds(350) / seconds(35) < 12


def test_a_few_long_games_are_planned_for(tmp_path):
    """Both last 30 rounds on average. Each round has a cost of its own, so long as one game is left."""

    def seconds(step):
        rules = f"start: {{n: 0}}, step: {{n: {step}}}, until: {{done: n == 30}}"
        (job,) = planned(tmp_path, f"model: chain, solve: false, trials: 1000, {rules}").computes.values()
        return job.seconds

    assert 3 < seconds("d30") / seconds("n + d1") < 15
