import pytest

from bidaf_keras import BiDAFError
from tests.documents.helpers import saved
from tests.loaders.makers import epub, read

LONG_NOTE = "The harbour master may waive it in a storm, or when the owner of the boat has been taken ill."


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("It is 10<sup>6</sup> or 10<sup>-3</sup> of CO<sub>2</sub>.", ["It is 10⁶ or 10⁻³ of CO₂."]),
        ("On the 1<sup>st</sup>, 2<sup>n+1</sup> cost €5<sup>a</sup>.", ["On the 1st, 2^(n+1) cost €5^a."]),
        ("<style>.up{vertical-align:super}</style>It is 10<span class=up>6</span>.", ["It is 10⁶."]),
        (
            "It is <math><mn>1</mn><mfrac><mn>1</mn><mn>2</mn></mfrac><msup><mi>x</mi><mn>2</mn></msup></math>.",
            ["It is 1 1/2 x²."],
        ),
        ("It is <s>3</s><del>4</del><strike>6</strike> 5.", ["It is 5."]),
        ("<style>.was { text-decoration: line-through }</style>It is <b class=was>3</b> 5.", ["It is 5."]),
        ("<style>.no{display:none}</style><p class=no>Gone.<p style='VISIBILITY: hidden'>Gone.<p>Kept.", ["Kept."]),
        ("<style>@media print{.a{display:none}}</style><p class=a>Kept.", ["Kept."]),
        ("<style>.a{display:none}.a.open{display:block}</style><p class=a>Kept.", ["Kept."]),
        ("<span aria-hidden=true>It costs 5.</span>", ["It costs 5."]),
        ("<div role=tabpanel hidden>Kept.</div>", ["Kept."]),
        ("<button>Is it safe?</button><div style='display:none'>It is.</div>", ["HEADING Is it safe?", "It is."]),
        ("<p>Press it.<button>Copy</button>", ["Press it."]),
        ("<p>Crop: <input value=beans><input type=hidden value=7><input type=password value=x>", ["Crop: beans"]),
        ("<p>Size: <select><option>small<option selected>large</select>", ["Size: large"]),
        ("<input type=radio>Post<input type=radio checked>Van", ["Van (ticked). Not ticked: Post"]),
        ("<dl><dt>Height<dd><dt>Width<dd>4 cm<dt>Depth</dl>It is red.", ["LABEL Height", "TERM Width: 4 cm"]),
        (
            "<p>It is 5<a href=#fn1><sup>1</sup></a> a day.<h2>Other</h2>Far.<ol><li id=fn1>Or 9. <a href=#r>↩</a>",
            ["It is 5 (Or 9.) a day.", "HEADING Other", "Far."],
        ),
        (
            f"<p>Pay with<sup><a href=#fn1>1</a></sup>:<pre>pay -a</pre><h2>Other</h2>Far.<p id=fn1>{LONG_NOTE}",
            ["Pay with: pay -a", LONG_NOTE, "HEADING Other", "Far."],
        ),
        ("<p id=fn1>One <a href=#fn2>2</a>.<p id=fn2>Two <a href=#fn1>1</a>.", ["One (Two 1.)."]),
        ("<p>It is 5<span style='position:absolute; left:-9999px'>00</span>.", ["It is 5."]),
        ("<p>It is 5<span style='display:block'>10</span>7<img src=a.png>8 (<img src=a.png>).", ["It is 5 10 7 8 ()."]),
        (
            "<header>Home.</header><article><header>By Ann.</header>It is 5.<footer>Tax is extra.</footer></article>",
            ["By Ann.", "It is 5.", "Tax is extra."],
        ),
        (
            "<table><tr><th>Pump<th>Price<th>Weight<tr><td>Heron<td style='visibility:hidden'>9<td>6 kg</table>",
            ["ROW Pump: Price, Weight.", "ROW Heron: Weight is 6 kg."],
        ),
        (
            "<section><header>Open at 9.</header>It is 5.<footer>Tax is extra.</footer></section><footer>Acme.",
            ["Open at 9.", "It is 5.", "Tax is extra."],
        ),
        (
            "<svg><title>Icon</title><defs><text>No</text></defs><text>Load</text><text><tspan>4</tspan><tspan>5 kg",
            ["Load 4 5 kg"],
        ),
        ("<main><div><header>Open at 9.</header></div></main>", ["Open at 9."]),
        ("<header><h4>Gold</h4>It is 5.</header>", ["HEADING Gold", "It is 5."]),
        ("<dialog>Cookies.</dialog>It is 5.<dialog open>Shut.</dialog>", ["It is 5.", "Shut."]),
        ("It is 10<span style='position:relative; top:-.3em; vertical-align:baseline'>6</span>.", ["It is 10⁶."]),
        (
            "<p>It is 5<a name=up href=#fn1><sup>1</sup></a>.<p><a name=fn1 href=#up>1</a>20 in May.",
            ["It is 5 (20 in May.)."],
        ),
        ("<font>" * 300 + "Deep.", ["Deep."]),
    ],
    ids=lambda value: value[:40] if isinstance(value, str) else "",
)
def test_a_page_says_what_it_shows(tmp_path, html, expected):
    assert read(tmp_path, "a.html", html)[: len(expected)] == expected


def test_a_numbered_list_shows_its_numbers(tmp_path):
    html = "<ol start=3><li>Pay.<ol type=a><li><p>Cash.<li>Card.</ol><li>Go.<li value=9>Stop.</ol>"
    assert saved(tmp_path / "a.html", html).text.split("\n\n")[:-1] == [
        "3. Pay.",
        "a. Cash.",
        "b. Card.",
        "4. Go.",
        "9. Stop.",
    ]


@pytest.mark.parametrize(
    ("declaration", "words", "encoding"),
    [
        ('<meta charset="iso-8859-7">', "Αθήνα", "iso8859-7"),
        ('<meta http-equiv="Content-Type" content="text/html; charset=ISO-8859-15">', "5 €", "iso8859-15"),
        ('<meta charset="iso-8859-1">', "“5 €”", "cp1252"),
        ('<?xml version="1.0" encoding="IBM866"?>', "Казань", "cp866"),
    ],
)
def test_a_declared_charset_is_honoured(tmp_path, declaration, words, encoding, caplog):
    assert saved(tmp_path / "a.html", f"{declaration}<p>{words}".encode(encoding)).text.strip() == words
    assert not caplog.text


def test_a_book_is_read_in_its_own_order(tmp_path):
    book = epub("<h1>One</h1><p>It rose.</p>", "<h1>Two</h1><p>It fell.</p>")
    assert read(tmp_path, "a.epub", book) == ["HEADING One", "It rose.", "HEADING Two", "It fell."]


def test_a_book_is_read_with_its_style_sheets(tmp_path):
    css = ".was { text-decoration: line-through } .up { vertical-align: super }"
    links = '<link rel="stylesheet" href="../all.css"/><link rel="stylesheet" href="missing.css"/>'
    page = f'{links}<p>It is <span class="was">9</span> 10<span class="up">6</span>.</p>'
    assert read(tmp_path, "a.epub", epub(page, **{"all.css": css})) == ["It is 10⁶."]


def test_a_locked_book_is_refused(tmp_path):
    lock = {"META-INF/encryption.xml": '<encryption><CipherReference URI="b/page%200.xhtml"/></encryption>'}
    with pytest.raises(BiDAFError, match=r"a\.epub is locked with DRM"):
        saved(tmp_path / "a.epub", epub("<p>x</p>", **lock))
