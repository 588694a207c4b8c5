"""Build a small reader of your own from our layers, train it, score it and ask it.

    python examples/own_model.py examples/questions.csv

So few questions only teach it these answers by heart. This needs the `train` extra.
"""

import sys

from bidaf_keras import Batches, Reader, SpanScores, Vocabulary, read_examples
from bidaf_keras.layers import AttentionFlow, BiLSTM, CharCNN, SpanOutput

# isort: split
# This comes second, so that bidaf_keras can configure the backend.
import keras

if len(sys.argv) != 2:
    sys.exit(__doc__)
examples = read_examples(sys.argv[1])
vocabulary = Vocabulary.from_examples(examples)

inputs, vectors, masks = {}, {}, {}
words, chars, contextual = keras.layers.Embedding(len(vocabulary), 16), CharCNN(filters=16), BiLSTM(16)
for side in ("context", "question"):
    word_ids = inputs[f"{side}_words"] = keras.Input((None,), dtype="int32", name=f"{side}_words")
    byte_ids = inputs[f"{side}_chars"] = keras.Input((None, 16), dtype="int32", name=f"{side}_chars")
    masks[side] = word_ids > 0
    vectors[side] = contextual(keras.ops.concatenate([words(word_ids), chars(byte_ids)], axis=-1), mask=masks[side])

attended = AttentionFlow()(vectors["context"], vectors["question"], masks["context"], masks["question"])
modeled = BiLSTM(16)(attended, mask=masks["context"])
start, end = SpanOutput(end_lstm=False)(attended, modeled, masks["context"])

model = keras.Model(inputs, {"start": start, "end": end})
model.vocabulary = vocabulary  # so that a Reader can make its inputs
loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
model.compile(optimizer=keras.optimizers.Adam(0.01), loss={"start": loss, "end": loss})
model.fit(Batches(examples, vocabulary, batch_size=4), epochs=20, callbacks=[SpanScores(examples)], verbose=2)

print(examples[0].question, Reader.load(model).answer(examples[0].question, examples[0].context).answer)
