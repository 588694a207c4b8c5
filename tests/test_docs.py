import dataclasses
import doctest
import re
import shlex
import shutil

import numpy as np
import pytest

from bidaf_keras import BiDAFConfig
from bidaf_keras.training.recipes import Recipe
from scripts import write_api_reference
from tests import forking
from tests.documents.helpers import pdf, printed
from tests.helpers import ROOT, bidaf, python, toy_examples

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES_THAT_LOAD_KERAS = ("README.md", "keras.md", "model.md")


def code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.fixture
def folder(tmp_path):
    """With the files that the docs name."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copy(ROOT / "LICENSE", tmp_path)
    (tmp_path / "manual.pdf").write_bytes(pdf(printed("The warranty lasts two years.")))
    for name, examples in (("train.csv", toy_examples(8)), ("held-out.csv", toy_examples(50, seed=1))):
        rows = [f"{one.question},{one.context},{one.answers[0]}\n" for one in examples]
        (tmp_path / name).write_text("".join(["question,context,answer\n", *rows]))
    return tmp_path


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.name, marks=[pytest.mark.slow] if page.name in PAGES_THAT_LOAD_KERAS else [])
        for page in PAGES
        if code_blocks(page, "python")
    ],
)
def test_the_python_examples_run(page, folder):
    run = forking.python if page.name in ("keras.md", "model.md") else python
    run("-c", "\n".join(code_blocks(page, "python")), cwd=folder)


@pytest.mark.slow
def test_the_readmes_commands_run(folder):
    """All but `serve`, which never ends."""
    lines = "".join(code_blocks(ROOT / "README.md", "sh")).splitlines()
    commands = [shlex.split(line, comments=True)[1:] for line in lines if re.match("bidaf (?!serve)", line)]
    outputs = {command[0]: bidaf(*command, cwd=folder).stdout for command in commands}
    assert outputs.keys() >= {"ask", "train", "export"} and outputs["ask"].startswith("two years")


@pytest.mark.slow
def test_the_api_reference_is_up_to_date_and_its_examples_run():
    text = write_api_reference.reference()
    assert write_api_reference.PAGE.read_text("utf-8") == text, "run python -m scripts.write_api_reference"
    names = {name.removeprefix("layers."): value for name, value in write_api_reference.public_objects().items()}
    examples = "\n".join(code_blocks(write_api_reference.PAGE, "pycon"))
    test = doctest.DocTestParser().get_doctest(examples, names | {"np": np}, "api.md", None, None)
    failed, attempted = doctest.DocTestRunner().run(test)
    assert failed == 0 and attempted > 30


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings]


@pytest.mark.parametrize(("page", "settings"), [("model.md", BiDAFConfig), ("training.md", Recipe)])
def test_every_setting_is_described(page, settings):
    text = (ROOT / "docs" / page).read_text("utf-8")
    assert [field.name for field in dataclasses.fields(settings) if f"`{field.name}`" not in text] == []
