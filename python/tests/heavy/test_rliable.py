"""Checks the report's figures against rliable, which needs an older pandas than the other tests have."""

import numpy as np
from rliable import library, metrics

import hamelin

TASKS = ["chemotaxis/scarce-v1", "chemotaxis/dense-v1", "chemotaxis/maze-v1"]


def lazy(share):
    """Plays as the expert does in a share of the episodes, and else does nothing."""

    def policy(turn):
        actions = turn.advise("expert")
        for chosen in actions.values():
            chosen[turn.seeds % 100 >= 100 * share] = 0
        return actions

    return hamelin.Player(policy, view="full")


def test_the_exported_scores_give_the_same_figures():
    methods = {
        "a": [lazy(s) for s in (0.4, 0.55, 0.7, 0.85, 1)],
        "b": [lazy(s) for s in (0.3, 0.5, 0.6, 0.9)],
    }
    report = hamelin.evaluate(TASKS, methods, 20)
    np.random.seed(0)

    def check(ours, value, interval, within):
        assert abs(ours["value"] - value) < 1e-12
        np.testing.assert_allclose(ours["rliable_ci95"], interval, atol=within)

    values, intervals = library.get_interval_estimates(
        report.scores, lambda s: np.array([metrics.aggregate_iqm(s), metrics.aggregate_mean(s)]), reps=5000
    )
    thresholds = [point["threshold"] for point in report.ranking[0]["profile"]]
    shares, bands = library.create_performance_profile(report.scores, thresholds)
    for standing in report.ranking:
        name = standing["policy"]
        check(standing["iqm"], values[name][0], intervals[name][:, 0], 0.02)
        check(standing["mean"], values[name][1], intervals[name][:, 1], 0.02)
        for point, share, band in zip(standing["profile"], shares[name], bands[name].T, strict=True):
            check(point, share, band, 1.01 / report.scores[name].size)

    (pair,) = report.overall
    both = {"pair": (report.scores[pair["policy"]], report.scores[pair["against"]])}
    chances, intervals = library.get_interval_estimates(both, metrics.probability_of_improvement, reps=2000)
    check(pair["probability_of_improvement"], chances["pair"], intervals["pair"][:, 0], 0.04)
    assert 0.5 < chances["pair"] < 1
