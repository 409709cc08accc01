"""The list of claims is kept on disk, and only for the very source that made it."""

import pytest

from bounds.api.shared import contents as module
from bounds.api.shared.contents import contents
from bounds.engine.parallel import versions


@pytest.fixture
def cache(tmp_path, monkeypatch):
    module._rows(())  # The loops choose their cache folder on import, and must not choose this one.
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    return tmp_path / "cmdp-bounds"


def test_it_is_made_again_only_when_the_source_changes(cache, monkeypatch):
    rows = contents()
    assert ["hallak.corollary1.printed", "refuted"] in [row[:2] for row in rows]
    monkeypatch.setattr(module, "_rows", lambda _: [["made", "again", ""]])
    assert contents() == rows
    monkeypatch.setattr(versions, "_OUR_SOURCE", "edited")
    assert contents() == [["made", "again", ""]]


def test_a_damaged_file_is_replaced(cache):
    rows = contents()
    (file,) = cache.iterdir()
    whole = file.read_bytes()
    file.write_bytes(whole.replace(b"refuted", b"holds"))
    assert contents() == rows
    assert file.read_bytes() == whole


def test_a_folder_that_cannot_be_written_does_no_harm(cache):
    cache.write_text("in the way")
    assert contents() == module._rows(())


def test_a_users_claims_are_never_kept(cache, tmp_path):
    mine = tmp_path / "mine.py"
    mine.write_text("import bounds\nmine = bounds.claim('my.bound', at_most=1, title='Mine')(lambda _: 0)\n")
    ours = contents()
    assert [row for row in contents([mine]) if row not in ours] == [["my.bound", "holds", "Mine"]]
    assert contents() == ours
