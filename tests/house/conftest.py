import pytest


@pytest.fixture
def make_tree(tmp_path):
    """Writes a made-up repository from a mapping of paths under src/ to their text."""

    def make(files):
        for name, text in files.items():
            path = tmp_path / "src" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return tmp_path

    return make
