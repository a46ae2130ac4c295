import pytest

from crawler import SitemillError
from crawler.core.profiles.profile import load_profile

OWN = '# Für Mühlen\nextends = "text"\nadd = ["sentences"]\n\n[content]\nlean = "recall"\n'


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "own.toml").write_bytes(text.encode(encoding))
        return load_profile(tmp_path / "own.toml")

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text", [OWN, OWN.replace("\n", " \r\n"), OWN.replace('"text"', '" Text"').replace("recall", "RECALL")]
)
def test_a_profile_as_people_save_it(load, text, encoding):
    profile = load(text, encoding)
    assert [entry.name for entry in profile.entries] == ["template", "content", "sentences", "export"]
    assert profile.stages[1].step.lean == "recall"


def test_a_site_has_options_of_its_own_on_top_of_the_others(load):
    stage = load(OWN + '[sites."https://www.Example.org/".content]\ndrop = ".ad"').stages[1]
    theirs, others = stage.step_for("http://blog.example.org/"), stage.step_for("http://notexample.org/")
    assert (theirs.lean, theirs.drop, others.drop) == ("recall", (".ad",), ())


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('extend = "text"', "unknown key 'extend'; did you mean 'extends'"),
        ("", "neither pipelines nor extends"),
        ('add = ["sentences"]', "neither pipelines nor extends"),
        ('drop = ["spans"]', "neither pipelines nor extends"),
        ('[content]\nlean = "recall"', "neither pipelines nor extends"),
        ('extends = ["text"]', "extends must be the name of one profile"),
        ('extends = "text"\nadd = [1]', "add must be a string or a list of strings"),
        ('extends = "text"\n[sites.content]\nlean = "recall"', "one table for each site and step"),
        ('extends = "own.toml"', "own.toml extends itself"),
        ('extends = "text"\nadd = ["sentence"]', "did you mean 'sentences'"),
        ('extends = "text"\ndrop = ["spans"]', "unknown step to drop 'spans'"),
        ('extends = "text"\nadd = ["no.Such"]', "cannot load no.Such"),
        ('extends = "text"\n[content]\nleen = "recall"', "did you mean 'lean'"),
        ('extends = "text"\n[content]\nlean = "left"', "content.lean must be one of"),
        ('extends = "text"\n[content]\ndrop = ["p["]', r"p\["),
        ('extends = "text"\n[template]\nthreshold = 90', "at most 1"),
        ('pipelines = ["sentences", "content"]', "sentences needs content, which must come before it"),
        ('pipelines = ["content", "export", "spans"]', "spans comes after export"),
        ('extends = "text"\n[content', "not valid TOML.*line 2|not valid TOML.*end of document"),
    ],
)
def test_a_fault_is_named_in_one_line(load, text, cause):
    with pytest.raises(SitemillError, match=cause) as error:
        load(text)
    assert "\n" not in str(error.value)
