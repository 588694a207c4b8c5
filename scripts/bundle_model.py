"""Rebuilds the bundled model from a model folder, or from the PyTorch prototype's weights and word table.

python -m scripts.bundle_model dev-v1.1.json --model my-model
python -m scripts.bundle_model dev-v1.1.json --prototype plus-weights.npz spacy-lg-300d.npz
"""

import argparse
import shutil
import tempfile
from pathlib import Path

import numpy as np

from bidaf_keras import BiDAF, BiDAFConfig, Reader, Vocabulary, read_examples, storage
from bidaf_keras.answering.calibration import articles, fit_calibration
from bidaf_keras.config import FIRST_WORD_ID
from bidaf_keras.model import write_model_folder
from bidaf_keras.network import named_weights
from bidaf_keras.storage.model_data import WordTable
from scripts import TUNING_ARTICLES


def from_prototype(weights_path: Path, table_path: Path) -> BiDAF:
    table, weights = np.load(table_path), dict(np.load(weights_path))
    values = np.pad(table["values"], [(FIRST_WORD_ID, 0), (0, 0)])
    vocabulary = Vocabulary(table["words"].tolist(), WordTable(values, np.pad(table["scales"], (FIRST_WORD_ID, 0))))
    model = BiDAF(BiDAFConfig.preset("plus"), vocabulary)
    for name, weight in named_weights(model).items():
        name = name.removeprefix("embedding/").removeprefix("span_output/")
        name = name.replace("start_kernel", "start/kernel").replace("end_kernel", "end/kernel")
        weight.assign(weights.pop(name).astype(np.float32).reshape(weight.shape))
    if weights:
        raise SystemExit(f"The model has no place for: {', '.join(weights)}")
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("dev", type=Path, help=f"SQuAD 1.1 dev. Its first {TUNING_ARTICLES} articles calibrate.")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--model", type=Path)
    source.add_argument("--prototype", type=Path, nargs=2, metavar=("WEIGHTS", "TABLE"))
    arguments = parser.parse_args()

    model = BiDAF.load(arguments.model) if arguments.model else from_prototype(*arguments.prototype)
    training = storage.StoredModel.open(arguments.model).manifest.get("training") if arguments.model else None
    for weight in named_weights(model).values():
        # Values that fit float16 compress to half, which keeps the package under 32 MB.
        weight.assign(weight.numpy().astype(np.float16).astype(np.float32))
    examples = read_examples(arguments.dev)
    titles = list(articles(examples))[:TUNING_ARTICLES]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_model_folder(model, folder, {})
        calibration = fit_calibration(Reader.load(folder)._finder, [one for one in examples if one.title in titles])
        storage.write_manifest(folder, "model", model.config, {"calibration": calibration, "training": training})
        for file in folder.iterdir():
            shutil.copyfile(file, storage.BUNDLED / file.name)


if __name__ == "__main__":
    main()
