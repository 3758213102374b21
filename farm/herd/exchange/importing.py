"""Import a file: read it, plan it, and save all of it or none. The page and the command both call this."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import transaction

from farm.accounts.models import Farm, User
from farm.herd import records
from farm.herd.changes import Refused, changing
from farm.herd.exchange.errors import BadValue, Question, quoted, some
from farm.herd.exchange.options import Options
from farm.herd.exchange.planning import details, events, parents
from farm.herd.exchange.planning.matching import Matcher
from farm.herd.exchange.planning.plan import Plan
from farm.herd.exchange.planning.roster import Roster, Subject
from farm.herd.exchange.reading.columns import IGNORE, NAMING, REPEATABLE, Column
from farm.herd.exchange.reading.conventions import Conventions
from farm.herd.exchange.reading.mapping import Mapping, column_title, map_columns
from farm.herd.exchange.reading.rows import Row, RowReader
from farm.herd.exchange.reading.table import Table, read_table
from farm.herd.exchange.report import ColumnUse, Entry, Report
from farm.herd.models import Change, Species
from farm.herd.wording import counted


@contextmanager
def _collector_paused() -> Iterator[None]:
    """An import keeps nearly all that it makes, and searching that for garbage is a quarter of the work."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_collector_paused()
def import_file(
    data: bytes,
    name: str,
    options: Options,
    author: User | None,
    *,
    save: bool,
    expected: str | None = None,
    progress: Callable[[str], None] = lambda stage: None,
) -> Report:
    """Raises UnreadableFile. Anything else that stops the import is in the report.

    A preview is a real import that is rolled back, so it meets every rule that the import will.
    With `expected`, a preview's fingerprint, nothing is saved unless the changes are still those.
    """
    farm, report = Farm.current(), Report()
    table = read_table(data, options)
    mapping = map_columns(table, options.columns)
    if not _describe_columns(table, mapping, options, report):
        return report
    progress(f"Reading {counted(len(table.lines), 'row')}")
    reader = RowReader(Conventions(table, options, farm, report), mapping)
    rows = reader.read()
    with changing(author, f"Imported {name}", Change.Source.IMPORT) as change:
        progress("Matching them to the herd")
        plan = Plan(farm, Roster(rows, *parents.mentions(rows)), report, reader.titles)
        _plan_rows(plan, rows, options)
        progress(f"{'Saving' if save else 'Checking'} {counted(len(plan.records), 'record')}")
        _write(plan, change)
        report.saved = save and not report.blocked and expected in (None, report.fingerprint)
        if report.saved and plan.records:
            report.change_id = change.pk
        else:
            transaction.set_rollback(True)
    report.problems = sorted(set(report.problems))
    return report


def _describe_columns(table: Table, mapping: Mapping, options: Options, report: Report) -> bool:
    """Fills in the report's columns, and says whether the rows can be read with them."""
    for at in range(len(table.headings)):
        examples = list(dict.fromkeys(table.values(at)))[:3]
        if examples or at in mapping:
            report.columns.append(
                ColumnUse(at + 1, column_title(table, at), examples, mapping.get(at, IGNORE))
            )
    for note in table.notes:
        report.note(note)
    if not table.has_header and mapping:
        read_as = ", ".join(f"column {at + 1} as {column.label}" for at, column in mapping.items())
        report.note(f"The file has no header. Read {read_as}.")
    if unused := [quoted(use.title) for use in report.unused_columns]:
        report.note(f"Columns not imported: {some(unused, 30)}.")
    if table.sheet_question:
        report.ask(table.sheet_question, answered=bool(options.sheet))
    columns = list(mapping.values())
    if not set(columns) & set(NAMING):
        report.ask(
            Question("columns", "No column holds a tag, an EID or a name. Which one does?"), answered=False
        )
    elif twice := next((c for c in columns if c not in REPEATABLE and columns.count(c) > 1), None):
        report.ask(
            Question("columns", f"Two columns are set to {quoted(twice.label)}. Keep one."), answered=False
        )
    return not report.unanswered


def _plan_rows(plan: Plan, rows: list[Row], options: Options) -> None:
    matcher, whereabouts = Matcher(plan.roster, rows, plan.report), events.Whereabouts(plan)
    matched: list[tuple[Row, Subject]] = []
    for row in sorted(rows, key=matcher.precedence):
        try:
            subject = matcher.subject(row)
        except BadValue as error:
            plan.refuse(row.number, None, str(error))
            continue
        matched.append((row, subject))
        if subject.is_new:
            plan.save(subject.animal, row.number)
        details.set_numbers(plan, subject, row)
        whereabouts.set_status(subject, row)
        details.set_fields(plan, subject, row)
        whereabouts.set_dates(subject, row)
        whereabouts.set_pen(subject, row)
    matched.sort(key=lambda pair: pair[0].number)
    _fill_species(plan, matched, options)
    linker = parents.Parents(plan)
    for row, subject in matched:
        linker.link(subject, row)
    events.add_weights(plan, matched)
    details.note_lost_zeros(plan)
    plan.roster.make_uuids_unique()
    if pens := plan.report.new_pens:
        plan.report.note(f"New pens: {some([quoted(name) for name in pens], 30)}.")
    for subject in sorted(plan.roster.subjects, key=lambda subject: subject.row):
        if subject.is_new or subject.changes:
            plan.report.entries.append(Entry(subject.row, str(subject), subject.is_new, subject.changes))
        elif subject.row:
            plan.report.unchanged += 1


def _fill_species(plan: Plan, matched: list[tuple[Row, Subject]], options: Options) -> None:
    for row, subject in matched:
        details.fill_species(plan, subject, row.number, row.implied_species)
    unknown = [subject for _, subject in matched if subject.is_new and not subject.animal.species]
    if unknown:
        choices = tuple((value, str(label)) for value, label in Species.choices)
        question = Question("species", "What species are the new animals that have none?", choices)
        plan.report.ask(question, answered=True)
    for subject in unknown:
        details.fill_species(plan, subject, subject.row, options.species)


def _write(plan: Plan, change: Change) -> None:
    try:
        records.save(change, [record for record, _, _ in plan.records.values()])
    except Refused as refusal:
        for problem in refusal.problems:
            _, row, column = plan.records.get(id(problem.record), (None, 0, None))
            if problem.field == "date" and column == Column.WEIGHT:
                column = Column.WEIGHED_ON
            elif column is None and problem.field in list(Column):
                column = Column(problem.field)
            plan.refuse(row, column, problem.message)
