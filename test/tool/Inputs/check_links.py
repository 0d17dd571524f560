"""Fails if a page of the manual links to a file or a heading that does not exist."""

import re
import sys
from pathlib import Path


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


root = Path(sys.argv[1])
broken = []
for page in [root / "README.md", *root.glob("docs/**/*.md")]:
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{page}: no {path}#{anchor}")
sys.exit("\n".join(broken) or None)
