"""Files, folders and modules."""

import pytest

import abduce


def write(folder, **files):
    for name, text in files.items():
        (folder / f"{name}.tac").write_text(text, encoding="utf-8")
    return folder


def test_a_file_that_two_others_use_is_loaded_once(tmp_path):
    write(
        tmp_path,
        base="0.2::a.",
        left='use "base.tac". b :- a.',
        top='use "left.tac". use "base.tac".',
    )
    for target in (tmp_path / "top.tac", tmp_path, str(tmp_path)):
        assert [e.assumptions for e in abduce.load(target).explain("b")] == [("a",)]


def test_a_cycle_of_uses_is_named(tmp_path):
    write(tmp_path, one='use "two.tac".', two='a.\nuse "one.tac".')
    with pytest.raises(abduce.Error, match=r"one\.tac uses two\.tac uses one\.tac") as caught:
        abduce.load(tmp_path / "one.tac")
    assert (caught.value.file, caught.value.line) == (str(tmp_path / "two.tac"), 2)


def test_only_the_modules_asked_for_are_loaded():
    wings = abduce.load("soccer.wings").tactics
    assert ("overlap" in wings, "one_two" in wings) == (True, False)
    combinations = abduce.loads("use soccer.combinations.").tactics
    assert ("overlap" in combinations, "one_two" in combinations) == (False, True)
    both = abduce.loads("use soccer.wings. use soccer.")
    assert both.tactics == abduce.load("soccer").tactics


def test_a_folder_of_other_files_does_not_hide_a_bundled_library(tmp_path, monkeypatch):
    (tmp_path / "soccer").mkdir()
    monkeypatch.chdir(tmp_path)
    assert "one_two" in abduce.load("soccer").tactics


def test_a_byte_order_mark_and_windows_line_ends_change_nothing(tmp_path):
    path = tmp_path / "saved.tac"
    path.write_bytes("\ufeff0.2::'Müller'.\r\n% why\r\ngoal :- 'Müller'.\r\n".encode())
    (explanation,) = abduce.load(path).explain("goal")
    assert (explanation.assumptions, explanation.proof[0].line) == (("'Müller'",), 3)


def test_another_encoding_is_named_as_the_cause(tmp_path):
    path = tmp_path / "saved.tac"
    path.write_bytes("'Müller'.".encode("cp1252"))
    with pytest.raises(abduce.Error, match="not UTF-8"):
        abduce.load(path)
