"""Options that several commands share."""

from pathlib import Path

import click

PATH = click.Path(path_type=Path, readable=False)  # whoever opens it gives the better message
COUNT = click.IntRange(min=1)
SHARE = click.FloatRange(0, 1)
AMOUNT = click.FloatRange(min=0)
PROVIDERS = click.Choice(["auto", "cpu", "cuda"])
_MODEL_HELP = "'deep' (slower and more often right), a model folder, an export, a .keras file or a TF Serving address."

data = click.argument("data", type=PATH)
model = click.option("--model", default="bundled", help=_MODEL_HELP)
models = click.option(
    "--model", "models", multiple=True, default=["bundled"], help=f"{_MODEL_HELP} Repeat it for an ensemble."
)
provider = click.option("--provider", type=PROVIDERS, default="auto", help="Where ONNX Runtime computes.")
threads = click.option("--threads", type=COUNT, help="By default, one for each core.")
min_score = click.option("--min-score", type=SHARE, default=0.0, help="Give no answer below this score.")
encoding = click.option("--encoding", help="The input's encoding, such as cp1250. By default it is detected.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
