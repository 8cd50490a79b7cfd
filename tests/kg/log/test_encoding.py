from collections import Counter
from datetime import UTC, datetime
from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st

from kg.formats.records import Album, Listen, Rating, Ref, Statement, Track
from kg.log.encoding import decode, encode
from kg.log.entry import Part
from kg.log.remarks import Dismissal, Named
from kg.sources.sample import sample_records


def test_the_samples_records_come_back_as_they_went():
    records = list(sample_records(20))
    (part,) = decode(encode([Part(records)]))
    assert Counter(map(repr, part.records)) == Counter(map(repr, records))


@given(st.text(), st.datetimes(timezones=st.just(UTC)), st.decimals(allow_nan=False))
def test_any_text_time_and_number_comes_back(text, time, number):
    ref, time = Ref(text), time.replace(fold=0)
    track = Track(ref, (ref, Ref("tuple")), Album(ref), (text, "datetime"), milliseconds=0.5)
    records = [
        Listen(ref, track, time, "s", 0),
        Rating(ref, track, {text: number}, (Decimal(0), number), datetime.now(UTC)),
        Statement(text, text, text),
        Dismissal(ref, Named(text, text, text, (Named("a", "b", "c"),)), True),
    ]
    parts = [Part(records, ref, (text,)), Part([])]
    assert repr(decode(encode(parts))) == repr(parts)
