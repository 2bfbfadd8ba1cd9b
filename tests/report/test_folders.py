import pytest

from occamlab.report.folders import replacing, withdraw


def write(folder, **files):
    with replacing(folder) as scratch:
        (scratch / "inner").mkdir()
        for name, text in files.items():
            (scratch / "inner" / f"{name}.txt").write_text(text)


def contents(folder):
    return {path.name: path.read_text() for path in folder.rglob("*.txt")}


def test_what_was_written_is_replaced_and_a_users_files_stay(tmp_path):
    write(tmp_path, stale="1", edited="1", again="1", retouched="1")
    for name in ("mine", "edited", "retouched", "taken"):
        (tmp_path / f"inner/{name}.txt").write_text("user")
    write(tmp_path, again="2", retouched="2", taken="2")
    users = dict.fromkeys(
        ["mine.txt", "edited.txt", "retouched.kept-1.txt", "taken.kept-1.txt"], "user"
    )
    assert contents(tmp_path) == users | dict.fromkeys(
        ["again.txt", "retouched.txt", "taken.txt"], "2"
    )
    withdraw(tmp_path)
    assert contents(tmp_path) == users


def test_a_failure_leaves_the_earlier_files(tmp_path):
    write(tmp_path, old="1")
    with pytest.raises(ZeroDivisionError), replacing(tmp_path) as scratch:
        (scratch / "new.txt").write_text(str(1 / 0))
    assert contents(tmp_path) == {"old.txt": "1"}


def test_withdrawing_leaves_no_empty_folders(tmp_path):
    write(tmp_path / "figures", only="1")
    withdraw(tmp_path / "figures")
    assert list(tmp_path.iterdir()) == []
