import pytest

from gibbsvec.corpus.settings import TextSettings
from gibbsvec.corpus.tokenizer import tokenize
from gibbsvec.runtime.errors import InputError

PLAIN = TextSettings()
SCOTLAND = "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("café cafe\u0301 CAFÉ", "café café café"),
        ("don't don’t 'quoted'", "don't don't quoted"),
        ("我爱北京。ひらがな", " ".join("我爱北京ひらがな")),
        ("한국어 문장", "한국어 문장"),
        ("ﬁne ｗｉｄｅ co\u00adoperate", "fine wide cooperate"),
        ("Maße Masse ılık ilik İz", "maße masse ılık ilik iz"),
        ("ΟΔΟΣ οδος", "οδος οδος"),
        ("a\ud800b", "a b"),
        ("COVID-19, IL-6 and same\u2011sex что-то", "covid-19 il-6 and same-sex что-то"),
        ("C++, C#, C/C++ (CD4+) a+b AT&T", "c++ c# c c++ cd4+ a b at&t"),
        ("3.5, 1,000,000.50 or 3,5 at 10:30 on 9/11.", "3.5 1,000,000.50 or 3,5 at 10:30 on 9/11"),
        ("rows 1,2,3 cost $5 or 5%", "rows 1 2 3 cost 5 or 5"),
        ("The U.S., e.g. a Ph.D. in node.js.", "the u.s. e.g. a ph.d. in node.js"),
        ("U.S.-led А.С.Пушкин ended.Then", "u.s. led а.с. пушкин ended then"),
        ("#MeToo @Some_One #1 page#top &#x27;", "#metoo @some_one 1 page top x27"),
        ("hi😀😀 👍🏽🇩🇪🇫🇷 ❤\ufe0f Java™ ©", "hi 😀 😀 👍🏽 🇩🇪 🇫🇷 ❤ java"),
        (f"👩\u200d👩\u200d👧{SCOTLAND}1\ufe0f\u20e3", f"👩\u200d👩\u200d👧 {SCOTLAND} 1\u20e3"),
        ("see https://t.co/Ab1?x=2, now", "see https://t.co/ab1?x=2 now"),
        ("wow.http://a.org (www.b.org) bit.ly/c.", "wow http://a.org www.b.org bit.ly/c"),
        ("看http://a.org/x吧", "看 http://a.org/x 吧"),
        ("<John.Doe+tag@Mail.example.org>.", "john.doe+tag@mail.example.org"),
        ("[a](http://w.org/A_(b)), c", "a http://w.org/a_(b) c"),
        ("## Title\n- **bold** _slanted_ `new_york`\n---", "title bold slanted new_york"),
        ("x=np.sum(a[i]-1);y->z", "x np.sum a i 1 y z"),
        ("so--and—then 1990–95 - pre- -post", "so and then 1990 95 pre post"),
    ],
)
def test_examples(text, words):
    assert tokenize([text], PLAIN) == [words.split(" ")]


@pytest.mark.parametrize(
    ("options", "text", "words"),
    [
        ({"keep_case": True}, "The U.S.", "The U.S."),
        ({"pretokenized": True}, "The U.S. , c++", "the u.s. , c++"),
        ({"split_compounds": True}, "U.S. same-sex 3.5 😀 _a_", "u s same sex 3 5 _a_"),
        ({"unwrap": True}, "exam-\r\nple Anglo-\nSaxon IL-\n 6", "example anglo-saxon il-6"),
        ({"unwrap": False}, "exam-\nple", "exam ple"),
        ({"stop_words": ["The", "e.g."]}, "The cat, e.g. the tom", "cat tom"),
    ],
)
def test_options(options, text, words):
    assert tokenize([text], TextSettings(**options)) == [words.split(" ")]


@pytest.mark.parametrize("options", [{"pretokenized": True}, {"given_tokens": True}])
def test_known_words_stand_in_for_someone_elses_tokenizer(options):
    known = {"c++", "u.s.", "北京", "我", "cat", ","}
    assert tokenize(["C++, (U.S.) 我爱北京 cats."], TextSettings(**options), known) == [
        ["c++", ",", "u.s.", "我", "爱", "北京", "cats"]
    ]


@pytest.mark.parametrize(("texts", "message"), [("one", "in a list"), ([3], "not int")])
def test_wrong_types(texts, message):
    with pytest.raises(InputError, match=message):
        tokenize(texts, PLAIN)
