"""Runs an exported SavedModel in this process."""

from typing import Any

from bidaf_keras.errors import require_extra
from bidaf_keras.runtimes.raw_text_runtime import RawTextRuntime
from bidaf_keras.storage.loading import StoredModel


class SavedModelRuntime(RawTextRuntime):
    def __init__(self, stored: StoredModel) -> None:
        require_extra("train", "Running a SavedModel in Python", "tensorflow", "tensorflow_text")
        for name in stored.manifest["files"]:
            stored.file(name)
        import tensorflow as tf
        import tensorflow_text  # noqa: F401  (registers the ops that the graph uses)

        self.name = str(stored.folder)
        self._constant = tf.constant
        self._loaded = tf.saved_model.load(self.name)
        self._read_settings()

    def run_signature(self, signature: str, questions: list[Any], contexts: list[Any]) -> dict[str, Any]:
        inputs = {
            "question": self._constant(questions, "string"),
            "context": self._constant(contexts, "string"),
        }
        outputs = {name: value.numpy() for name, value in self._loaded.signatures[signature](**inputs).items()}
        return {
            name: [text.decode() for text in value] if value.dtype == object else value
            for name, value in outputs.items()
        }

    def _call(self, questions: list[str], contexts: list[str]) -> dict[str, Any]:
        return self.run_signature("logits", questions, contexts)
