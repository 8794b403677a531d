"""A folder of stored records, whose faults are reported as those of the run that it belongs to."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from htc_core.domain.errors import UserError, first_line
from htc_core.storage import atomic

Record = TypeVar("Record", bound=BaseModel)


class RecordFolder:
    def __init__(self, folder: Path, name: str | None = None) -> None:
        self.folder = folder
        self.name = name or folder.resolve().name  # of the run, for messages

    def require_present(self) -> None:
        if not self.folder.is_dir():
            raise UserError(f"The run {self.name!r} has been deleted or renamed. Choose another.")

    @contextmanager
    def reading(self, what: str) -> Iterator[None]:
        """Report any failure to make sense of the run's `what` as damage."""
        try:
            yield
        except UserError:
            raise
        except Exception as error:
            self.require_present()
            raise UserError(
                f"The run {self.name!r} is damaged: its {what} cannot be read ({first_line(error)}). "
                "Restore it from a copy, or train it again."
            ) from error

    def read_record(self, file: Path, kind: type[Record]) -> Record | None:
        """None where it has not been worked out yet."""
        with self.reading(file.name):
            return kind.model_validate_json(atomic.read_bytes(file)) if file.exists() else None

    def write_record(self, file: Path, record: BaseModel) -> None:
        atomic.write_text(file, record.model_dump_json())
