import numpy as np

from bidaf_keras.data.augmentation import keywords_only, with_typo


def test_keywords_keep_the_subject_and_never_vanish():
    assert keywords_only("When was the Old Mill built?") == "Old Mill built"
    assert keywords_only("What is it?") == "What is it?"


def test_a_typo_changes_one_long_word():
    typed = {with_typo("Is it a barn?", np.random.default_rng(seed)) for seed in range(60)}
    assert typed == {f"Is it a {word}?" for word in ("brn", "baarn", "bran", "ban", "barrn", "banr")}
