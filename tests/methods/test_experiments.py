import numpy as np
import pytest

from crowdhawkes.methods.convergence import converge
from crowdhawkes.methods.feedback import feedback_loop
from crowdhawkes.methods.missing_histories import study_gap
from crowdhawkes.methods.protocols import walk_through
from crowdhawkes.methods.topic_rules import busiest_topics, cold_start, compare_rules


def test_the_kernels_error_is_its_distance_from_the_true_one_and_falls():
    run = converge(decay=0.05, learning_rate=0.003)
    kernel, errors = run.kernel, run.path["kernel_error"]
    squared = np.trapezoid((kernel["true"] - kernel["learned"]) ** 2, kernel["lag"])
    assert errors.iloc[-1] == pytest.approx(np.sqrt(squared), rel=0.1)
    assert run.settled["kernel_error"] < errors.iloc[0] / 2


def test_algorithm_1_gives_away_what_our_protocol_never_sends():
    run = walk_through("My bicycle was stolen from the garage overnight", hour=3.25)
    assert run.overheard.time % 1 == pytest.approx(3.25 / 24)
    assert {"bicycle", "stolen"} <= set(run.overheard.words)
    assert len(run.message.words) <= 3
    assert run.best_guess == pytest.approx(np.e / (1 + np.e))


def test_a_report_with_no_known_word_can_be_walked_through():
    assert walk_through("").overheard.words == []


def test_centres_collapse_under_the_published_rule_alone():
    collapsed = compare_rules(5_000).path.groupby("rule")["collapsed"].last()
    assert collapsed["As published"] > 0.5 > 0.05 > collapsed["Default"]


def test_a_cold_start_has_a_topic_for_each_seed_post_and_no_map():
    replay = cold_start(posts=60, topics=5)
    assert (len(replay.reports), len(replay.names), replay.grid.has_places) == (60, 6, False)
    assert set(busiest_topics(replay).index) < set(replay.names[:5])


def test_patrols_confirm_their_own_hotspot_until_enough_residents_report():
    alone, many = feedback_loop(resident_share=0.4).patrols.tail(90).mean()
    _, few = feedback_loop(resident_share=0.05).patrols.tail(90).mean()
    assert alone == 0
    assert few < 0.5 < 0.9 < many


def test_the_missing_data_step_undoes_the_bias_of_a_gap():
    study = study_gap(missing_share=0.5)
    complete, ignoring, imputing = (
        posterior.draws["background_rate"]
        for posterior in (study.complete, study.ignoring, study.imputing)
    )
    assert np.quantile(ignoring, 0.99) < 0.5
    assert np.quantile(imputing, 0.01) < 0.5 < np.quantile(imputing, 0.99)
    assert imputing.std() > complete.std()
