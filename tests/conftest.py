from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session")
def shared():
    """A folder beside the checkout that holds copies of the UCI and OpenML files."""
    folder = ROOT.parent / "shared"
    if not (folder / "datasets").is_dir():
        pytest.skip("needs copies of the UCI and OpenML files in ../shared/datasets")
    return folder
