"""A store, by way of the same services as the command line.

They are imported where they are used: all of them take 1 s to load, and NumPy alone is more than
reading a published list takes.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, TypeAlias

from linernotes import arguments
from linernotes.arguments import Kind, Place, Preset, Settings
from linernotes.errors import Error, public_errors
from linernotes.matrices import Factors, Matrices, Vocabulary
from linernotes.results import Answer, Explanation, ImportReport, Recommendations, Training, typed

if TYPE_CHECKING:
    from rdflib import Graph

Dates: TypeAlias = Literal["dmy", "mdy"]


def _graph_of(triples: str | bytes) -> Graph:
    """From N-Triples, with the prefixes that queries have."""
    from rdflib import Graph
    from rdflib.exceptions import ParserError

    from ontology.namespaces import PREFIXES

    graph = Graph(bind_namespaces="core")
    for prefix, namespace in PREFIXES.items():
        graph.bind(prefix, namespace)
    try:
        return graph.parse(data=triples, format="nt")
    except ParserError as error:
        raise Error(f"rdflib cannot hold this graph ({error}). Use `linernotes query`.") from None


def _scale(scale: object) -> str:
    """As `--scale` takes it."""
    if scale is None:
        return ""
    if not isinstance(scale, tuple | list) or len(scale) != 2:
        raise Error(f"scale is {scale!r}, but must be the lowest and the highest rating.")
    return f"{scale[0]}:{scale[1]}"


class Store:
    """Made by `open`. Each call sees all that has been written before it, by any process.

    It holds no lock between calls, so it needs no closing.
    """

    @public_errors()
    def __init__(
        self, store: Place | None = None, *, progress: Callable[[str], object] | None = None
    ) -> None:
        from api.services.stores import open_store

        def tell(message: str) -> None:
            if progress:
                progress(message)

        if not (progress is None or callable(progress)):
            raise Error(f"progress is {progress!r}, but must be a function, such as print.")
        self._progress = tell
        self._store = open_store(None if store is None else arguments.place("store", store), tell)
        self.location: str = self._store.location

    def __repr__(self) -> str:
        return f"<Store at {self.location}>"

    @public_errors()
    def import_(
        self,
        *paths: Place,
        user: str = "",
        source: str = "",
        columns: Mapping[str, str] | None = None,
        scale: tuple[float, float] | None = None,
        dates: Dates | None = None,
        encoding: str = "",
        background: bool = False,
        dry_run: bool = False,
    ) -> ImportReport:
        """As `linernotes import`: files, folders or archives, whole or not at all."""
        from api.services.ingest import import_and_index
        from api.services.typed_input import import_options
        from api.views.import_report import report_json

        if not paths:
            raise Error("Give at least one file, folder or archive.")
        if dates is not None:
            arguments.choice("dates", dates, Dates)
        given = arguments.mapping("columns", columns)
        options = import_options(
            arguments.text("user", user),
            arguments.text("source", source),
            {
                theirs: arguments.text(f"columns[{theirs!r}]", ours)
                for theirs, ours in given.items()
            },
            _scale(scale),
            dates,
            arguments.text("encoding", encoding),
            dry_run=bool(dry_run),
        )
        options = replace(options, background=bool(background))
        files = [arguments.path("A file", each) for each in paths]
        report = import_and_index(self._store, files, options, self._progress)
        return typed(ImportReport, report_json(report))

    @public_errors()
    def train(
        self,
        *,
        engine: str | None = None,
        preset: Preset = "default",
        settings: Settings | None = None,
    ) -> Training:
        """As `linernotes train`: fit the engines, and publish everyone's recommendations."""
        from api.services.settings import choose_settings, read_tuned
        from api.services.train import train_and_index
        from api.views.training import training_json

        chosen = choose_settings(
            arguments.choice("preset", preset, Preset),
            None if engine is None else arguments.text("engine", engine),
            arguments.configs(settings),
            read_tuned(self._store, preset),
        )
        return typed(Training, training_json(train_and_index(self._store, chosen, self._progress)))

    @public_errors()
    def recommend(
        self,
        user: str | None = None,
        *,
        like: str | Iterable[str] | None = None,
        kind: Kind = "artists",
        n: int = 15,
    ) -> Recommendations:
        """As `linernotes recommend`: for a listener, or for a fan of what `like` names."""
        from api.services.find import Finder
        from api.services.recommend import ListKind, list_for
        from api.views.explained_lists import list_json
        from api.views.names import notes_json

        if (user is None) == (like is None):
            raise Error("Give either a user, or `like` with some artists.")
        wanted, count = ListKind(arguments.choice("kind", kind, Kind)), arguments.whole("n", n)
        with self._store.read() as snapshot:
            finder = Finder(snapshot)
            if like is None:
                listener = finder.listener(arguments.text("user", user))
                results = list_for(snapshot, wanted, listener, count)
            else:
                from api.services.liked import list_like

                results = list_like(finder, arguments.texts("like", like), wanted, count).results
            found = list_json(snapshot, results, personal=like is None)
        return typed(Recommendations, found | notes_json(finder.notes))

    @public_errors()
    def explain(self, user: str, item: str) -> Explanation:
        """As `linernotes explain`: why an artist, track, album or playlist is listed, or is not."""
        from api.services.explain import explain
        from api.services.find import Finder
        from api.views.names import notes_json
        from api.views.verdicts import verdict_json

        with self._store.read() as snapshot:
            finder = Finder(snapshot)
            listener = finder.listener(arguments.text("user", user))
            thing = finder.recommendable(arguments.text("item", item))
            found = verdict_json(snapshot, explain(snapshot, listener, thing))
        return typed(Explanation, found | notes_json(finder.notes))

    @public_errors()
    def query(self, query: Place, /, **parameters: str) -> Answer:
        """As `linernotes query`: SPARQL, a file of it, or a named example with its parameters."""
        from api.services.find import Finder
        from api.services.query import query_text
        from api.views.explained_lists import simulation_notice
        from api.views.query_answers import answer_values
        from api.views.query_hints import hints_for

        values = {name: arguments.text(name, value) for name, value in parameters.items()}
        given = (
            query
            if isinstance(query, str)
            else arguments.path("query", query).read_text("utf-8-sig")
        )
        with self._store.read() as snapshot:
            finder = Finder(snapshot)
            text = query_text(finder, given, values)
            found = answer_values(snapshot.answer(text))
            notes = *map(str, finder.notes), *hints_for(snapshot, text), simulation_notice(snapshot)
        graph = _graph_of(found.pop("triples")) if "triples" in found else None
        return Answer(**found, graph=graph, notes=tuple(filter(None, notes)))

    @public_errors()
    def graph(self, user: str) -> Graph:
        """A listener's lists of every kind, with their reasons, their run and labels, as RDF."""
        from api.services.find import find_exact_listener
        from api.services.recommend import lists_of
        from api.views.result_graph import result_triples

        with self._store.read() as snapshot:
            listener = find_exact_listener(snapshot, arguments.text("user", user))
            return _graph_of(result_triples(snapshot, lists_of(snapshot, listener)))

    @public_errors()
    def matrices(self) -> Matrices:
        """What the artist engine would be trained on now. Private members are not in it."""
        from api.services.matrices import read_matrices

        names, matrices = read_matrices(self._store)
        return Matrices(
            listeners=Vocabulary(*names["listeners"]),
            artists=Vocabulary(*names["artists"]),
            tags=Vocabulary(*names["tags"]),
            descriptions=Vocabulary(*names["descriptions"]),
            **matrices,
        )

    @public_errors()
    def factors(self) -> Factors:
        """Copies of the artist engine's factors, from the last training."""
        from api.services.matrices import read_factors

        names, factors = read_factors(self._store)
        listeners, artists, tags = (Vocabulary(*each) for each in names)
        return Factors(listeners, artists, tags, *factors)


def open(store: Place | None = None, *, progress: Callable[[str], object] | None = None) -> Store:
    """The store in a folder or at a URL; by default the command line's. An import makes a new one.

    `progress` is told each step of long work. Nothing is printed.
    """
    return Store(store, progress=progress)
