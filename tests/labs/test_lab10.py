import ast
import re
from collections import Counter
from itertools import product

import numpy as np
import pandas as pd
import pytest
from lab_standard import LabStandard, r_values
from numpy.testing import assert_allclose
from scipy import stats

from labkit.checking.judging import judge
from labkit.checking.keys import load_key
from labkit.notebook import code, read_cells
from labkit_teach.questions import questions

R = r_values("oecd_recycling")
LINES = R["on_gdp_thousands"]
TASK_MARKS = dict(zip("ABCDEFGHIJK", [4, 2, 3, 3, 2, 1, 4, 4, 4, 5, 2]))


def close(ours, theirs):
    assert_allclose(ours, theirs, rtol=0, atol=1e-6)


class TestLab10(LabStandard):
    name = "lab10_assessed_practical"

    @pytest.fixture
    def handout(self, lab):
        return read_cells(lab.handout.read_bytes())

    @pytest.fixture
    def public(self, lab, handout):
        """All the text that a student is given."""
        return "\n".join([*(cell.source for cell in handout), lab.checks.read_text()])

    @pytest.fixture
    def answers(self, known):
        return {label: item.answer for label, item in known.items()}

    @pytest.fixture
    def mark(self, lab, checks):
        def verdict(name, answer, path=lab.secret_key, **earlier):
            exercise, key = checks.exercises[name], load_key(path)
            return judge(exercise, key, exercise.observe(answer, key["seed"]), earlier)

        return verdict

    def test_the_table_of_marks_agrees_with_the_syllabus_the_checks_and_the_rubrics(self, lab, checks, handout):
        text = "\n".join(cell.source for cell in handout)
        rows = re.findall(r"(?m)^\| ([A-K])\. [^|]*\|([^|]*)\|([^|]*)\| (\d+) \|$", text)
        assert {task: int(marks) for task, _, _, marks in rows} == TASK_MARKS
        checked, written, rubrics = Counter(), Counter(), Counter()
        for task, exercises, asked, marks in rows:
            by_exercise = {name: int(n) for name, n in re.findall(r"`(\w+)` \((\d)\)", exercises)}
            by_question = {(f"q{q}", task): int(n) for q, n in re.findall(r"Question (\d) \((\d)\)", asked)}
            assert sum(by_exercise.values()) + sum(by_question.values()) == int(marks)
            checked.update(by_exercise)
            written.update(by_question)
        for name, question in questions(lab.cells).items():
            for marks, task in re.findall(r"(?m)^- (\d) marks?: \(task (\w)\)", question.rubric):
                rubrics[name, task] += int(marks)
        assert checked == {name: exercise.points for name, exercise in checks.exercises.items()}
        assert written == rubrics
        assert checked.total() + sum(question.points for question in questions(lab.cells).values()) == 34
        assert f"| **Total** | **{checked.total()}** | **{written.total()}** | **34** |" in text

    def test_the_public_key_holds_forms_only(self, lab, checks):
        key = load_key(lab.public_key)
        assert checks.assessed and key["form_only"] and not load_key(lab.secret_key)["form_only"]
        assert key["seed"] != load_key(lab.secret_key)["seed"]
        for record in key["records"].values():
            assert not record["mistakes"] and not record["carried"]
            forms = [value for run in record["right"] for outcome in run for value in outcome["values"]]
            assert all(isinstance(form, str) and not re.search(r"\d", re.sub(r"\d+ ×", "", form)) for form in forms)

    def test_a_self_check_cannot_tell_a_mistake_from_the_solution(self, lab, known, mark):
        for label, item in known.items():
            if item.why:
                verdict = mark(item.exercise, item.answer, lab.public_key)
                assert (verdict.state, verdict.points) == ("well formed", 0), label

    def test_students_files_name_no_result(self, lab, public):
        assert R["most_influential"].lower()[:5] not in (public + lab.public_key.read_text()).lower()
        test = R["europe_vs_other"]
        results = [test["mann_whitney"], test["rank_sum_of_first"], test["p_normal_corrected"]]
        results += [max(LINES["ols"]["cooks"]), LINES["lms"]["criterion"], LINES["lts"]["criterion"]]
        results += [value for fit in LINES.values() for value in fit["coef"]]
        results += [row[name] for row in R["loo_mse"] for name in ("nadaraya_watson", "local_linear")]
        printed = set(re.findall(r"\d+(?:\.\d+)?", public))
        assert not printed & {f"{value:.{digits}g}" for value in results for digits in (3, 4, 5, 6)}

    def test_students_files_hold_no_ready_made_method(self, lab, checks, handout, public):
        functions = [node for node in ast.parse(code(handout)).body if isinstance(node, ast.FunctionDef)]
        assert [function.name for function in functions] == list(checks.exercises)
        assert all([type(step) for step in function.body] == [ast.Expr, ast.Raise] for function in functions)
        assert not re.search(r"stats\.\w+\(|np\.(exp|median|sign)\(|rankdata|\.rank\(|combinations\(", public)
        assert not re.search(r"scipy|statsmodels|sklearn|1\.345|4\.685", lab.checks.read_text())

    def test_every_method_names_its_equivalent_in_r(self, handout):
        tasks = [cell.source for cell in handout if re.search(r"(?m)^### Task", cell.source)]
        assert len(tasks) == 8 and all("*In R:*" in task for task in tasks)

    def test_rank_test_agrees_with_r(self, solution):
        theirs = R["europe_vs_other"]
        assert [len(solution.europe), len(solution.rest)] == theirs["n"]
        close([solution.europe_W, solution.europe_p], [theirs["mann_whitney"], theirs["p_normal_corrected"]])
        assert solution.europe_shift == theirs["hodges_lehmann"]
        assert 36 - len(set(solution.recycling)) == theirs["tied_values"] == 13

    def test_lines_agree_with_r(self, solution):
        for ours, theirs in zip(solution.five_lines.values(), ["ols", "huber", "bisquare", "lms", "lts"]):
            close(ours, LINES[theirs]["coef"])
        table = solution.by_country
        close(table["leverage"], LINES["ols"]["leverage"])
        close(table["Cook"], LINES["ols"]["cooks"])
        close(table["Huber weight"], LINES["huber"]["weights"])
        close(table["bisquare weight"], LINES["bisquare"]["weights"])
        assert solution.top_country == R["most_influential"]
        close(solution.top_distance, max(LINES["ols"]["cooks"]))
        lms, lts = (
            np.sort((solution.recycling - a - b * solution.gdp) ** 2)
            for a, b in (solution.five_lines["LMS"], solution.five_lines["LTS"])
        )
        close([lms[17], lts[:19].sum()], [LINES["lms"]["criterion"], LINES["lts"]["criterion"]])

    def test_leave_one_out_errors_agree_with_r(self, solution):
        for row in R["loo_mse"]:
            close(solution.loo_curves["Nadaraya-Watson"][row["kernel_sd"]], row["nadaraya_watson"])
            close(solution.loo_curves["local linear"][row["kernel_sd"]], row["local_linear"])

    def test_the_residual_bootstrap_agrees_with_its_limit(self, solution):
        assert_allclose(solution.intercepts["residual"].std(), LINES["ols"]["se"][0] * np.sqrt(34 / 36), rtol=0.04)

    def test_the_docstrings_examples(self, solution):
        s, v, rng = solution, lambda *values: np.array(values, dtype=float), np.random.RandomState(0)
        assert s.rank_test(v(2, 5, 7), v(1, 5))[0] == 4.5
        p = s.permutation_test(lambda a, b: a.mean() - b.mean(), v(1, 2), v(3, 4), 2000, rng)
        assert p == pytest.approx(1 / 3, abs=0.04)
        close(s.ols_line(v(0, 1, 2), v(1, 1, 7)), [0, 3])
        table = {"country": list("ABCD"), "gdp_per_capita": [1, 2, 3, 4], "recycling_percent": [0, 0, 0, 10]}
        assert s.most_influential(pd.DataFrame(table)) == ("D", pytest.approx(7 / 3))
        for fit in s.huber_line, s.bisquare_line:
            close(fit(v(0, 0, 1, 1), v(0, 2, 3, 5)), [1, 3])
        for fit in s.lms_line, s.lts_line:
            close(fit(v(0, 1, 2, 3, 4), v(1, 3, 5, 7, 50)), [1, 2])
        close(s.bootstrap_intercepts(s.ols_line, v(0, 1, 2), v(1, 3, 5), "residual", 5, rng), np.ones(5))
        close(s.nadaraya_watson(v(0, 2), v(1, 5), v(1), 0.7), [3])
        close(s.local_linear(v(0, 2), v(1, 5), v(1, 3), 2), [3, 7])
        close(s.loo_error(lambda x, y, grid, h: v(y.mean()), v(0, 1, 2), v(0, 0, 3), 1), 4.5)

    @pytest.mark.parametrize("method", ["lms", "lts"])
    def test_a_search_over_pairs_passes_and_a_claimed_criterion_does_not(self, solution, answers, mark, method):
        name = f"{method}_line"
        assert mark(name, answers[f"{method}_pairs_only"]).points == 1
        assert mark(name, solution.ols_line).points == 0
        assert mark(name, lambda x, y: (*solution.ols_line(x, y), 0.0)).points == 0
        assert mark(name, lambda x, y: {"criterion": 0.0}).points == 0

    def test_a_self_check_notices_a_value_too_many_or_too_few(self, lab, solution, mark):
        for name in "rank_test", "most_influential":
            right = getattr(solution, name)
            for answer in lambda *given, f=right: (*f(*given), 0.0), lambda *given, f=right: f(*given)[0]:
                verdict = mark(name, answer, lab.public_key)
                assert verdict.state == "wrong" and re.search(r"where .*\b2 (numbers|items)", verdict.message)
                assert mark(name, answer).points == 0

    def test_a_slip_in_shared_code_costs_once(self, solution, answers, mark):
        order = mark("ols_line", answers["slope_first"])
        for name in "huber_line", "lms_line", "lts_line", "bisquare_line":
            fit = getattr(solution, name)
            assert mark(name, lambda x, y, fit=fit: fit(x, y)[::-1], ols_line=order).state == "carried"
            assert mark(name, answers["slope_first"], ols_line=order).points == 0
        huber = mark("huber_line", answers["huber_weights_squared"])
        assert mark("bisquare_line", answers["bisquare_weights_squared"], huber_line=huber).state == "carried"
        kernel = mark("nadaraya_watson", answers["r_bandwidth"])
        assert mark("local_linear", answers["local_r_bandwidth"], nadaraya_watson=kernel).state == "carried"

    def test_wrong_resampling_is_diagnosed_whatever_its_stream(self, answers, mark):
        for label, words in {
            "without_replacement": "without replacement",
            "residuals_shuffled": "without replacement",
            "drawn_separately": "x and y separately",
            "methods_exchanged": "mixed up the paired and the residual",
            "always_paired": "mixed up the paired and the residual",
        }.items():
            stream = np.random.Generator(np.random.Philox(7))
            verdict = mark("bootstrap_intercepts", lambda *given, f=answers[label], rng=stream: f(*given[:-1], rng))
            assert words in verdict.message and verdict.points < 3

    @pytest.mark.parametrize("line_from, residuals_from", [("ols", "ols"), ("fit", "ols"), ("ols", "fit")])
    def test_the_residual_bootstrap_has_to_use_the_given_fit(self, solution, mark, line_from, residuals_from):
        def bootstrap_intercepts(fit, x, y, method, replicates, rng):
            if method == "paired":
                return solution.bootstrap_intercepts(fit, x, y, method, replicates, rng)
            trends = {"ols": np.polyval(solution.ols_line(x, y)[::-1], x), "fit": np.polyval(fit(x, y)[::-1], x)}
            errors = rng.choice(y - trends[residuals_from], (replicates, len(x)))
            return [fit(x, trends[line_from] + row)[0] for row in errors]

        verdict = mark("bootstrap_intercepts", bootstrap_intercepts)
        assert verdict.points == 2.5
        assert line_from != residuals_from or "whatever `fit` is" in verdict.message

    def test_a_valid_permutation_test_is_rejected_less_than_once_in_ten_thousand(self, lab, checks):
        part = checks.exercises["permutation_test"].parts[1]
        recorded = load_key(lab.secret_key)["records"]["permutation_test"]["right"][0][1]
        unvisited = 10 * (0.6**60 + 0.4**60)
        for tails, extra in product([1, 2], [0, 1]):  # both tails or one doubled; the data counted or not
            with_this_key = with_a_new_key = unvisited
            for expected, shuffles, exact in zip(recorded["values"], [1800, 100], [34 / 70, 2 / 3003]):
                hits = np.arange(shuffles + 1)
                reported, chance = (
                    tails * (hits + extra) / (shuffles + extra),
                    stats.binom.pmf(hits, shuffles, exact / tails),
                )
                with_this_key += chance @ (abs(reported - expected) > part.atol)
                missed = abs(reported[:, None] - (hits + 1) / (shuffles + 1)) > part.atol
                with_a_new_key += chance @ missed @ stats.binom.pmf(hits, shuffles, exact)
            assert max(with_this_key, with_a_new_key) < 5e-5

    def test_a_valid_bootstrap_is_rejected_less_than_once_in_ten_thousand(self):
        """The random facts of `sampling`, for 60 samples of 12 rows."""
        rare_row = 12 * stats.binom.cdf(24, 60 * 12, 1 / 12)
        # One draw changes the mean share of distinct rows by at most 1/720, so McDiarmid's bound applies.
        share = 1 - (11 / 12) ** 12
        odd_share = 2 * np.exp(-2 * 720 * min(share - 0.55, 0.75 - share) ** 2)
        # No sample is likelier than 12! / 12**12, even if its rows are sorted.
        repeated_samples = stats.binom.sf(5, 60, 60 * 479001600 / 12**12)
        assert 3 * (rare_row + odd_share + repeated_samples) < 1e-5

    def test_model_answers_1_and_2(self, solution):
        assert round(solution.europe_p, 2) == 0.13 and abs(solution.shuffled_p - solution.europe_p) < 0.01
        assert_allclose([solution.europe.std(ddof=1), solution.rest.std(ddof=1)], [10.0, 19.4], atol=0.05)
        assert_allclose([solution.rank_alarms, solution.welch_alarms, solution.welch_p], [0.09, 0.05, 0.31], atol=0.005)
        assert solution.europe_W / 260 == pytest.approx(2 / 3, abs=0.01)
        table, slopes = solution.by_country, [line[1] for line in solution.all_lines.values()]
        assert_allclose(slopes, [0.31, 0.32, 0.31, 0.17, 0.19, 0.49], atol=0.005)
        first, second = table["Cook"].nlargest(2)
        assert round(first, 1) == 1.5 and first > 10 * second and table["leverage"].idxmax() == "Luxembourg"
        least = table["bisquare weight"].nsmallest(4)
        assert list(least.index) == ["Iceland", "South Korea", "Slovenia", "Germany"] and list(least[:2]) == [0, 0]
        assert_allclose(table.loc[least.index[:2], "Huber weight"], 1 / 3, atol=0.05)
        assert_allclose(table.loc["Luxembourg", ["Huber weight", "bisquare weight"]], 0.5, atol=0.06)

    def test_model_answer_2_gives_the_slopes_of_a_search_over_pairs(self, solution, answers):
        slopes = [answers[f"{method}_pairs_only"](solution.gdp, solution.recycling)[1] for method in ("lms", "lts")]
        assert_allclose(slopes, [0.10, 0.22], atol=0.005)

    def test_model_answer_3(self, solution):
        paired, residual = solution.intercepts.values()
        assert paired.std() > 1.2 * residual.std() and np.percentile(paired, 2.5) < 0 < np.percentile(residual, 2.5)
        absent = solution.others[np.random.RandomState(2).choice(36, (4000, 36))].all(axis=1)
        assert absent.mean() == pytest.approx(1 / 3, abs=0.05) and paired[absent].mean() < paired[~absent].mean() - 5

    def test_model_answer_4(self, solution):
        constant, linear = solution.loo_curves.values()
        assert (constant.idxmin(), round(constant.min()), linear.idxmin(), round(linear.min())) == (6, 125, 23, 126)
        assert constant.loc[6:].is_monotonic_increasing and np.ptp(linear.loc[15:30]) < 4
        assert round(solution.line_error) == 170
        line_miss, *misses = solution.top_misses.values()
        for curve, miss in zip([constant, linear], misses):
            assert (line_miss - miss) / (solution.line_error - curve.min()) == pytest.approx(2 / 3, abs=0.05)
        fit = solution.nadaraya_watson(solution.gdp, solution.recycling, solution.gdp_grid, 6)
        assert solution.gdp_grid[fit.argmax()] == pytest.approx(55, abs=3)

    def test_model_answer_5(self, solution):
        s = solution
        assert set(s.countries["country"]) - set(s.complete["country"]) == {"Slovenia"}
        design = np.column_stack([np.ones(35), s.wealth, s.food])
        close(s.food_effect(s.every_row), np.linalg.lstsq(design, s.recycled)[0][2])
        figures = [np.corrcoef(s.food, s.wealth)[0, 1], s.ols_line(s.food, s.recycled)[1]]
        figures += [s.food_effect(s.every_row), min(s.without_one), max(s.without_one)]
        figures += [s.huber_line(s.food_left, s.recycled_left)[1]]
        assert_allclose(figures, [-0.70, -0.52, -0.28, -0.39, -0.15, -0.22], atol=0.005)
        assert_allclose(s.food_interval, [-0.7, 0.1], atol=0.05)
        assert s.leverages(np.log(s.gdp))[~s.others] < s.leverages(s.gdp)[~s.others]
