import pytest

from occamlab.catalog.fetch import Sources
from occamlab.reading import load_own
from occamlab.table import DataError


@pytest.fixture
def load(tmp_path):
    """Loads a user's file with this content, or the one that is there."""
    offline = Sources((), None, tmp_path, tmp_path, "", "", 0)

    def load_file(content=None, name="table.csv", **entry):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_own("mine", {"path": str(path), "label": "kind", **entry}, offline)

    return load_file


@pytest.fixture
def refusal(load):
    """The message with which such a file is refused."""

    def message(*args, **entry):
        with pytest.raises(DataError) as caught:
            load(*args, **entry)
        return str(caught.value)

    return message
