"""Fine-tunes T5 on the manuals' questions, and has it ask more about every passage. Needs a GPU."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from scripts.training_data.pairs import DEVICE, mixed_precision, optimize
from scripts.training_data.sets import GENERATED_QUESTIONS, QuestionSet, load_set, passages_to_ask_about, write_json

_EPOCHS = 2
_BATCH_SIZE = 96
_LEARNING_RATE = 6e-4
_PASSAGE_PIECES = 224
_QUESTION_PIECES = 24
_MIN_PASSAGE_WORDS = 15
_PASSAGES_AT_ONCE = 1536
_QUESTIONS_A_PASSAGE = 3
_IGNORED_LABEL = -100


def encode(tokenizer: Any, texts: list[str], pieces: int) -> Any:
    return tokenizer(texts, max_length=pieces, truncation=True, padding=True, return_tensors="pt").to(DEVICE)


def fine_tune(model: Any, tokenizer: Any, manuals: QuestionSet) -> None:
    answered = [question for question in manuals.questions if question.answer]
    random = np.random.default_rng(0)
    order = np.concatenate([random.permutation(len(answered)) for _ in range(_EPOCHS)])
    batches = np.array_split(order, max(1, len(order) // _BATCH_SIZE))

    def losses() -> Iterator[torch.Tensor]:
        for batch in batches:
            inputs = encode(tokenizer, [manuals.passages[answered[row].passage] for row in batch], _PASSAGE_PIECES)
            targets = encode(tokenizer, [answered[row].text for row in batch], 2 * _QUESTION_PIECES)
            labels = targets.input_ids.masked_fill(targets.attention_mask == 0, _IGNORED_LABEL)
            with mixed_precision():
                loss = model(**inputs, labels=labels).loss
            yield loss

    optimize(model, losses(), len(batches), _LEARNING_RATE)


def generate(model: Any, tokenizer: Any, passages: list[str]) -> list[tuple[int, str]]:
    """Each distinct question with its passage's number."""
    numbers = [number for number, text in enumerate(passages) if len(text.split()) >= _MIN_PASSAGE_WORDS]
    numbers.sort(key=lambda number: len(passages[number]))
    found = set()
    for first in range(0, len(numbers), _PASSAGES_AT_ONCE):
        batch = numbers[first : first + _PASSAGES_AT_ONCE]
        sampled = model.generate(
            **encode(tokenizer, [passages[number] for number in batch], _PASSAGE_PIECES),
            do_sample=True,
            top_k=40,
            temperature=0.9,
            num_return_sequences=_QUESTIONS_A_PASSAGE,
            max_new_tokens=_QUESTION_PIECES,
        ).tolist()
        texts = tokenizer.backend_tokenizer.decode_batch(sampled)
        for number, pieces, text in zip(np.repeat(batch, _QUESTIONS_A_PASSAGE).tolist(), sampled, texts, strict=True):
            if tokenizer.eos_token_id in pieces and tokenizer.unk_token_id not in pieces and text.strip():
                found.add((number, text.strip()))
        if first % (10 * _PASSAGES_AT_ONCE) == 0:
            print(f"{len(found):,} questions on {first + len(batch):,} of {len(numbers):,} passages", flush=True)
    return sorted(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--model", default="google/flan-t5-small")
    arguments = parser.parse_args()
    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(arguments.model)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(arguments.model, dtype=torch.float32).to(DEVICE)

    fine_tune(model, tokenizer, load_set("manuals", arguments.data, arguments.work))
    passages = passages_to_ask_about(arguments.data, arguments.work).passages
    write_json(generate(model.bfloat16(), tokenizer, passages), arguments.work / GENERATED_QUESTIONS)


if __name__ == "__main__":
    main()
