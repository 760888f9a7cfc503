import pytest

from loopwarden.settings import SettingsError, load_settings


@pytest.fixture
def load(tmp_path):
    (tmp_path / ".git").mkdir()
    (tmp_path / "src").mkdir()

    def load(user="", project="", environment=None, encoding="utf-8", **flags):
        (tmp_path / "config.toml").write_text(user)
        (tmp_path / ".loopwarden.toml").write_text(project, encoding=encoding)
        return load_settings(tmp_path / "src", {"LOOPWARDEN_HOME": str(tmp_path)} | (environment or {}), **flags)

    return load


def test_precedence(load):
    layers = ["threshold = 4", "threshold = 5", {"LOOPWARDEN_THRESHOLD": "6"}]
    assert [load(*layers[:depth]).threshold for depth in range(4)] == [3, 4, 5, 6]
    assert load(*layers, threshold=7).threshold == 7


def test_tables_merge_by_key(load):
    assert load("[detectors]\nrepeat = false", "[detectors]\ncycle = 5").detectors == {"repeat": False, "cycle": 5}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_windows_encodings(load, encoding):
    assert load(project="threshold = 5\r\n", encoding=encoding).threshold == 5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("threshold = 2", "threshold must be a whole number from 3 to 10, not 2"),
        ("treshold = 4", "did you mean 'threshold'"),
        ("hints = 'no'", "hints must be true or false"),
        ("allow = 'x'", "allow must be a list"),
        ("[detectors]\nrepeats = false", "retry, edit-retry"),
        ("storage = 'disk'", "only in your own config.toml"),
        ("mode = ", "not valid TOML"),
    ],
)
def test_a_mistake_names_the_file_and_the_fix(load, text, message):
    with pytest.raises(SettingsError, match=rf"\.loopwarden\.toml: .*{message}"):
        load(project=text)
