"""Draws each question's wrong passages from those of its article that BM25 ranks best, on all cores."""

import multiprocessing
from bisect import bisect_right
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from bidaf_keras.retrieval.bm25 import TokenIndex, best_rows
from bidaf_keras.text.tokens import tokenize
from scripts.training_data.sets import Question, QuestionSet

NO_PASSAGE = -1

_CANDIDATES = 20
_QUESTIONS_A_JOB = 6000


def wrong_passages(asked: QuestionSet, count: int) -> np.ndarray:
    """(questions, count) numbers of passages, or NO_PASSAGE where there are too few."""
    article_starts = [article.start for article in asked.articles]
    by_article = defaultdict(list)
    for number, question in enumerate(asked.questions):
        by_article[asked.articles[bisect_right(article_starts, question.passage) - 1]].append(number)

    wrong = np.full((len(asked.questions), count), NO_PASSAGE, np.int32)
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("fork")) as pool:
        jobs = []
        for article, numbers in by_article.items():
            passages = asked.passages[article.start : article.stop]
            for first in range(0, len(numbers), _QUESTIONS_A_JOB):
                part = numbers[first : first + _QUESTIONS_A_JOB]
                questions = [asked.questions[number] for number in part]
                jobs.append((part, pool.submit(_in_article, questions, passages, article.start, count)))
        for part, job in jobs:
            wrong[part] = job.result()
    return wrong


def _in_article(questions: list[Question], passages: list[str], first_passage: int, count: int) -> np.ndarray:
    index = TokenIndex([tokenize(text)[0] for text in passages])
    lower_case = [text.lower() for text in passages]
    random = np.random.default_rng(first_passage)
    wrong = np.full((len(questions), count), NO_PASSAGE, np.int32)
    for number, question in enumerate(questions):
        own = question.passage - first_passage
        answer = passages[own][slice(*question.answer)].lower() if question.answer else None
        ranked = best_rows(index.scores(tokenize(question.text)[0]), _CANDIDATES).tolist()
        rivals = np.array([row for row in ranked if row != own and not (answer and answer in lower_case[row])], int)
        # Better ranks are likelier, as they are among the passages that a reader is given.
        waits = random.exponential(size=len(rivals)) * (2 + np.arange(len(rivals)))
        chosen = rivals[np.argsort(waits)[:count]]
        wrong[number, : len(chosen)] = first_passage + chosen
    return wrong
