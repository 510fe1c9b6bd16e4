"""One table's answers, ids and weights, whether people gave them or a tool made them."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial

import numpy as np

from silicon_audit.errors import AuditError
from silicon_audit.inputs.answer_codes import AnswerReader, Coded, LeftOut
from silicon_audit.inputs.codebook import Columns
from silicon_audit.inputs.columns import column_named, is_bookkeeping, is_labelled_bookkeeping, weight_column
from silicon_audit.inputs.frames import Table
from silicon_audit.inputs.instruments import Item
from silicon_audit.inputs.no_answers import MissingCodes
from silicon_audit.inputs.params import Params
from silicon_audit.inputs.respondent_ids import id_of, weights_in
from silicon_audit.inputs.respondents import Array


class AnswerTable:
    """It settles what each column is for from the header, so that `read` need load only those that are used."""

    def __init__(self, table: Table, items: Sequence[Item], params: Params, of_people: bool) -> None:
        self.table, self.items, self.of_people = table, items, of_people
        self.missing, self.finder = MissingCodes(params.missing), Columns(table)
        self.columns = {item.id: names for item in items if (names := self.finder.of(item))}
        self.asked = [name for names in self.columns.values() for name in names]
        self.id = id_of(table, params.id_column, self.asked)
        described = {*self.asked, *(column_named(table.names, name) for name in params.groups or ())}
        self.weight = weight_column(
            [n for n in table.names if n not in described], params.weight, table.name, table.wordings
        )
        self.left_out: list[tuple[str, LeftOut]] = []  # by item or column

    @property
    def other_columns(self) -> list[str]:
        """Those that describe the respondent. A question's own extras, such as q5_other, would give its answer away."""
        taken = {self.id, self.weight, *self.asked, *(name for key in self.columns for name in self.finder.under(key))}
        taken |= {name for name, text in self.table.wordings.items() if is_labelled_bookkeeping(text)}
        return [name for name in self.table.names if name not in taken and not is_bookkeeping(name)]

    def read(self, also: Iterable[str] = ()) -> None:
        """Loads the columns in use, and drops the rows that are empty in all of them."""
        filled = None
        for column in self.table.read(filter(None, (self.id, self.weight, *self.asked, *also))):
            in_column = column.each(bool, bool)
            filled = in_column if filled is None else filled | in_column
            if filled.all():
                break
        if filled is None or not filled.any():
            raise AuditError(f"{self.table.name} holds no answers.")
        if not filled.all():
            self.table = self.table.take(np.flatnonzero(filled))

    def answers(self) -> Mapping[str, Coded]:
        found = {}
        for item in self.items:
            if names := self.columns.get(item.id):
                reader = AnswerReader(item, self.table.name, self.of_people, partial(self.missing.of, item=item.id))
                columns = self.table.read(names)
                found[item.id] = reader.read(columns[0]) if len(columns) == 1 else reader.read_ticks(columns)
                self.left_out += [(item.id, left) for left in found[item.id].left_out]
        return found

    def weights(self) -> Array | None:
        return weights_in(self.table[self.weight], self.table.name) if self.weight else None
