#!/bin/sh
# Installs the project into .venv and runs the tests. Arguments go to pytest.
set -eu
cd "$(dirname "$0")/.."
[ -d .venv ] || python3 -m venv .venv
.venv/bin/python -m pip install --quiet --constraint constraints.txt uv
.venv/bin/uv pip install --quiet --python .venv --constraint constraints.txt --editable ".[test]"
unset PYTHONDONTWRITEBYTECODE  # or each of the many child processes would compile TensorFlow's source anew
exec .venv/bin/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder "$@"
