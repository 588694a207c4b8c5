"""Labels a data set with a Hugging Face question-answering model, for distillation."""

import dataclasses
import json
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from bidaf_keras.data.encoding import TEACHER_SLOTS
from bidaf_keras.data.examples import Example, TeacherLabels
from bidaf_keras.data.reading import read_examples
from bidaf_keras.data.records import to_record
from bidaf_keras.errors import BiDAFError, require_extra
from bidaf_keras.support.atomic import check_output, new_file
from bidaf_keras.support.progress import Progress
from bidaf_keras.text.tokens import is_blank, replace_surrogates

_log = logging.getLogger(__name__)

_MAX_PIECES = 512
_MAX_QUESTION_PIECES = 64


def write_labels(data: Path, output: Path, teacher_name: str, batch_size: int, encoding: str | None) -> None:
    require_extra("teacher", "bidaf label", "torch", "transformers")
    check_output(output, [data])
    examples = read_examples(data, encoding)
    with new_file(output) as draft, draft.open("w", encoding="utf-8") as file:
        teacher = Teacher(teacher_name, batch_size)
        unlabelled = 0
        with Progress("Labelling", len(examples)) as bar:
            for first in range(0, len(examples), batch_size):
                batch = examples[first : first + batch_size]
                for example, labels in zip(batch, teacher.label(batch), strict=True):
                    unlabelled += labels is None
                    record = to_record(dataclasses.replace(example, teacher=labels), teacher_name)
                    file.write(json.dumps(record) + "\n")
                bar.update(first + len(batch))
    _log.info(f"Wrote {len(examples):,} examples to {output}. {unlabelled:,} were blank and have no teacher labels.")


class Teacher:
    def __init__(self, name: str, batch_size: int) -> None:
        import torch
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(name)
            model, loading = transformers.AutoModelForQuestionAnswering.from_pretrained(name, output_loading_info=True)
        except (OSError, ValueError) as error:
            raise BiDAFError(f"Cannot load the teacher {name}: {str(error).splitlines()[0]}") from None
        if loading["missing_keys"]:  # transformers would fill them with random values
            raise BiDAFError(f"{name} was not trained for question answering: it has no weights for that.")
        if not self._tokenizer.is_fast:
            raise BiDAFError(f"The tokeniser of {name} gives no character offsets, so it cannot teach.")
        self._model = model.eval().to("cuda" if torch.cuda.is_available() else "cpu")
        self._batch_size = batch_size
        self._window = min(_MAX_PIECES, self._tokenizer.model_max_length, model.config.max_position_embeddings)

    def label(self, examples: Sequence[Example]) -> list[TeacherLabels | None]:
        """The likeliest start and end pieces. A long context is read in windows that overlap."""
        windows = self._tokenizer(
            [self._shortened(replace_surrogates(example.question)) for example in examples],
            [replace_surrogates(example.context) for example in examples],
            truncation="only_second",
            max_length=self._window,
            stride=self._window // 4,
            return_overflowing_tokens=True,
            return_offsets_mapping=True,
            padding=True,
            return_tensors="pt",
        )
        logits, offsets = self._logits(windows), windows["offset_mapping"].numpy()  # both (windows, pieces, 2)
        in_context = np.array([[side == 1 for side in windows.sequence_ids(row)] for row in range(len(logits))])
        owners = windows["overflow_to_sample_mapping"].numpy()[:, None]
        labels = []
        for index, example in enumerate(examples):
            pieces = in_context & (owners == index)
            is_usable = pieces.any() and not is_blank(example.question)
            labels.append(_likeliest(offsets[pieces], logits[pieces]) if is_usable else None)
        return labels

    def _shortened(self, question: str) -> str:
        pieces = self._tokenizer(question, add_special_tokens=False, return_offsets_mapping=True)["offset_mapping"]
        limit = min(_MAX_QUESTION_PIECES, self._window // 4)
        return question if len(pieces) <= limit else question[: pieces[limit][0]]

    def _logits(self, windows: Any) -> np.ndarray:
        import torch

        names = [name for name in self._tokenizer.model_input_names if name in windows]
        results = []
        with torch.inference_mode():
            for tensors in zip(*(windows[name].split(self._batch_size) for name in names), strict=True):
                inputs = {name: tensor.to(self._model.device) for name, tensor in zip(names, tensors, strict=True)}
                outputs = self._model(**inputs)
                results.append(torch.stack([outputs.start_logits, outputs.end_logits], 2).float().cpu().numpy())
        return np.concatenate(results)


def _likeliest(offsets: np.ndarray, logits: np.ndarray) -> TeacherLabels:
    """From (pieces, 2) arrays. A piece that two windows hold counts once, with its higher logit."""
    chosen = []
    for side in (0, 1):
        order = np.argsort(-logits[:, side], kind="stable")
        _, first_seen = np.unique(offsets[order, side], return_index=True)
        chosen.append(order[np.sort(first_seen)][:TEACHER_SLOTS])
    count = min(map(len, chosen))
    rows = np.array([pieces[:count] for pieces in chosen])  # (2, count)
    sides = np.array([[0], [1]])  # starts for the first row, and ends for the second
    return TeacherLabels(offsets[rows, sides].astype(np.int32), logits[rows, sides])
