#!/bin/sh
# Installs the lowest versions that pyproject.toml allows, without the training extras, and runs the tests that need
# no more. Needs uv. Arguments go to pytest, in place of the tests named here.
set -eu
cd "$(dirname "$0")/.."
venv=.venv-lowest
uv venv --quiet --clear --python 3.11 "$venv"
# Pinned first, so that the tests' own packages cannot raise any of them.
uv pip compile --quiet --python "$venv" --resolution lowest-direct --output-file "$venv/lowest.txt" pyproject.toml \
    --extra serve --extra parquet --extra mcp --extra haystack --extra langchain >/dev/null
uv pip install --quiet --python "$venv" --requirements "$venv/lowest.txt" --editable . \
    hypothesis langchain-tests pandas pytest pytest-xdist python-docx reportlab
unset PYTHONDONTWRITEBYTECODE

# The tests that are left out by name need the `train` extra, or only compare times.
[ $# -gt 0 ] || set -- --numprocesses 2 --dist loadfile \
    -k "not (one_message and (train or export)) and not linear_time" --ignore tests/text/test_pieces.py \
    tests/cli tests/documents tests/integrations tests/loaders tests/retrieval tests/text \
    tests/answering/test_reader.py tests/data/test_downloads.py tests/data/test_layouts.py tests/data/test_reading.py \
    tests/runtimes tests/server/test_access.py tests/server/test_answers.py tests/server/test_command.py
exec "$venv/bin/pytest" "$@"
