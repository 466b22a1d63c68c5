"""What a knowledge file holds at one moment, ready for looking things up."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tablehit.collection.collection import Collection, FilesOrCollection
from tablehit.common.notes import Note
from tablehit.files import File, as_files
from tablehit.knowledge.corrections import FileCorrections, overlaid, paths_of
from tablehit.knowledge.entries import Confirmed, ConfirmedTable, KnowledgeEntries
from tablehit.knowledge.lookup import WordIndex
from tablehit.knowledge.wording import depends_on, literals_in, plain_wording
from tablehit.results import SqlResult

_MOST_TABLES = 5


@dataclass(frozen=True)
class ConfirmedQuestion:
    """A confirmed question with its entry."""

    question: str
    entry: Confirmed

    @property
    def sql(self) -> str:
        return self.entry.sql

    @property
    def tables(self) -> dict[str, ConfirmedTable]:
        """The tables that it read. An entry that was written by hand may name none."""
        return self.entry.tables

    @property
    def example_only(self) -> str | None:
        """Why it never answers by itself, if that is so."""
        if self.entry.example:
            return "it is marked as an example"
        return (cause := depends_on(self.question, self.sql)) and f"it depends on {cause}"

    def quotes_only(self, question: str) -> bool:
        """Return whether its SQL holds no text but what the question says, and so gives away no cell."""
        return all(text.strip("%").casefold() in question.casefold() for text in literals_in(self.sql))

    def read_as_confirmed(self, files: list[File]) -> list[File]:
        """Return the files, each with the layout that it had when the question was confirmed."""
        layouts = self.entry.layouts
        return [f.read_with(overlaid(layouts[f.name].read, f.options)) if f.name in layouts else f for f in files]


class Knowledge:
    """It never changes. Each lookup's index is built on first use."""

    def __init__(self, entries: KnowledgeEntries, path: Path) -> None:
        self.entries = entries
        self.corrections = FileCorrections(entries.files, str(path))

    def apply(self, files: FilesOrCollection) -> FilesOrCollection:
        """Return the files or the collection with the reading corrections, and without replaced versions."""
        if isinstance(files, Collection):
            return files.corrected_by(self.corrections)
        if not self.entries.files:
            return files
        listed = as_files(files)
        replaced = self.corrections.replaced({file: paths_of(file) for file in listed})
        return [self.corrections.corrected(file) for file in listed if file not in replaced]

    def notes_on(self, result: SqlResult) -> list[Note]:
        """Return a note for each file that a query read although another version counts, or because this one does."""
        notes = []
        for file in dict.fromkeys(source.file for source in result.sources) if self.entries.files else ():
            if self.corrections.successors(file):
                text = f"The knowledge file says that another file, which is not among these, replaces {file}."
                notes.append(Note(text, code="replaced_file"))
            elif self.corrections.is_current_version(file):
                notes.append(Note(f"The knowledge file says that {file} is the version that counts.", code="version"))
        return notes

    def confirmed_for(self, question: str) -> ConfirmedQuestion | None:
        """Return the entry that answers a question in just these words, unless it is only an example."""
        found = self._by_wording.get(plain_wording(question))
        return None if found is None or found.example_only else found

    @cached_property
    def confirmed(self) -> list[ConfirmedQuestion]:
        return [ConfirmedQuestion(question, entry) for question, entry in self.entries.confirmed.items()]

    def tables_for(self, text: str) -> list[str]:
        """Return the tables that a question's terms, a like confirmed question or a table's description point to."""
        terms, confirmed = self.entries.terms, self.entries.confirmed
        names = [terms[name].table for name, share in self.term_names.find(text) if share == 1]
        for question, _ in self.questions.find(text, least=0.75)[:1]:
            names += confirmed[question].tables
        names += [name for name, _ in self._descriptions.find(text, least=0.5, of_query=True)]
        return list(dict.fromkeys(filter(None, names)))[:_MOST_TABLES]

    @cached_property
    def term_names(self) -> WordIndex:
        return WordIndex((key, name) for key, term in self.entries.terms.items() for name in (key, *term.also))

    @cached_property
    def term_meanings(self) -> WordIndex:
        return WordIndex((key, term.meaning) for key, term in self.entries.terms.items())

    @cached_property
    def questions(self) -> WordIndex:
        return WordIndex((question, question) for question in self.entries.confirmed)

    @cached_property
    def _descriptions(self) -> WordIndex:
        tables = self.entries.tables.items()
        return WordIndex((name, " ".join([notes.description, *notes.columns.values()])) for name, notes in tables)

    @cached_property
    def _by_wording(self) -> dict[str, ConfirmedQuestion]:
        return {plain_wording(confirmed.question): confirmed for confirmed in self.confirmed}
