from argparse import Namespace

import pytest

from batchscraper.cli.flags import options_given
from batchscraper.cli.main import main
from batchscraper.model.errors import InputError


def test_a_list_file_beside_a_url_is_not_taken_for_one(tmp_path):
    (path := tmp_path / "list.txt").write_text("https://shop.example/a")
    with pytest.raises(InputError, match="takes one list"):
        options_given(Namespace(list=[str(path), "https://shop.example/b"]))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run list.txt --per-hots=3", "Unknown flag --per-hots; did you mean --per-host?"),
        ("retry out --header Authorization: Bearer s3cret", "There are too many arguments;"),
        ("contract save out", "The following arguments are required: --line."),
    ],
)
def test_a_bad_command_line_gets_one_line(arguments, message, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["batchscraper", *arguments.split()])
    with pytest.raises(SystemExit, match="2"):
        main()
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith(f"Error: {message}")
    assert "s3cret" not in line
