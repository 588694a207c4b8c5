"""Stores each set's wrong passages, the ranker's scores on the manuals, and the span teacher's labels on SQuAD."""

import argparse
from pathlib import Path

import numpy as np
import torch
import transformers

from bidaf_keras import read_examples
from bidaf_keras.support.atomic import new_file
from scripts.training_data.sets import LABELLED_SQUAD, LOGIT_STEP, QuestionSet, labels_file, load_set
from scripts.training_data.wrong_passages import NO_PASSAGE, wrong_passages

RANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"

# Questions that come round more often in training get more wrong passages.
_WRONG_PASSAGES = {"manuals": 5, "squad": 2, "people": 2, "tables": 2}
_TEACHER_SLOTS = 8
_PASSAGE_PIECES = 200
_PAIRS_A_BATCH = 20


def ranker_scores(asked: QuestionSet, wrong: np.ndarray) -> np.ndarray:
    """For each question's own passage, and then its wrong ones."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(RANKER)
    ranker = transformers.AutoModelForSequenceClassification.from_pretrained(RANKER, dtype=torch.bfloat16)
    passages = [_first_pieces(text, tokenizer) for text in asked.passages]
    groups = np.column_stack([[question.passage for question in asked.questions], wrong])
    places = sorted(np.argwhere(groups != NO_PASSAGE), key=lambda place: len(passages[groups[tuple(place)]]))
    scores = np.zeros(groups.shape)
    for first in range(0, len(places), _PAIRS_A_BATCH):
        rows, columns = np.transpose(places[first : first + _PAIRS_A_BATCH])
        questions = [asked.questions[row].text for row in rows]
        texts = [passages[number] for number in groups[rows, columns]]
        with torch.inference_mode():
            logits = ranker(**tokenizer(questions, texts, padding=True, return_tensors="pt")).logits
        scores[rows, columns] = logits[:, 0].float().numpy()
    return scores


def _first_pieces(text: str, tokenizer: transformers.PreTrainedTokenizerBase) -> str:
    offsets = tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)["offset_mapping"]
    return text[: offsets[_PASSAGE_PIECES][0]] if len(offsets) > _PASSAGE_PIECES else text


def span_labels(path: Path, asked: QuestionSet) -> dict[str, np.ndarray]:
    labels = [example.teacher for example in read_examples(path) if example.teacher is not None]
    if len(labels) != len(asked.questions):
        raise SystemExit(f"{path} has labels for {len(labels):,} of the {len(asked.questions):,} questions.")
    offsets = np.array([one.offsets[:, :_TEACHER_SLOTS] for one in labels], np.uint16)
    logits = np.array([one.logits[:, :_TEACHER_SLOTS] for one in labels], np.float32)
    return {"offsets": offsets, "logits": _in_steps(logits - logits[:, :, :1])}


def _in_steps(values: np.ndarray) -> np.ndarray:
    return np.clip(np.rint(values / LOGIT_STEP), -127, 127).astype(np.int8)


def label(name: str, data: Path, work: Path) -> None:
    asked = load_set(name, data, work)
    labels = {"wrong_passages": wrong_passages(asked, _WRONG_PASSAGES[name])}
    if name == "squad":
        labels |= span_labels(work / LABELLED_SQUAD, asked)
    if name == "manuals":  # elsewhere a wrong passage seldom answers in other words
        labels["ranker_scores"] = _in_steps(ranker_scores(asked, labels["wrong_passages"]))
    with new_file(labels_file(name, work)) as draft, draft.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **labels)
    print(f"{name}: {len(asked.questions):,} questions", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("work", type=Path, metavar="WORK", help=f"has {LABELLED_SQUAD}, from `bidaf label`")
    arguments = parser.parse_args()
    for name in _WRONG_PASSAGES:
        label(name, arguments.data, arguments.work)


if __name__ == "__main__":
    main()
