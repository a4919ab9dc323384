"""grades.csv: a line for each person."""

from labkit_teach.records.gradebook import Gradebook, Row
from labkit_teach.sheets import Sheet, as_text


def notes_on(row: Row) -> list[str]:
    notes = row.notes + [flag for flag in row.flags if flag not in row.status_flags]
    if changed := row.changed_items:
        notes.append(f"Resubmitted after marking: look again at {', '.join(changed)}")
    notes += [f"{name} was scored by the instructor" for name in row.lab.exercises if row.cell("points", name)]
    if len(row.people) > 1:
        notes.append(f"Shared by {row.name}")
    return notes + [row.penalty_note] if row.penalty_note else notes


def grades_sheet(book: Gradebook) -> Sheet:
    lab = book.lab
    items = [*lab.exercises, *lab.questions]
    totals = ["auto_total", "written_total", "deduction", "total", "max_total"]
    penalised = bool(book.policy.penalty.amount)
    header = ["student", "id", "status", "late", *items, *totals, "notes"] + (["late_penalty"] if penalised else [])
    lines = []
    for row in book.rows:
        notes = " | ".join(" ".join(note.replace("`", "").split()) for note in notes_on(row))
        cells = [row.status, "late" if row.late else ""]
        cells += [row.shown(points) for points in [*map(row.points, items), row.auto, row.written]]
        cells += [row.deduction, row.shown(row.total), f"{lab.max:g}", as_text(notes)]
        if penalised:
            cells.append(f"{round(row.late_penalty, 2):g}" if row.late and row.total is not None else "")
        labels = [(person.name, person.id) for person in row.people] or [(row.name, row.id)]
        lines += [[as_text(name), as_text(person_id), *cells] for name, person_id in labels]
    return Sheet(header, sorted(lines, key=lambda line: line[0].casefold()))
