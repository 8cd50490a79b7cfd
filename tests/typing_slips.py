"""Real names, and the slips that people make in typing them."""

import string


def everynoise_names(folder):
    lines = (folder / "genre_artists.tsv").read_text("utf-8").splitlines()[1:]
    return sorted({line.split("\t")[2] for line in lines})


def slip(name, chance):
    """With one letter dropped, doubled or changed, or swapped with the next."""
    places = [place for place, letter in enumerate(name[:-1]) if letter.isalpha()] or [0]
    place = chance.choice(places)
    start, letter, rest = name[:place], name[place], name[place + 1 :]
    return start + chance.choice(
        [
            rest,
            2 * letter + rest,
            chance.choice(string.ascii_lowercase) + rest,
            rest[:1] + letter + rest[1:],
        ]
    )
