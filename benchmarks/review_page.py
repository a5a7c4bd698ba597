"""Milliseconds of Chromium's CPU time to open review pages and to confirm an arc in them.

python benchmarks/review_page.py one.html other.html
"""

import shutil
import sys
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, sync_playwright

ROUNDS, ARCS = 3, 50
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def measure(browser: Browser, path: Path) -> tuple[float, float]:
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        page = context.new_page()
        tools = context.new_cdp_session(page)
        page.goto(path.resolve().as_uri())

        def spent() -> float:
            metrics = tools.send("Performance.getMetrics")["metrics"]
            return 1000 * next(row["value"] for row in metrics if row["name"] == "TaskDuration")

        tools.send("Performance.enable", {"timeDomain": "threadTicks"})
        page.reload()
        page.wait_for_selector(".tree")
        opening = spent()
        for _ in range(ARCS):
            page.keyboard.press("Enter")
        return opening, (spent() - opening) / ARCS


if __name__ == "__main__":
    paths = list(map(Path, sys.argv[1:]))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        rounds = [[measure(browser, path) for path in paths] for _ in range(ROUNDS)]
    for path, times in zip(paths, zip(*rounds, strict=True), strict=True):
        opening, confirming = map(median, zip(*times, strict=True))
        print(f"{path}: {opening:.0f} ms to open, {confirming:.1f} ms an arc")
