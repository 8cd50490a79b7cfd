"""Small data sets for the artist engines."""

import numpy as np
from scipy.sparse import csr_array

from recommender.arrays import Vocabulary
from recommender.datasets import Listening, Profiles


def keys(prefix, count):
    return Vocabulary(f"{prefix}{number:05}" for number in range(count))


def listening(plays, listener_tags=None, artist_tags=None, dismissed=None):
    plays = np.array(plays, dtype=float)
    listeners, artists = plays.shape
    listener_tags = np.zeros((listeners, 0)) if listener_tags is None else listener_tags
    tags = listener_tags.shape[1]
    artist_tags = np.zeros((artists, tags)) if artist_tags is None else artist_tags
    dismissed = np.zeros_like(plays) if dismissed is None else dismissed
    profiles = Profiles(
        keys("listener", listeners),
        *map(
            csr_array,
            (plays, 1.0 * listener_tags, 1.0 * dismissed, np.zeros((listeners, listeners))),
        ),
    )
    return Listening(
        keys("artist", artists),
        keys("tag", tags),
        csr_array(1.0 * artist_tags),
        profiles,
        np.zeros((0, 3), int),
        keys("description", 0),
        csr_array((artists, 0)),
    )


def random_listening(seed, listeners=14, artists=19, tags=6):
    chance = np.random.default_rng(seed)

    def counts(shape, density, most):
        return chance.integers(1, most, shape) * (chance.random(shape) < density)

    return listening(
        counts((listeners, artists), 0.3, 500),
        counts((listeners, tags), 0.3, 6),
        counts((artists, tags), 0.3, 9),
    )


def two_scenes():
    """Each listener plays all but two of their own scene's eight artists."""
    plays = np.zeros((32, 16))
    for listener in range(32):
        plays[listener, 8 * (listener // 16) + (listener + np.arange(6)) % 8] = 50
    return listening(plays, np.eye(2)[np.arange(32) // 16], 3 * np.eye(2)[np.arange(16) // 8])
