"""What an import was told, and what it has to tell."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal


@dataclass(frozen=True)
class ImportOptions:
    user: str = ""
    """Whose data it is, for files that do not say."""
    source: str = ""
    """The scope of the files' ids. By default, the name of the folder or archive they are in."""
    columns: Mapping[str, str] = field(default_factory=dict)
    scale: tuple[Decimal, Decimal] | None = None
    dates: Literal["dmy", "mdy"] | None = None
    dry_run: bool = False


@dataclass
class Report:
    recognised: dict[str, str] = field(default_factory=dict)
    """Each file that was read, and its format."""
    skipped: dict[str, str] = field(default_factory=dict)
    """Each file that was not read, and why."""
    kept: Counter[str] = field(default_factory=Counter)
    left_out: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    added: int = 0
    """Triples that the store did not have."""
    replaced: int = 0
    """Triples that gave way to newer values."""
    dry_run: bool = False
    listeners: set[str] | None = field(default_factory=set)
    """The listeners whose facts may have changed; None if it could be anyone."""

    @property
    def outcome(self) -> str:
        if not self.added and not self.replaced:
            return "The store already holds all of this; nothing changed."
        change = f"{self.added:,} triples" + (
            f" and drop {self.replaced:,} outdated ones" if self.replaced else ""
        )
        if self.dry_run:
            return f"A dry run: nothing changed. The import would add {change}."
        return f"Added {change.replace('drop', 'dropped')}."

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)
