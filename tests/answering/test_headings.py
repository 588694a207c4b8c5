"""With logits that are made up here, so that no model is needed."""

from bidaf_keras import BiDAFConfig, Document, Example, Reader
from bidaf_keras.answering.finder import SpanFinder
from bidaf_keras.answering.prediction import predict
from bidaf_keras.answering.settings import ChoiceSettings, settings_for
from bidaf_keras.documents.quoting import quote_around
from tests.answering.scripted import Scripted

MANUAL = Document("# Kiln\n\nIt is blue.\n\n## cooldown\n\nIt waits until the kiln is cold.\n", source="oven.md")


def finder(by_token, **settings):
    return SpanFinder(Scripted(by_token, headings=True, relevance=True), settings=ChoiceSettings(**settings))


def test_a_heading_may_be_the_answer_but_a_files_name_never():
    logits = {"oven": 20, "cooldown": 9, "cold": 8}
    assert finder(logits).find("What waits?", MANUAL)[0].text == "cooldown"
    assert finder(logits, heading_weight=-4.0).find("What waits?", MANUAL)[0].text == "cold"


def test_a_headings_sentence_runs_into_its_own_section():
    answer = Reader(finder({"cooldown": 9})).answer("What waits?", MANUAL)
    assert (answer.answer, answer.sentence) == ("cooldown", "cooldown\n\nIt waits until the kiln is cold.")
    place = Document("# Kiln\n\n## Use\n\nIt heats.", source="oven.md").places.of(2, 6)
    assert (place.sentence_start, place.sentence_end) == (2, 6)


def test_a_quotation_leaves_out_the_page_and_heading():
    [best] = finder({"cold": 9}).find("Until what does it wait?", MANUAL)
    [block] = quote_around(MANUAL, best.start, best.end)
    assert block.text == ("It waits until the kiln is ", "cold", ".")


def test_only_a_model_with_headings_reads_an_examples_heading():
    examples = [Example("What waits?", "It waits until cold.", heading="oven > cooldown")]
    runtimes = [Scripted({"cooldown": 9, "cold": 8}, headings=headings) for headings in (True, False)]
    assert [predict(Reader(SpanFinder(runtime)), examples) for runtime in runtimes] == [["cooldown"], ["cold"]]


def test_older_models_keep_the_settings_that_their_scores_were_fitted_with():
    older = SpanFinder(Scripted(calibration={"bias": 0.0, "log_share": 1.0}, relevance=True))
    assert older.settings[:6] == (8, 3.3, 1.0, 1.5, 1.0, 3.0)
    assert older.settings != settings_for(BiDAFConfig(relevance=True), {"bias": 0.0, "log_within": 1.0})
    assert settings_for(BiDAFConfig())[:4] == (3, float("inf"), 1.0, 2.0)
