"""Takes the pictures in docs/ again: `python -m tests.server.pictures`."""

import os
import tempfile
from pathlib import Path

from tests.helpers import ROOT, bidaf
from tests.server.browser import open_browser
from tests.server.service import command

_HANDBOOK = {
    "pumps/warranty.md": """# Warranty

## Pumps

Every pump is tested before it leaves the works. The warranty on a pump lasts five years from the day of delivery, \
and covers parts and labour.

## Parts

| Part | Warranty | Price |
|---|---|---|
| Impeller | 3 years | 42 euros |
| Seal kit | 18 months | 12 euros |
| Float switch | 2 years | 25 euros |

## Claims

To make a claim:

1. Note the serial number on the pump's base.
2. Send it to your dealer with the receipt.
3. Keep the pump until the dealer replies.
""",
    "returns.md": "# Returns\n\nAn unused pump may be sent back within 30 days. Refunds take about a week.\n",
    "pumps/care.md": "# Care\n\n## Seals\n\nRinse the pump after use. Replace its seals every 18 months.\n",
}


def take_service(page, folder):
    for name, text in _HANDBOOK.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    with command(folder) as (_, service, _):
        page.open(service.url, width=1180, height=720)
        page.shown("#use-served")
        page.ask("How long is the warranty on a pump?")
        page.status("done")
        page.one(".open").click()
        page.shown("#viewer mark")
        page.run("document.activeElement.blur()")
        page.driver.save_screenshot(ROOT / "docs/serve.png")


def take_explanation(page, output):
    bidaf("explain", "How long is the warranty?", "examples/handbook", "--output", output, cwd=ROOT)
    page.open(output.as_uri(), width=1000, height=100)
    page.open(output.as_uri(), width=1000, height=page.run("return document.documentElement.scrollHeight"))
    page.driver.save_screenshot(ROOT / "docs/explain.png")


if __name__ == "__main__":
    os.environ["no_proxy"] = "localhost,127.0.0.1"
    with tempfile.TemporaryDirectory() as scratch, open_browser() as browser:
        browser.driver.execute_cdp_cmd("Emulation.setScrollbarsHidden", {"hidden": True})
        take_service(browser, Path(scratch, "handbook"))
        take_explanation(browser, Path(scratch, "why.html"))
