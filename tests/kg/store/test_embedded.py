import json
import shutil
import threading

import pytest

from kg.errors import BusyError, UserError
from kg.store import draft as drafts
from kg.store.embedded import EmbeddedStore

COUNT = "SELECT (COUNT(*) AS ?n) WHERE { ?s <urn:p> ?o }"


def lines(first, last, property="urn:p"):
    return [f'<urn:s{number}> <{property}> "{number}" .\n' for number in range(first, last)]


def count(snapshot):
    return next(snapshot.select_all(COUNT))[0]


def add(store, first, last, results=()):
    with store.write("a test") as draft:
        draft.add(lines(first, last))
        draft.publish(results)


@pytest.fixture
def store(tmp_path):
    store = EmbeddedStore(tmp_path / "store")
    add(store, 0, 3)
    return store


@pytest.fixture(params=["in a transaction", "in bulk"])
def either_way(request, monkeypatch):
    if request.param == "in bulk":
        monkeypatch.setattr(drafts, "SMALL", 1)


def folders(store, kind):
    return sorted(path.name for path in (store._folder.root / kind).iterdir())


def test_a_reader_keeps_its_generation_until_it_leaves(store):
    with store.read() as early:
        add(store, 3, 5)
        add(store, 5, 9)
        assert (count(early), folders(store, "generations")) == (3, ["1", "3"])
    add(store, 9, 10)
    with store.read() as late:
        assert (count(late), late.revision) == (10, 4)
    assert folders(store, "generations") == folders(store, "facts") == ["4"]


def test_a_draft_that_fails_leaves_no_trace(store, either_way):
    def broken_results():
        yield from lines(50, 60)
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        add(store, 3, 9, broken_results())
    with store.read() as snapshot:
        assert count(snapshot) == 3
    assert folders(store, "generations") == folders(store, "facts") == ["1"]


def test_results_are_in_the_union_but_never_in_the_facts(store):
    add(store, 3, 4, results=lines(10, 20))
    with store.read() as snapshot:
        assert (count(snapshot), next(snapshot.select(COUNT))[0]) == (14, 4)
    with store.write("a test") as draft:
        assert next(draft.select(COUNT))[0] == 4


def test_amending_changes_the_facts_and_only_the_stale_results(store, either_way):
    tree = ["<urn:a> <urn:p> <urn:a/1> .\n", '<urn:a/1> <urn:p> "x" .\n', '<urn:b> <urn:p> "y" .\n']
    add(store, 3, 4, results=tree)
    with store.write("a test") as draft:
        assert draft.add(lines(2, 6)) == 2
        assert draft.remove(draft.about("urn:s0")) == 1
        draft.amend(["urn:a"], ['<urn:a> <urn:p> "z" .\n'])
    with store.read() as snapshot:
        values = sorted(row[0] for row in snapshot.select_all("SELECT ?o { ?s <urn:p> ?o }"))
    assert values == ["1", "2", "3", "4", "5", "y", "z"]


def test_a_second_writer_says_who_holds_the_store(store):
    held = pytest.raises(BusyError, match=r"a training \(process \d+\)")
    with store.write("a training"), held, store.write("an import", patience=0.05):
        pass


def test_writers_take_turns_and_lose_nothing(store):
    threads = [threading.Thread(target=add, args=(store, n, n + 1)) for n in range(3, 9)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    with store.read() as snapshot:
        assert count(snapshot) == 9


def test_deleted_generations_are_made_again_from_the_facts(store, tmp_path):
    shutil.rmtree(tmp_path / "store" / "generations")
    with EmbeddedStore(tmp_path / "store").read() as snapshot:
        assert count(snapshot) == 3


def test_a_store_of_a_newer_format_is_refused_untouched(store, tmp_path):
    pointer = tmp_path / "store" / "store.json"
    pointer.write_text(json.dumps({"format": 999}))

    def files():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    before = files()
    for opening in store.read(), store.write("a test"):
        with pytest.raises(UserError, match="format 999"), opening:
            pass
    assert files() == before


def test_facts_whose_pointer_is_lost_are_not_swept_away(store, tmp_path):
    (tmp_path / "store" / "store.json").unlink()
    with pytest.raises(UserError, match="missing"):
        add(store, 3, 4)
    assert folders(store, "facts") == ["1"]


def test_a_folder_with_other_files_is_never_made_a_store(tmp_path):
    (tmp_path / "facts" / "mine").mkdir(parents=True)
    with pytest.raises(UserError, match="other files"):
        add(EmbeddedStore(tmp_path), 0, 1)
    assert [path.name for path in tmp_path.rglob("*")] == ["facts", "mine"]


def test_a_store_is_private_to_its_owner(store, tmp_path):
    assert (tmp_path / "store").stat().st_mode & 0o077 == 0
