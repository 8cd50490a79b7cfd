"""The settings of the engines for artists and for tracks."""

from dataclasses import dataclass, fields
from typing import Any

ENGINES = ("blend", "wtmf", "tmf", "mf", "popularity")


@dataclass(frozen=True)
class ArtistSettings:
    """The symbols are those of Vall et al. 2015."""

    engine: str = "blend"
    factors: int = 128
    """D."""
    iterations: int = 15
    steps: int = 2
    """Steps of conjugate gradient for each row in each iteration."""
    regularisation: float = 240.0
    """λ."""
    regularisation_cap: float = 0.2
    """λ is at most this share of the value that would shrink all factors to zero; 0 for no cap."""
    regularisation_growth: float = 0.4
    """Where histories are long, λ then grows as their usual length to this power."""
    play_confidence: float = 60.0
    """α."""
    relative_plays: bool = True
    """Whether a count is divided by its listener's typical one before α applies."""
    fame_discount: float = 0.42
    """α is divided by the artist's audience, over the usual one, to this power."""
    breadth_discount: float = 0.29
    """The same for the listener's number of artists."""
    common_tag_discount: float = 0.2
    """A tag's target is divided by its number of artists, over the usual one, to this power."""
    listener_tag_confidence: float = 2.0
    """β."""
    artist_tag_confidence: float = 7.5
    """γ."""
    listener_tag_weight: float = 0.05
    """μ₁."""
    artist_tag_weight: float = 3.0
    """μ₂."""
    neighbour_weight: float = 0.3
    """In the blend, where WTMF counts 1: the weight of the item-to-item model."""
    neighbour_regularisation: float = 10.0
    """The item-to-item model's ridge penalty."""
    description_weight: float = 1.2
    """In the blend: the weight of shared tags and descriptions."""
    kinship_weight: float = 0.006
    """In the blend: the weight of what descriptions say where audiences say little."""
    friend_weight: float = 0.2
    """In the blend: the weight of what friends play."""

    def __post_init__(self) -> None:
        if self.engine not in ENGINES:
            raise ValueError(
                f'there is no engine "{self.engine}"; choose from {", ".join(ENGINES)}'
            )
        _check_ranges(self)


@dataclass(frozen=True)
class TrackSettings:
    factors: int = 256
    iterations: int = 8
    regularisation: float = 70.0
    play_confidence: float = 40.0
    maker_confidence: float = 300.0
    """γ, where a song's artists take the place of tags."""
    companion_weight: float = 2.0
    """In the blend, where the factorisation counts 1: the weight of being played together."""
    description_weight: float = 0.35
    """In the blend: the weight of shared descriptions."""
    familiarity_weight: float = 0.2
    """In the blend: the weight of the listener's liking of the song's artist."""
    devotion_weight: float = 1.0
    """In the blend: the weight of that artist's share of the listener's plays."""
    artist_weight: float = 0.3
    """In the blend: the weight of the artist engine's score of the song's artist."""
    per_artist: int = 3
    """The most songs in a list by an artist who has no large share of the listener's."""

    def __post_init__(self) -> None:
        _check_ranges(self)

    @property
    def of_factorisation(self) -> ArtistSettings:
        return ArtistSettings(
            engine="wtmf",
            factors=self.factors,
            iterations=self.iterations,
            regularisation=self.regularisation,
            play_confidence=self.play_confidence,
            **UNDISCOUNTED,
            listener_tag_weight=0.0,
            artist_tag_weight=1.0,
            artist_tag_confidence=self.maker_confidence,
        )


def _check_ranges(settings: ArtistSettings | TrackSettings) -> None:
    for field in fields(settings):
        value = getattr(settings, field.name)
        low, high = _RANGES.get(field.name, (0, 10_000))
        if not isinstance(value, str) and not low <= value <= high:
            raise ValueError(f"{field.name} is {value}, but must be from {low} to {high}")


_RANGES = {
    "factors": (1, 1024),
    "iterations": (1, 1000),
    "steps": (1, 1024),
    "per_artist": (1, 1000),
    "regularisation": (0.001, 1_000_000),
    "regularisation_cap": (0, 1),
    "regularisation_growth": (0, 1),
    "fame_discount": (0, 2),
    "breadth_discount": (0, 2),
    "common_tag_discount": (0, 2),
    "neighbour_regularisation": (0.001, 1_000_000),
}

UNDISCOUNTED: dict[str, Any] = dict.fromkeys(
    ("fame_discount", "breadth_discount", "common_tag_discount", "regularisation_growth"), 0.0
)
"""As in the paper, and in a run that does not name these settings."""

PRESETS = {
    "default": ArtistSettings(),
    "paper": ArtistSettings(
        engine="wtmf",
        factors=10,
        iterations=10,
        steps=10,
        regularisation=3.0,
        regularisation_cap=0.0,
        play_confidence=5.0,
        relative_plays=False,
        **UNDISCOUNTED,
        listener_tag_confidence=30.0,
        artist_tag_confidence=40.0,
        listener_tag_weight=0.02,
        artist_tag_weight=0.3,
    ),
}
