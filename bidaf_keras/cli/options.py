"""Options that several commands share."""

from typing import Annotated

from typer import Option

Model = Annotated[str, Option(help="A model folder, an export, a TF Serving address, or 'bundled'.")]
Provider = Annotated[str, Option(help="Where ONNX Runtime computes: auto, cpu or cuda.")]
Threads = Annotated[int | None, Option(min=1, help="By default, one for each core.")]
MinScore = Annotated[float, Option(min=0, max=1, help="Give no answer below this score.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
