import pytest

from bidaf_keras import BiDAFConfig, Example, decode_spans
from bidaf_keras.documents.literals import with_whole_numbers


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("Keep it at -[18 °C].", "-18 °C"),
        ("Keep it at −[18] °C.", "−18"),
        ("(±[2 mm])", "±2 mm"),
        ("It costs $[5].", "$5"),
        ("A loss of -€[3 million]", "-€3 million"),
        ("It costs [£]5.", "£5"),
        ("Take 0.[5 mg].", "0.5 mg"),
        ("Take .[5 mg].", ".5 mg"),
        ("It has [1],200.50 parts.", "1,200.50"),
        ("It has [1200].5 parts.", "1200.5"),
        ("Below [1]e-5.", "1e-5"),
        ("It was <[0.5]%.", "<0.5%"),
        ("Take 5-[10 mg].", "5-10 mg"),
        ("Spin at 1500–[2000 rpm].", "1500–2000 rpm"),
        ("It opens [at 10]:30.", "at 10:30"),
        ("It was -[1500].", "-1500"),
        ("She lived 1856–[1943].", "1943"),
        ("She lived [1856]-1943.", "1856"),
        ("COVID-[19]", "19"),
        ("- [18 bolts]", "18 bolts"),
        ("It opened in [1874]. 5 came.", "1874"),
        ("<b>[18]</b>", "18"),
        ("[Ann] 5", "Ann"),
    ],
)
def test_an_answer_never_cuts_a_number(marked, expected):
    text = marked.replace("[", "").replace("]", "")
    start, end = with_whole_numbers(text, marked.index("["), marked.index("]") - 1)
    assert text[start:end] == expected


def test_the_reader_keeps_a_sign(reader):
    text = "The cold room is held at -18 °C. Its lamp lasts 5 years."
    assert reader.answer("What temperature is the cold room held at?", text).answer == "-18 °C"


def test_decoded_logits_keep_a_sign():
    logits = {"start": [[0.0, 0.0, 9.0]], "end": [[0.0, 0.0, 9.0]]}
    assert decode_spans([Example("How cold?", "At -18")], logits, BiDAFConfig())[0][:3] == ("-18", 3, 6)
