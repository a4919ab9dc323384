import math
import runpy
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from lab_standard import ROOT, LabStandard, r_values
from numpy.testing import assert_allclose
from scipy import stats

from labkit.checking.judging import judge
from labkit.checking.keys import load_key
from labkit.probes import undisturbed
from labkit_teach.authoring.mistakes import load_known

# From R 4.6.1, on the Sitka data: wilcox.test(ozone, control, ...) with the arguments shown.
R_TIGHT_INTERVAL = -0.6699999999996, -0.0799999999996  # conf.int = TRUE, tol.root = 1e-12
R_TIGHT_ESTIMATE = -0.4099999999995  # the same
R_EXACT_WITH_TIES = 0.0192524477353  # exact = TRUE
R_ROOT_TOLERANCE = 1e-4  # the default tol.root, at which the reference file's intervals were found


def samples(name):
    if name == "sitka":
        table = pd.read_csv(ROOT / "data/sitka258.csv")
        values, first, r = table["log_size"], table["treatment"] == "ozone", r_values("sitka258_ozone_vs_control")
    else:
        table = pd.read_csv(ROOT / "data/oecd_recycling.csv")
        values, first = table["recycling_percent"], table["region"] == "Europe"
        r = r_values("oecd_recycling")["europe_vs_other"]
    return values[first].to_numpy(), values[~first].to_numpy(), r


class TestLab07(LabStandard):
    name = "lab07_rank_tests"

    @pytest.fixture
    def shuffles(self, namespace):
        """Valid shuffles, each of which uses the random stream in its own way."""
        variants = load_known(ROOT / f"tests/labs/variants/{self.name}.py", namespace)
        others = {label: item.answer for label, item in variants.items() if item.exercise == "shuffle_groups"}
        return {"permutation": namespace["shuffle_groups"], **others}

    @pytest.mark.parametrize("data", ["sitka", "oecd"])
    def test_rank_test_agrees_with_r(self, solution, data):
        a, b, r = samples(data)
        assert [len(a), len(b)] == r["n"]
        assert solution.rank_sum(a, b) == r["rank_sum_of_first"]
        assert solution.mann_whitney(a, b) == r["mann_whitney"]
        assert sum(solution.tie_sizes(np.append(a, b)) - 1) == r["tied_values"]
        assert_allclose(solution.normal_p_value(a, b), r["p_normal_corrected"], rtol=1e-9)
        assert_allclose(solution.hodges_lehmann(a, b), r["hodges_lehmann"], rtol=1e-9)

    @pytest.mark.parametrize("data, exact", [("sitka", (-0.67, -0.08)), ("oecd", (-4, 21))])
    def test_interval_is_the_pair_of_differences_that_r_searches_for(self, solution, data, exact):
        a, b, r = samples(data)
        assert_allclose(solution.shift_interval(a, b, 0.95), exact, rtol=1e-12)
        assert_allclose(exact, r["conf_int"], rtol=0, atol=R_ROOT_TOLERANCE)

    def test_interval_agrees_with_r_once_its_search_is_tight(self, solution):
        ours = solution.low, solution.high, solution.shift
        assert_allclose(ours, [*R_TIGHT_INTERVAL, R_TIGHT_ESTIMATE], rtol=0, atol=1e-11)

    @pytest.mark.parametrize("level", [0.8, 0.95, 0.99])
    def test_interval_ends_where_the_test_starts_to_reject(self, solution, level):
        a, b = np.split(np.random.RandomState(0).normal(size=25), [14])
        low, high = solution.shift_interval(a, b, level)
        trials = low - 1e-9, low + 1e-9, high - 1e-9, high + 1e-9
        assert [solution.normal_p_value(a - d, b) < 1 - level for d in trials] == [True, False, False, True]

    def test_ranks_and_p_values_agree_with_scipy_under_heavy_ties(self, solution):
        for row in np.random.RandomState(0).randint(0, 5, (30, 13)):
            a, b = row[:5], row[5:]
            assert_allclose(solution.mid_ranks(row), stats.rankdata(row))
            ours = solution.mann_whitney(a, b), solution.normal_p_value(a, b)
            assert_allclose(ours, stats.mannwhitneyu(a, b, method="asymptotic"), rtol=1e-12)
            assert solution.rank_sum(a, b) == ours[0] + 15

    def test_null_distribution_agrees_with_r_and_scipy(self, solution):
        assert_allclose(solution.null_distribution(3, 4) * 35, [1, 1, 2, 3, 4, 4, 5, 4, 4, 3, 2, 1, 1])  # dwilcox
        exact = stats.mannwhitneyu([1, 2, 4, 7], [3, 5, 6, 8, 9], method="exact")
        assert_allclose(2 * solution.null_distribution(4, 5)[: int(exact.statistic) + 1].sum(), exact.pvalue)

    def test_permutation_test_is_near_rs_exact_p_value(self, solution):
        assert abs(solution.p_shuffled - R_EXACT_WITH_TIES) < 5 * math.sqrt(0.02 * 0.98 / 9999)

    def test_every_stream_passes_the_check(self, lab, checks, shuffles):
        # The key of any seed will do, since what it records does not depend on the deals.
        exercise, key = checks.exercises["shuffle_groups"], load_key(lab.public_key)
        assert len(shuffles) >= 6
        for label, shuffle in shuffles.items():
            for seed in range(100, 103):
                assert judge(exercise, key, exercise.observe(shuffle, seed), {}).state == "correct", (label, seed)

    def test_every_stream_makes_a_valid_permutation_test(self, solution, shuffles):
        a, b, exact, times = solution.grades_a, solution.grades_b, 5 / 126, 1000
        for label, shuffle in shuffles.items():
            with undisturbed(0):
                rng = np.random.default_rng(0)
                scores = np.array([solution.mann_whitney(*map(np.ravel, shuffle(a, b, rng))) for _ in range(times)])
            assert abs(solution.permutation_p_value(2, scores, 10) - exact) < 6 * math.sqrt(exact / times), label

    def test_false_rejections_are_as_rare_as_the_checks_file_says(self, lab):
        names = runpy.run_path(str(lab.checks))
        one_split_only = math.comb(18, 8) ** (1.0 - names["FEW_DEALS"])
        a_split_missing = 10 * 0.9 ** names["MANY_DEALS"]
        assert one_split_only < 1e-51 and a_split_missing < 7.1e-9

    @pytest.mark.parametrize(
        "words, shuffle",
        [
            ("with replacement", lambda a, b, rng: [rng.choice([*a, *b], len(group)) for group in (a, b)]),
            ("with replacement", lambda a, b, rng: [np.random.choice([*a, *b], len(group)) for group in (a, b)]),
            ("shuffle within each group", lambda a, b, rng: (rng.shuffle(a) or a, rng.shuffle(b) or b)),
            ("shuffle within each group", lambda a, b, rng: [g[np.argsort(np.random.rand(len(g)))] for g in (a, b)]),
        ],
    )
    def test_wrong_shuffles_are_named_on_any_stream(self, lab, checks, words, shuffle):
        exercise, key = checks.exercises["shuffle_groups"], load_key(lab.public_key)
        for seed in range(5):
            verdict = judge(exercise, key, exercise.observe(shuffle, seed), {})
            assert words in verdict.message and len(verdict.mistakes) == 1

    def test_worked_examples(self, solution):
        s, array = solution, np.array
        assert list(s.tie_sizes([5, 2, 5, 5, 7])) == [1, 3, 1]
        assert list(s.mid_ranks([30, 10, 30, 20])) == [3.5, 1, 3.5, 2]
        assert (s.rank_sum([10, 30], [20, 30, 40]), s.mann_whitney([10, 30], [20, 30, 40])) == (4.5, 1.5)
        assert_allclose(s.null_distribution(2, 2) * 6, [1, 1, 2, 1, 1])
        assert round(s.normal_p_value([1, 2, 3], [4, 5, 6]), 4) == 0.0809
        assert s.permutation_p_value(2, array([5, 9, 4, 8]), 5) == 3 / 5
        assert s.hodges_lehmann([3, 8], [1, 2]) == 4
        assert s.shift_interval([10, 20, 30, 40], [1, 2, 3, 4, 5], 0.95) == (6, 38)
        assert s.rejection_rate(array([0.01, 0.05, 0.3, 0.8]), 0.05) == (0.5, 0.25)

    def test_answer_1_on_ties(self, solution):
        (u, untied), (v, tied) = solution.nulls.values()
        assert len(v) < len(u) / 2 and Counter(v) != Counter(20 - v)
        assert tied @ (v - 10) ** 2 < untied @ (u - 10) ** 2
        assert tied[abs(v - 10) >= 8].sum() < 0.05 < untied[abs(u - 10) >= 8].sum() and solution.graded.statistic == 2

    def test_answers_2_and_3_on_the_trees(self, solution):
        before, after = (solution.both_tests(solution.ozone, b) for b in (solution.control, solution.mistyped))
        assert before["t-test p"] < 0.05 < 0.3 < after["t-test p"]
        assert before["rank test p"] == after["rank test p"] < 0.05
        assert before["difference of means"] < after["difference of means"] < 0
        assert 1.7 < after["sd of controls"] / before["sd of controls"] < 1.8
        assert solution.control.min() == 3.52 < solution.ozone.min()
        assert (
            solution.U - solution.mann_whitney(solution.ozone, np.where(solution.control == 3.52, 99, solution.control))
            == 54
        )
        assert_allclose(np.exp([solution.shift, solution.low, solution.high]), [2 / 3, 0.5, 0.92], atol=0.015)
        trials = np.arange(-0.895, 0.2, 0.01)
        allowed = trials[[solution.normal_p_value(solution.ozone - d, solution.control) > 0.05 for d in trials]]
        assert_allclose(allowed[[0, -1]], [solution.low, solution.high], atol=0.006)

    def test_answers_4_and_5_on_the_simulations(self, solution):
        runs = {shift: [solution.simulate(freedom, shift) for freedom in solution.tails] for shift in (0, -0.4)}

        def rates(shift, test):
            return np.array([np.mean(run[test] <= 0.05) for run in runs[shift]])

        rank, t = rates(-0.4, "rank test"), rates(-0.4, "t-test")
        assert 0.01 < t[0] - rank[0] < 0.03 and all(rank[3:] > t[3:] + 0.05) and rank[-1] > 0.5 and t[-1] < 0.1
        assert all(abs(rates(0, "rank test") - 0.05) < 0.01)
        assert all(rates(0, "t-test") < 0.06) and all(rates(0, "t-test")[-2:] < 0.04)
        for run, one, other in zip(runs[0], rates(0, "rank test"), rates(0, "t-test")):
            assert np.mean(np.minimum(*run.values()) <= 0.05) > max(one, other)
        few, more, many = solution.batches.values()
        assert min(few) == 0.1 and np.std(many) < np.std(more)

    @pytest.mark.parametrize("spread, false_alarms", [(0.5, 0.03), (2, 0.09), (4, 0.125)])
    def test_unequal_spreads_distort_the_rank_test_and_not_welchs(self, solution, spread, false_alarms):
        rates = [np.mean(p <= 0.05) for p in solution.simulate(spread=spread).values()]
        assert_allclose(rates, [false_alarms, 0.05], atol=0.005)

    def test_predictions(self, solution):
        s = solution
        assert s.m * s.n / 2 == 675 and s.mann_whitney(np.exp(s.ozone), np.exp(s.control)) == s.U
        assert s.normal_p_value(s.ozone - s.shift, s.control) > 0.95

    def test_shuffling_does_not_repair_unequal_spreads(self, solution):
        noise = np.random.RandomState(0).normal(size=(2000, 79))
        scores = stats.mannwhitneyu(noise[:, :54], 2 * noise[:, 54:], axis=1).statistic
        # Without ties, every data set of these sizes has the same shuffled scores.
        null = stats.mannwhitneyu(noise[:, :54], noise[:, 54:], axis=1).statistic
        assert np.mean([solution.permutation_p_value(U, null, 675) <= 0.05 for U in scores]) > 0.08
