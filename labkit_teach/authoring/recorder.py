"""Recording what the probes give on a solution and its known mistakes. This runs in the solution's process."""

import contextlib
import math
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from labkit.authoring.known import Known
from labkit.checking.evidence import RULES, Printed
from labkit.checking.judging import judge
from labkit.checking.keys import FORMAT, Key, Outcome, Record
from labkit.checking.scoring import error_kind, failing, measured
from labkit.checking.tables import bare
from labkit.checking.values import leaves, plain, same, show
from labkit.checking.verdict import Verdict
from labkit.errors import LabkitError
from labkit.probes import Case, Checks, Exercise, Part, undisturbed
from labkit.session import Lab
from labkit_teach.authoring.comparable import refuse_incomparable, refuse_partly_read
from labkit_teach.authoring.factors import factors
from labkit_teach.authoring.mistakes import load_known
from labkit_teach.authoring.slips import add_slips, rounded
from labkit_teach.authoring.stored import reuse_slips
from labkit_teach.authoring.trials import add_trials
from labkit_teach.course import LabFiles
from labkit_teach.dependencies import dependencies

PUBLIC_SEED = 0


def show_input(name: str, value: Any) -> str:
    if callable(value) or isinstance(value, np.random.RandomState | np.random.Generator):
        return f"{name} = <{getattr(value, '__name__', 'a random generator')}>"
    if hasattr(value, "columns"):
        columns = [f"\n    {column}: {show(plain(value[column]))}" for column in value.columns]
        return f"{name} = a DataFrame of {len(value)} rows" + ("".join(columns) if value.size <= 100 else "")
    text = show(plain(value))
    if getattr(value, "shape", None) in ((1,), (1, 1)):
        text = f"[{text}]"
    return f"{name} = {text if len(text) <= 300 else f'an array of shape {np.shape(value)}'}"


def outcomes(exercise: Exercise, answer: Any, seed: int, form_only: bool = False) -> list[Outcome]:
    """As they are stored: measured, to twelve digits, of an error only its kind, and nothing of the code."""
    stored = []
    for outcome in measured(exercise, exercise.observe(answer, seed), form_only):
        stored.append(Outcome(values=rounded(outcome["values"], 12)))
        if "error" in outcome:
            stored[-1]["error"] = error_kind(outcome)
    return stored


def solution_outcomes(exercise: Exercise, answer: Any, seed: int, form_only: bool) -> list[Outcome]:
    """With what the general rules need too: the habits that are no fault here, and each first result as a whole."""
    seen = exercise.observe(answer, seed)
    stored = []
    for part, raw, outcome in zip(exercise.parts, seen, measured(exercise, seen, form_only)):
        stored.append(Outcome(values=rounded(outcome["values"], 12)))
        if shared := {name: code for name, code in raw.get("habits", {}).items() if name not in RULES["signs"]}:
            stored[-1]["habits"] = dict.fromkeys(shared, "")
        if "returned" in raw and (part.measure or not same([raw["returned"]], raw["values"][:1])):
            stored[-1]["returned"] = blank(bare(raw["returned"])) if form_only else rounded(raw["returned"], 12)
    return stored


def blank(value: Any) -> Any:
    """A value of the same shape, with no content."""
    if isinstance(value, dict):
        return {key: blank(item) for key, item in value.items()}
    return list(map(blank, value)) if isinstance(value, list) else "" if isinstance(value, str) else value and 0.0


def solution_cases(exercise: Exercise, part: Part, answer: Any, seed: int) -> list[Case]:
    """Nothing is caught here: a probe or a measure that fails on the solution would pass every answer that fails."""
    cases = list(exercise.cases(part, answer, seed) or ())
    where = f"{part.probe.__code__.co_filename}, line {part.probe.__code__.co_firstlineno}"
    if not cases or not all(isinstance(case, Case) for case in cases):
        raise LabkitError(f"{where}: a probe must `yield` one `call(...)` or `Case(...)` or more.")
    values = [plain(part.measure(bare(plain(case.value))) if part.measure else case.value) for case in cases]
    if all(value is None for value in values):
        raise LabkitError(f"{where}: the solution or its measure gives only None. Is a `return` missing?")
    refuse_incomparable(values, where)
    refuse_partly_read([] if part.measure else [case.value for case in cases], where)
    if part.accept:
        part.accept(bare(values[0]), bare(values[0]))
    return cases


def record_solution(exercise: Exercise, answer: Any, seed: int, form_only: bool) -> Record:
    if not exercise.parts:
        raise LabkitError(f"The exercise `{exercise.name}` has no part.")
    with undisturbed(seed), contextlib.redirect_stdout(Printed()):
        cases = [[case.given for case in solution_cases(exercise, part, answer, seed)] for part in exercise.parts]
    given = [["\n".join(map(show_input, inputs, inputs.values())) for inputs in part] for part in cases]
    right = solution_outcomes(exercise, answer, seed, form_only)
    entry = Record(needs=[], given=given, right=[right], mistakes={}, carried={})
    if not form_only:
        entry["factors"] = {part.title: factors(inputs) for part, inputs in zip(exercise.parts, cases)}
    return entry


def carried(
    exercise: Exercise, entry: Record, slip: Known, namespace: dict[str, Any], routes: list[Known], seed: int
) -> list[list[Outcome]]:
    """What right answers to the exercise give when they build on an earlier mistake, if that changes them."""
    with patch.dict(namespace, {slip.exercise: slip.answer}):
        runs = [(entry["right"][0], outcomes(exercise, namespace[exercise.name], seed))]
    for route in (route for route in routes if route.through == slip.exercise):
        sound, slipped = (route.answer(earlier) for earlier in (namespace[slip.exercise], slip.answer))
        runs.append((outcomes(exercise, sound, seed), outcomes(exercise, slipped, seed)))
    changed = []
    for before, after in runs:
        lost = failing(exercise, before, entry["right"])
        if failing(exercise, after, entry["right"]) != lost:
            for index, outcome in enumerate(after):
                # Any code at all can crash or give nan, so neither earns credit.
                has_nan = any(isinstance(leaf, float) and math.isnan(leaf) for leaf in leaves(outcome["values"]))
                if index in lost or not slip.carry or "error" in outcome or has_nan:
                    after[index] = entry["right"][0][index]
            changed.append(after)
    return changed


def record(
    lab: LabFiles,
    checks: Checks,
    namespace: dict[str, Any],
    known: dict[str, Known],
    seed: int,
    form_only: bool,
) -> Key:
    key = Key(format=FORMAT, sources_hash=lab.sources_hash, seed=seed, form_only=form_only, records={})
    uses = dependencies(lab.cells)
    for name, exercise in checks.exercises.items():
        entry = record_solution(exercise, namespace[name], seed, form_only)
        routes = [item for item in known.values() if item.exercise == name and item.through]
        builds_on = uses.get(name, set()) | {route.through for route in routes}
        entry["needs"] = [earlier for earlier in key["records"] if earlier in builds_on]
        key["records"][name] = entry
        # Accepted answers come first, because `carried` needs to know all that is right.
        for label, item in sorted(({} if form_only else known).items(), key=lambda pair: bool(pair[1].why)):
            if item.exercise == name and item.why:
                entry["mistakes"][label] = {
                    "why": item.why,
                    "outcomes": outcomes(exercise, item.answer, seed),
                }
            elif item.exercise == name and not item.through:
                entry["right"].append(outcomes(exercise, item.answer, seed))
            elif item.why and item.exercise in entry["needs"]:
                entry["carried"][f"{item.exercise}/{label}"] = carried(exercise, entry, item, namespace, routes, seed)
    return key


def unfairness(checks: Checks, key: Key, namespace: dict[str, Any], known: dict[str, Known]) -> list[str]:
    """Where a second run shows the key to misjudge the solution or a known mistake."""

    def rerun(name: str, answer: Any) -> tuple[Verdict, str | None]:
        seen = checks.exercises[name].observe(answer, key["seed"])
        return judge(checks.exercises[name], key, seen, {}), seen[0].get("error")

    faults = [
        f"The solution of `{name}` misses a point: it does not give the same result twice."
        for name in checks.exercises
        if not rerun(name, namespace[name])[0].settled
    ]
    for label, item in known.items():
        if item.why and not key["form_only"]:
            found, error = rerun(item.exercise, item.answer)
            if found.settled and label not in found.mistakes:
                faults.append(f"The mistake `{label}` passes the check of `{item.exercise}`.")
            elif error:
                faults.append(f"The mistake `{label}` crashes in the first part, so it cannot be recognised: {error}")
            elif not found.mistakes or found.mistakes[0] not in known:
                faults.append(f"The mistake `{label}` is not recognised: it gives None or varies between runs.")
            elif found.mistakes[0] != label:
                faults.append(f"The mistakes `{found.mistakes[0]}` and `{label}` cannot be told apart.")
    return faults


def rehearsal(path: Path) -> Lab:
    """While a lab is built there is no key yet, so each check judges its answer against a first run."""

    def first_run(name: str, answer: Any) -> None:
        key["records"][name] = record_solution(lab.exercise(name), answer, PUBLIC_SEED, key["form_only"])

    lab = Lab(path, on_check=first_run)
    lab.key = key = Key(format=FORMAT, sources_hash="", seed=PUBLIC_SEED, form_only=lab.checks.assessed, records={})
    return lab


def record_keys(lab: LabFiles, rehearsed: Lab, namespace: dict[str, Any]) -> list[Key]:
    """The public and the secret key, once the solution has run."""
    checks = rehearsed.checks
    if missing := [name for name in checks.exercises if name not in namespace]:
        raise LabkitError(f"{lab.solution} does not define the exercise `{missing[0]}`.")
    if missing := [name for name in checks.exercises if name not in rehearsed.verdicts]:
        raise LabkitError(f'{lab.solution} needs a cell with `lab.check("{missing[0]}", {missing[0]})`.')
    with undisturbed(PUBLIC_SEED), contextlib.redirect_stdout(Printed()):
        known = load_known(lab.mistakes, namespace)
    for label, item in known.items():
        if item.exercise not in checks.exercises:
            names = ", ".join(checks.exercises)
            raise LabkitError(f"{lab.mistakes}: `{label}` is for `{item.exercise}`, but the exercises are: {names}.")
    keys = []
    for seed, form_only in (PUBLIC_SEED, checks.assessed), (lab.secret_seed, False):
        keys.append(record(lab, checks, namespace, known, seed, form_only))
        if faults := unfairness(checks, keys[-1], namespace, known):
            raise LabkitError("\n".join([f"{lab.checks} and {lab.mistakes}, on seed {seed}:", *faults]))
    if not reuse_slips(lab, keys, checks):
        add_slips(keys, lab, checks, namespace, list(known.values()))
    if not checks.assessed:
        add_trials(keys[0], checks, namespace)
    return keys
