"""Folders that change at random, and all that can be seen of a collection without a model."""

import os
import pickle
import random
import traceback

from bidaf_keras import BiDAFError
from bidaf_keras.text.tokens import Tokenized

WORDS = ["mill", "mills", "kiln", "barge", "tower", "wagon", "bridge", "granite", "harbour", "opened", "opening"]
WORDS += ["1874", "1967", "the", "of", "in", "was", "café", "東京"]
NAMES = ["a.md", "a.html", "mill.txt", "sub/a.md", "sub/kiln.html", "sub/deep/changelog-1.2.md", "z.txt", "logo.png"]
QUESTIONS = ["When was the mill opened?", "granite kiln", "Which version has the harbuor?", "Of the?", "unheard 東"]


def random_text(generator, name):
    def words(most):
        return " ".join(generator.choices([*WORDS, f"rare{generator.randrange(30)}"], k=generator.randint(1, most)))

    form = "<h2>{}</h2><p>{}.</p>" if name.endswith(".html") else "## {}\n\n{}.\n\n"
    return "".join(form.format(words(3), words(90)) for _ in range(generator.randint(1, 4)))


def write(folder, name, text):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(text, "utf-8")


def fill(folder, seed=0):
    generator = random.Random(seed)
    for name in ["README", *NAMES]:
        write(folder, name, random_text(generator, name))
    return folder


def edit(folder, generator):
    """One change of any kind. The README stays."""
    name, other = generator.sample(NAMES, 2)
    file = folder / name
    action = generator.choice(["write", "write", "delete", "move", "copy", "blank", "disguise"])
    if action == "write" or not file.exists():
        write(folder, name, random_text(generator, name))
    elif action in ("move", "copy"):
        write(folder, other, file.read_text("utf-8"))
    elif action == "blank":
        file.write_text(" ")
    elif action == "disguise":  # the size and the time of the last change stay
        status = file.stat()
        file.write_bytes(file.read_bytes().replace(b"mill", b"kiln"))
        os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    if action in ("delete", "move"):
        file.unlink()


def view(collection):
    found = []
    for question in QUESTIONS:
        results = collection.retriever.search(Tokenized.of(question), 5, documents=3, headings=True)
        for hit in [*results.hits, *results.spares]:
            passage, copies = hit.passage, [copy[1:] for copy in hit.copies]
            found.append((passage.position, passage.content.text, passage.bounds.tolist(), hit.score, copies))
        found.append(results.respelt)
    return [(one.source, one.text) for one in collection.documents], collection.skipped, found


def in_a_fork(function):
    """What the function gives or the message of its BiDAFError, or else the signal that ended it."""
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            try:
                outcome = function()
            except BiDAFError as error:
                outcome = str(error)
            with os.fdopen(writing, "wb") as pipe:
                pickle.dump(outcome, pipe)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        data = pipe.read()
    status = os.waitpid(child, 0)[1]
    return os.WTERMSIG(status) if os.WIFSIGNALED(status) else pickle.loads(data)
