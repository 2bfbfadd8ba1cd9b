import pytest

from occamlab.catalog.entries import SourceSettings
from occamlab.table import DataError
from occamlab.workflow.fetching import OwnEntry, load_own


@pytest.fixture
def load(tmp_path):
    """Loads a user's file with this content, or the one that is there."""
    offline = SourceSettings((), None, tmp_path, tmp_path, "", "", 0)

    def load_file(content=None, name="table.csv", **entry):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        own = OwnEntry.of({"path": str(path), "label": "kind", **entry})
        return load_own("mine", own, offline)

    return load_file


@pytest.fixture
def refusal(load):
    """The message with which such a file is refused."""

    def message(*args, **entry):
        with pytest.raises(DataError) as caught:
            load(*args, **entry)
        return str(caught.value)

    return message
