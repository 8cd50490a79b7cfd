"""The records of an import. Its play counts, which may be millions, are kept as coded columns."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple, Self

from kg.formats.coded import Coded, Coder, blocks_of
from kg.formats.records import Plays, Record, Ref


class Gathered:
    def __init__(self, records: Iterable[Record] = ()) -> None:
        self.others: list[Record] = []
        """All but the play counts."""
        self.counts = 0
        self._coders = [Coder[Any]() for _ in Plays._fields]
        self.extend(records)

    def extend(self, records: Iterable[Record]) -> Self:
        for block in blocks_of(records):
            self.others += [each for each in block if type(each) is not Plays]
            if plays := [each for each in block if type(each) is Plays]:
                self.counts += len(plays)
                for coder, cells in zip(self._coders, zip(*plays, strict=True), strict=True):
                    coder.extend(cells)
        return self

    def __len__(self) -> int:
        return len(self.others) + self.counts

    def __iter__(self) -> Iterator[Record]:
        return chain(self.others, map(Plays, *self.columns()))

    def columns(self) -> list[Coded[Any]]:
        """One for each field of `Plays`."""
        return [coder.column() for coder in self._coders]

    def values(self) -> Iterator[Any]:
        """All that it says, without the repeats among play counts."""
        return chain(self.others, *(column.values for column in self.columns()))


class Read(NamedTuple):
    """What some files hold of one member, or of nobody in particular."""

    records: Gathered
    member: Ref | None
    files: tuple[str, ...]
