"""The (question, context) pairs that every export is checked on."""

_PASSAGES = {
    "The lighthouse at Kestrel Point was built in 1874 from local granite. It stands 41 metres tall, and its "
    "lamp can be seen from 22 nautical miles away. The last keeper left in 1989, when the light was "
    "automated. Today the harbour trust runs a small museum in the old engine room.": [
        "When was the lighthouse built?",
        "What is the lighthouse made of?",
        "How tall is the lighthouse?",
        "From how far can the lamp be seen?",
        "When did the last keeper leave?",
        "Who runs the museum?",
        "Where is the museum?",
        "Why did the keeper leave?",
    ],
    "Sourdough rises because wild yeast turns sugar into carbon dioxide. Bacteria in the same culture make "
    "lactic acid, which gives the bread its taste. Bakers feed the culture with flour and water twice a day, "
    "and bake the loaves at 240 degrees for about forty minutes.": [
        "Why does sourdough rise?",
        "What does the yeast turn sugar into?",
        "What gives the bread its taste?",
        "What do bakers feed the culture with?",
        "How often is the culture fed?",
        "At what temperature are the loaves baked?",
        "How long are the loaves baked?",
        "What makes lactic acid?",
    ],
    "Orders over $50 ship free. Returns are accepted within 30 days.": [
        "Which orders ship free?",
        "How long are returns accepted?",
    ],
}
ORDINARY_PAIRS = [(question, context) for context, questions in _PASSAGES.items() for question in questions]

_LONG = " ".join(f"Crate {number} holds {number * 7 % 53} pears." for number in range(166))
AWKWARD_PAIRS = [
    ("?", "Yes"),
    ("Who", "x"),
    ("Which?", "The second one."),
    ("What is the answer to this rather long question about a single word?", "Granite"),
    ("WHEN DID THE BRIDGE OPEN?", "THE BRIDGE OPENED IN 1932."),
    ("Where is the cafe\u0301?", "The caf\u00e9 is in İzmir, on Große Straße, near ΟΔΟΣ 5."),
    ("What was sent?", "She sent 👩\u200d👩\u200d👧 and 🎉 on Friday."),
    ("When does it close?", "It opens at nine.\r\nIt closes\0at\tfive.\u00a0\ufeff"),
    ("首都はどこですか", "日本の首都は東京です。"),
    ("Где он живёт?", "Он живёт в Казани. هو يعيش في عمّان. वह दिल्ली में रहता है।"),
    ("How cold is it?", "−18.5"),
    ("Which word?", "Pneumonoultramicroscopicsilicovolcanoconiosis 12345678901234567890"),
    ("How many pears does crate 90 hold?", _LONG),
]
