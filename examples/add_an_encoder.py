"""Put a pretrained encoder beneath the bundled model's attention, fine-tune both, and save the result.

    python examples/add_an_encoder.py examples/questions.csv cross-encoder/ms-marco-MiniLM-L6-v2 my-model

The encoder is a BERT model on the Hugging Face hub, or a folder. This needs the `train` extra.
"""

import sys

from bidaf_keras import Batches, BiDAF, EncoderAdamW, Reader, read_examples

if len(sys.argv) != 4:
    sys.exit(__doc__)
data, encoder, output = sys.argv[1:]
examples = read_examples(data)

# The encoder joins with no say, so the model answers as before until it is trained. Its lowest layer stays frozen.
model = BiDAF.load("bundled", encoder=encoder, tune_encoder_from=2)
model.compile(optimizer=EncoderAdamW(learning_rate=3e-4, encoder_share=0.1))
model.fit(Batches(examples, model.vocabulary, batch_size=8), epochs=2, verbose=2)

model.save_folder(output)  # with the encoder inside, so it answers on a plain install
print(examples[0].question, Reader.load(output).answer(examples[0].question, examples[0].context).answer)
