import numpy as np
import pandas as pd
import pytest
from lab_standard import ROOT, LabStandard, r_values
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy import stats
from statsmodels.nonparametric.kernel_regression import KernelReg

from labkit.checking.judging import judge
from labkit.checking.keys import load_key

# From R 4.6.1: the intercept of lm(y ~ I(x - x0), weights = dnorm(x, x0, h)) for x0 in 17:27, at bandwidth 3.
R_LOCAL_LINEAR = [
    *(12.4267685044, 10.9027866343, 11.0105897573, 12.6496388946, 14.7476273371, 16.6401724074),
    *(18.6549148476, 23.9600482957, 31.0019609578, 35.7861394444, 39.6486040367),
]
KERNELS = pytest.mark.parametrize("r", r_values("stackloss")["kernel"], ids=lambda r: str(r["bandwidth"]))


def smoother_of(solution, method):
    return {"Nadaraya-Watson": solution.nadaraya_watson, "local linear": solution.local_linear}[method]


def both_ways(solution, method, bandwidth):
    return solution.both_ways(smoother_of(solution, method), solution.matrices[method], bandwidth)


def both_errors(solution, method, x, y, h):
    smoother, matrix = smoother_of(solution, method), solution.matrices[method]
    return solution.loo_by_refitting(smoother, x, y, h), solution.loo_shortcut(matrix(x, x, h), y)


def as_ksmooth(solution, grid, h):
    """The solution's fit, given only the days that ksmooth keeps: those within 4 standard deviations."""
    x, y = solution.x, solution.y
    return [solution.nadaraya_watson(x[near], y[near], [x0], h)[0] for x0 in grid for near in [abs(x - x0) <= 4 * h]]


class TestLab09(LabStandard):
    name = "lab09_kernel_smoothing"

    @KERNELS
    def test_fit_agrees_with_ksmooth_on_the_days_that_it_keeps(self, solution, r):
        h = solution.kernel_sd(r["bandwidth"])
        assert_allclose(h, r["kernel_sd"], rtol=1e-9)
        # ksmooth rounds the factor in h to seven digits, which moves a fit by up to 1.4e-6, or 5e-8 of its value.
        assert_allclose(as_ksmooth(solution, r["grid"], h), r["ksmooth"], rtol=1e-7)
        assert_allclose(as_ksmooth(solution, r["grid"], 0.3706506 * r["bandwidth"]), r["ksmooth"], rtol=0, atol=1e-8)

    @KERNELS
    def test_the_cut_off_changes_the_fit_a_little(self, solution, r):
        uncut = solution.nadaraya_watson(solution.x, solution.y, r["grid"], r["kernel_sd"])
        assert 1e-6 < abs(uncut - r["ksmooth"]).max() < 5e-4

    @KERNELS
    def test_leave_one_out_errors_agree_with_r(self, solution, r):
        errors = both_ways(solution, "Nadaraya-Watson", r["bandwidth"])
        assert_allclose(errors, r["loo_mse_nadaraya_watson"], rtol=0, atol=1e-8)

    def test_local_linear_agrees_with_r(self, solution):
        x, y, grid, h = solution.x, solution.y, np.arange(17.0, 28), solution.kernel_sd(3)
        assert_allclose(solution.local_linear(x, y, grid, h), R_LOCAL_LINEAR, rtol=0, atol=1e-9)
        assert_allclose(solution.local_linear_matrix(x, grid, h) @ y, R_LOCAL_LINEAR, rtol=0, atol=1e-9)
        expected = r_values("stackloss")["loo_mse_local_linear_bandwidth_3"]
        assert_allclose(both_ways(solution, "local linear", 3), expected, rtol=0, atol=1e-8)

    @pytest.mark.parametrize("r", r_values("oecd_recycling")["loo_mse"], ids=lambda r: str(r["kernel_sd"]))
    def test_errors_agree_with_r_on_other_data(self, solution, r):
        oecd = pd.read_csv(ROOT / "data/oecd_recycling.csv")
        x, y = oecd["gdp_per_capita"].to_numpy() / 1000, oecd["recycling_percent"].to_numpy()
        for method, entry in ("Nadaraya-Watson", "nadaraya_watson"), ("local linear", "local_linear"):
            assert_allclose(both_errors(solution, method, x, y, r["kernel_sd"]), r[entry], rtol=0, atol=1e-6)

    @pytest.mark.filterwarnings("ignore::FutureWarning")
    @pytest.mark.parametrize("method, kind", [("Nadaraya-Watson", "lc"), ("local linear", "ll")])
    def test_fits_agree_with_statsmodels(self, solution, method, kind):
        x, y, grid = solution.x, solution.y, solution.grid
        for bandwidth in 1.5, 3, 10:
            h = solution.kernel_sd(bandwidth)
            theirs = KernelReg(y, x, var_type="c", reg_type=kind, bw=[h]).fit(grid)[0]
            assert_allclose(smoother_of(solution, method)(x, y, grid, h), theirs, rtol=0, atol=1e-6)

    def test_the_shortcut_equals_refitting_along_the_search(self, solution):
        assert_allclose(solution.bandwidths, np.arange(0.8, 10.05, 0.1))
        for method, curve in solution.curves.items():
            for bandwidth, error in zip(solution.bandwidths[::4], curve.iloc[::4]):
                # 1 - S_ii is known only to about 1e-16, and falls to 4e-10 for local lines at bandwidth 0.8.
                S = solution.matrices[method](solution.x, solution.x, solution.kernel_sd(bandwidth))
                assert_allclose(
                    error, both_ways(solution, method, bandwidth)[0], rtol=1e-14 / (1 - S.diagonal().max()) + 1e-12
                )

    def test_degrees_of_freedom_run_from_the_plain_means_to_the_polynomials(self, solution):
        for matrix, fewest in zip(solution.matrices.values(), (1, 2)):
            df = [solution.effective_df(matrix(solution.x, solution.x, h)) for h in (0.25, 1e4)]
            assert_allclose(df, [9, fewest], atol=0.01)

    def test_a_bare_number_for_one_target_loses_a_small_part_and_is_named(self, lab, checks, solution):
        def nadaraya_watson(x, y, x_new, h):
            out = solution.smoother_matrix(x, np.atleast_1d(x_new), h) @ y
            return out[0] if out.size == 1 else out

        exercise, key = checks.exercises["nadaraya_watson"], load_key(lab.public_key)
        verdict = judge(exercise, key, exercise.observe(nadaraya_watson, key["seed"]), {})
        assert verdict.points == 0.875 and "bare number" in verdict.message

    def test_the_heat_map_needs_its_labels_and_its_bandwidth(self, solution, verdict_on):
        def drawn(bandwidth, **labels):
            ax = Figure().subplots()
            ax.imshow(solution.smoother_matrix(solution.ordered, solution.ordered, solution.kernel_sd(bandwidth)))
            ax.set(**labels)
            return ax

        labels = {"xlabel": "averaged", "ylabel": "fitted"}
        assert verdict_on("share_plot", drawn(3, **labels)).state == "correct"
        assert "no label" in verdict_on("share_plot", drawn(3)).message
        for wrong in drawn(3.1, **labels), Figure().subplots(), solution.means_plot, 3:
            assert verdict_on("share_plot", wrong).state == "wrong"

    def test_local_lines_lose_their_errors_soon_below_the_search(self, solution):
        with np.errstate(all="ignore"):
            assert not np.isclose(*both_ways(solution, "local linear", 0.6), rtol=1e-3)

    def test_worked_examples(self, solution):
        s, two, three, y = solution, np.array([0.0, 1]), np.array([0.0, 1, 2]), np.array([0.0, 0, 6])
        S, table = np.array([[0.75, 0.25], [0.25, 0.75]]), {"water_temp": [20, 18, 20], "stack_loss": [10, 7, 14]}
        assert_allclose(s.temperature_means(pd.DataFrame(table)), [[18, 20], [7, 12]])
        assert_allclose(s.nearest_gaps([5.0, 1, 5, 2]), [0, 1, 0, 1])
        assert_allclose(s.gaussian_kernel(np.array([0, 2, -4]), 2).round(3), [1, 0.607, 0.135])
        assert stats.norm.cdf(1, scale=s.kernel_sd(4)) == pytest.approx(0.75)
        assert_allclose(s.smoother_matrix(two, two / 2, 1).round(3), [[0.622, 0.378], [0.5, 0.5]])
        assert_allclose(s.nadaraya_watson(two, 10 * two, two / 2, 1).round(2), [3.78, 5])
        assert_allclose(s.local_linear(three, y, two, 1).round(2), [-0.4, 1.64])
        assert_allclose(s.local_linear_matrix(three, two, 1).round(3), [[0.933, 0.133, -0.067], [0.274, 0.452, 0.274]])
        assert_allclose([s.loo_by_refitting(s.nadaraya_watson, two, 10 * two, 1), s.loo_shortcut(S, 10 * two)], 100)
        assert s.effective_df(S) == 1.5
        assert_allclose(s.loo_curve(s.smoother_matrix, three, y, [1, 100]).round(1), [15, 18])

    def test_answer_1_on_the_bandwidth(self, solution):
        x, y, fit = solution.x, solution.y, solution.nadaraya_watson
        temperatures, means = solution.temperature_means(solution.plant)
        assert_allclose(fit(x, y, temperatures, 0.1), means)
        assert fit(x, y, np.array([35.0]), solution.kernel_sd(3)) == pytest.approx(39.5, abs=0.01)
        assert_allclose(fit(x, y, x, 1e5), y.mean())
        errors = [np.mean((y - fit(x, y, x, solution.kernel_sd(b))) ** 2) for b in (0.85, 1.5, 3, 30)]
        assert errors == sorted(errors)

    def test_answer_2_on_the_edges(self, solution):
        h = solution.kernel_sd(6)
        average, line = (matrix(solution.ordered, solution.spots, h) for matrix in solution.matrices.values())
        truth = 3 * (solution.spots - 15)
        cold, middle, warm = average @ solution.y_line - truth
        assert warm < 3 * middle < 0 < -3 * middle < cold
        assert_allclose(line @ solution.y_line, truth)
        assert average.min() > 0 > line[0].min()
        cold, middle, warm = np.linalg.norm(line, axis=1) / np.linalg.norm(average, axis=1)
        assert min(cold, warm) > 1.5 and middle < 1.1

    def test_answer_3_on_the_choice(self, solution):
        assert list(solution.best) == [3.3, 3.4]
        for (_, errors), (low, high) in zip(solution.curves.items(), [(2.5, 4), (2, 5)]):
            assert errors[(low <= solution.bandwidths) & (solution.bandwidths <= high)].max() < 1.05 * errors.min()
        df, (average, local, mean, line, parabola, plane) = solution.table.to_numpy().T
        assert_allclose([plane, parabola, local], [14.0, 16.9, 17.6], atol=0.05)
        assert 0.95 * local < parabola < local < average < line < mean / 3
        assert df[4] < min(df[:2])

    def test_answer_4_on_tiny_bandwidths(self, solution):
        x, y, i = solution.x, solution.y, solution.isolated
        assert solution.tiny[0.25][2:] == [solution.tiny[0.4][3], "nan"] and solution.tiny[0.05][2:] == ["nan", "nan"]
        S = solution.smoother_matrix(x, x, solution.kernel_sd(0.25))
        assert S[i, i] == 1 and (S @ y)[i] == y[i] and S[i, x == 24].min() > 0
        assert_allclose(S.diagonal()[x == 18], 1 / 5)
        assert solution.gaussian_kernel(1, solution.kernel_sd(0.05)) == 0
        alone = solution.nadaraya_watson(np.delete(x, i), np.delete(y, i), [25], solution.kernel_sd(0.1))
        assert_allclose(alone, y[x == 24].mean())
        assert np.argmin([2, np.nan, 1]) == 1
