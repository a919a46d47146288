import pytest


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    folder = tmp_path / "muir é"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder
