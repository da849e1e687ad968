import pytest

from gibbsvec.runtime.progress import show_progress, track


@pytest.mark.parametrize("terminal", [False, True])
def test_progress_goes_to_standard_error_with_bars_only_in_a_terminal(
    terminal, capsys, monkeypatch
):
    monkeypatch.setenv("TTY_COMPATIBLE", str(int(terminal)))
    monkeypatch.setenv("TERM", "xterm")
    with show_progress():
        assert list(track(iter("abc"), "Reading [red]")) == ["a", "b", "c"]
    out, err = capsys.readouterr()
    assert out == ""
    assert "Reading [red]" in err
    assert ("\x1b" in err) == terminal


def test_the_library_is_silent_by_default(capsys):
    list(track("abc", "Reading"))
    assert capsys.readouterr() == ("", "")
