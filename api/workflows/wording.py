"""Reasons in words."""

from collections.abc import Container, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from kg.terms import shared_term
from ontology.namespaces import IRI
from recommender.explanation import Reason, ReasonKind, Scored


class _Phrases(NamedTuple):
    positive: str
    negative: str
    link: str = "both"
    """What introduces the shared descriptions."""


_PHRASES = {
    ReasonKind.PLAYED_ARTIST: _Phrases("you {play} {}", "you {play} {}, which points elsewhere"),
    ReasonKind.USED_TAG: _Phrases("you tag music as {}", "your tag {} points elsewhere"),
    ReasonKind.FRIEND: _Phrases("your friend {} plays it", ""),
    ReasonKind.OLD_FAVOURITE: _Phrases("you have not played {} lately", "", "before"),
    ReasonKind.POPULARITY: _Phrases("it is popular here (not personal)", ""),
    ReasonKind.RATED_PLAYLIST: _Phrases(
        "it is like {}, which you rated well", "it is like {}, which you rated lower"
    ),
    ReasonKind.OWNED_PLAYLIST: _Phrases(
        "it is like your playlist {}", "it is unlike your playlist {}"
    ),
    ReasonKind.SIMILAR_PLAYLIST: _Phrases("it is like {}", "it is rated unlike {}"),
    ReasonKind.SHARED_AUDIENCE: _Phrases(
        "people who rated {} rated it too", "it shares an audience with {}, which you rated lower"
    ),
    ReasonKind.USUAL_RATING: _Phrases("your baseline rating", ""),
    ReasonKind.AVERAGE_RATING: _Phrases(
        "people rate about this high on average", "the average rating"
    ),
    ReasonKind.RECEPTION: _Phrases(
        "its raters put it above their usual", "its raters put it below their usual"
    ),
    ReasonKind.SCALE_LIMIT: _Phrases("your scale goes no lower", "your scale goes no higher"),
    ReasonKind.SOURCE_PLAYLIST: _Phrases("it is on {}", "it is on {}", "matching"),
    ReasonKind.FAMILIAR_ARTIST: _Phrases("it is by {}, whom you know", "", "matching"),
    ReasonKind.SUGGESTED_ARTIST: _Phrases(
        "{} scores well for you as an artist", "{} scores poorly for you as an artist", "matching"
    ),
}


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


class Wording:
    def __init__(
        self,
        labels: Mapping[str, str],
        anonymous: bool,
        record_labels: Container[str],
        items: Container[str],
    ) -> None:
        self._items = items
        self._texts = cache(lambda keys: sorted(self.text(shared_term(key)) for key in keys))
        self._labels, self._record_labels = labels, record_labels
        self._verb = "like" if anonymous else "listen to"

    def text(self, value: IRI | str) -> str:
        return self._labels[value] if isinstance(value, IRI) else value

    def shared(self, reason: Reason) -> list[IRI | str]:
        """In the order of their labels, since the graph keeps no other, and each label once."""
        by_text = {
            self.text(each): each for each in sorted(map(shared_term, reason.shared), reverse=True)
        }
        return [by_text[text] for text in sorted(by_text)]

    def phrase(self, reason: Reason, subject: str | None = None) -> str:
        phrases = _PHRASES[reason.kind]
        phrase = (reason.contribution < 0 and phrases.negative) or phrases.positive
        return phrase.format(subject or self._labels[reason.evidence], play=self._verb)

    def details(self, reason: Reason) -> str:
        """What the evidence shares with the item, and the attributes through which it counts."""
        details = []
        values = self.shared(reason)
        if signed := [self.text(value) for value in values if value in self._record_labels]:
            details.append(f"both on {listed(signed)}")
        if reason.kind is ReasonKind.PLAYED_ARTIST:
            # Between artists, an artist as a shared description is an associated act.
            acts = [each for each in values if each == reason.evidence or each in self._items]
            details += ["associated acts"] * bool(acts)
            values = [each for each in values if each not in acts]
        others = (self.text(value) for value in values if value not in self._record_labels)
        if shared := list(dict.fromkeys(others)):
            details.append(f"{_PHRASES[reason.kind].link}: {', '.join(shared)}")
        if reason.through.keys() - {"descriptions"}:
            parts = sorted(reason.through.items(), key=lambda part: (-abs(part[1]), part[0]))
            least = abs(parts[0][1]) / 20
            named = [f"{name} {part:+.3f}" for name, part in parts if abs(part) >= least]
            details.append(f"through {', '.join(named)}")
        return "; ".join(details)

    def reason(self, reason: Reason) -> str:
        details = self.details(reason)
        return f"{self.phrase(reason)} ({details})" if details else self.phrase(reason)

    def sentence(self, scored: Scored) -> str:
        """The strongest case for an item, in one sentence."""
        backing = [reason for reason in scored.reasons if reason.contribution > 0]
        if not backing:
            return "Nothing that is known speaks for it."
        alike = [reason for reason in backing if reason.kind is backing[0].kind]
        alike = [each for each in alike[:3] if each.contribution > alike[0].contribution / 3]
        alike = alike[:1] if alike[0].kind is ReasonKind.FRIEND else alike
        subject = listed([self._labels[reason.evidence] for reason in alike])
        shared = dict.fromkeys(text for reason in alike for text in self._texts(reason.shared))
        context = f" ({', '.join(list(shared)[:3])})" if shared else ""
        return f"Because {self.phrase(alike[0], subject)}{context}."
