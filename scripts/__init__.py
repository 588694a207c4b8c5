"""Maintenance scripts. Run each from the project's folder: python -m scripts.NAME --help"""

# So many of SQuAD dev's first articles tune the ranking and the scores. The others measure them.
TUNING_ARTICLES = 8
