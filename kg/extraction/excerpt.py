"""Reads the rows that describe a few playlists and albums, without a scan of all the others."""

from collections.abc import Collection
from functools import cached_property

from linernotes.kg.extraction.activity import Activity, Tagging
from linernotes.kg.extraction.tag_weights import Weighted, votes_of
from linernotes.kg.store.reading.facts import Facts
from linernotes.kg.store.reading.lookups import links_of, rows_for
from linernotes.kg.terms import WORK_CLASSES
from linernotes.ontology.namespaces import IRI, MO, PBO


class Excerpt(Activity):
    """An activity with a few items' tracks, those tracks' albums and artists, and their tags."""

    def __init__(self, facts: Facts, items: Collection[str], singles: Collection[str] = ()) -> None:
        """Read the playlists and albums in `items`, and the further tracks in `singles`."""
        super().__init__(facts, [])
        every = self.aliases.every
        self.entries, listed = self._entries_of(items), links_of(facts, MO.track, every(items))
        tracks = set(map(self.aliases.of, (*singles, *(row[1] for row in self.entries + listed))))
        homes = rows_for(facts, "lookup/albums-of", track=every(tracks))
        self.on_albums = self.aliases.canonical_pairs(row[::-1] for row in homes)
        music = {*items, *tracks, *(album for album, _ in self.on_albums)}
        self.playlists, self.works = (
            self.of_classes(items, PBO.Playlist),
            self.of_classes(music, *WORK_CLASSES),
        )
        self.makers = self._makers(music, self.playlists)
        artists = {artist for makers in self.makers.values() for artist in makers}
        self.things: set[IRI] = set(every(music | artists))

    @cached_property
    def taggings(self) -> set[Tagging]:
        return self.taggings_on(self.things)

    @cached_property
    def tag_weights(self) -> list[Weighted]:
        return self.tag_weights_of(thing=self.things)

    def votes_on_works(self) -> list[Weighted]:
        """Read them without the artists' taggings, of which a famous artist has thousands."""
        works = self.aliases.every(self.works)
        return votes_of(self.taggings_on(works), self.tag_weights_of(thing=works))
