import pytest

from benchmarks.study_crowd import study_file
from topline.errors import InputError
from topline.study.design import parse_design
from topline.study.examples import EXAMPLES, example
from topline.study.file import MAX_FILE_BYTES, decode_file
from topline.study.report.tool import wording_of

TURING = example("turing")


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_reads_the_same_when_saved_on_windows(name):
    saved = example(name).replace("\n", "\r\n").encode("utf-8-sig")
    assert parse_design(decode_file(saved)) == parse_design(example(name))


@pytest.mark.parametrize(
    ("old", "clean", "typed"),
    [
        ("\n", "\n", "\r"),
        ('"pop909-structure"', '"caf\u00e9"', '"cafe\u0301"'),
        ('"turing"', '"turing"', '"\uff34uring."'),
        ("human = true", 'human = true\nsplits = ["test"]', 'human = true\nsplits = "Test"'),
        ('recruiter = "link"', 'codes.completed = "1234"', "codes.completed = 1234"),
        ('corpus = "pop909-structure"', 'folder = "a/b"', r"folder = 'a\b'"),
    ],
)
def test_what_can_mean_only_one_thing_is_understood(old, clean, typed):
    first, second = (decode_file(TURING.replace(old, new).encode()) for new in (clean, typed))
    assert parse_design(first) == parse_design(second)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('title = "Person or machine?"', "title = “Person”", "line 4.*straight quotes"),
        ('title = "Person or machine?"', "title = Person", "line 4.*in quotes"),
        ("trials = 12", "trials =\u00a012", "line 7.*no-break spaces"),
        ("human = true", "human = True", "true or false"),
        ("# Can listeners", "```toml\n#", "code fence"),
        ('model = "topline"', r'folder = "C:\Users\me"', "with / in place"),
        ('model = "topline"', r'folder = "songs\theirs"', "systems.1.folder.*with / in place"),
        ('model = "topline"', 'model = "topline"\nsplits = ["test"]', "only a corpus"),
        ("human = true", "human = true\ntemperature = 0.5", "only a model"),
        ("trials = 12", "trails = 12", "trails: there is no such option"),
        ("participants = 1000", "participants = 1,000", "line 6.*number plainly"),
        ("participants = 1000", "participants = 0", "participants"),
        ("human = true", "", "systems.0: say who wrote"),
        ("human = true", "human = false", "exactly one with human"),
        ('model = "topline"', 'model = "topline"\nfolder = "x"', "exactly one of"),
        ('name = "word-lstm"', 'name = "topline"', "two are named"),
        ("songs = 100", "songs = 14", "clips.songs.*need 15"),
        ('recruiter = "link"', 'recruiter = "Prolific"', "completion code"),
        ('recruiter = "link"', 'recruiter = "other"', "or a redirect"),
        ('recruiter = "link"', 'redirect = "javascript:alert(1)"', "recruiting.redirect"),
        ('recruiter = "link"', "signed_links = true", "need recruiter"),
        ("margin = 0.10", "margin = 10", "analysis.margin"),
        ("seconds = 20", 'backing = "polka"', "clips.backing.*not a style"),
        ("seconds = 20", 'backing = "Learned"', "clips.backing.*another style"),
        ('design = "turing"', 'design = "tool"', "tool: this table is missing"),
    ],
)
def test_a_mistake_is_named(old, new, message):
    assert old in TURING
    with pytest.raises(InputError, match=message):
        parse_design(TURING.replace(old, new))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TURING.encode("utf-16"), "UTF-8"),
        ("# café".encode("cp1252").decode(errors="replace").encode(), "UTF-8"),
        (b"#" * (MAX_FILE_BYTES + 1), "limit"),
    ],
    ids=["utf-16", "garbled by a browser", "huge"],
)
def test_an_unreadable_file_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        decode_file(content)


def test_every_two_systems_meet_in_a_paired_comparison():
    design = parse_design(study_file("paired", 3, "participants = 9"))
    assert design.conditions == [(0, 1), (0, 2), (1, 2)]


def test_the_published_wording_is_believed_only_once_ours_is_gone():
    tool = parse_design(example("tool")).tool
    pasted = {factor: (f"{factor} 1", f"{factor} 2") for factor in tool.statements}
    partly = pasted | {"results": tool.statements["results"]}
    wordings = [
        wording_of(tool.model_copy(update={"statements": statements, "published_wording": claimed}))
        for statements, claimed in (
            (tool.statements, True),
            (partly, True),
            (pasted, False),
            (pasted, True),
        )
    ]
    assert wordings == ["own", "custom", "custom", "published"]
