import multiprocessing
import pickle
import shutil

from bidaf_keras import Reader
from tests.helpers import CONTEXT, QUESTION, ROOT


def test_a_reader_works_in_another_process(reader):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.starmap(reader.answer, [(QUESTION, CONTEXT)]) == [reader.answer(QUESTION, CONTEXT)]


def test_a_pickled_reader_finds_its_own_model_from_another_folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "tests/formats/2/model", tmp_path / "model")
    monkeypatch.chdir(tmp_path)
    reader = Reader.load("model")
    pickled = pickle.dumps(reader)
    monkeypatch.chdir(ROOT)
    assert pickle.loads(pickled).answer(QUESTION, CONTEXT) == reader.answer(QUESTION, CONTEXT)
