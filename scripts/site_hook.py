"""Gives the MkDocs site the pages at the top of the tree, and the sources that pages link to."""

import posixpath
import re
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

ROOT = Path(__file__).resolve().parent.parent
TOP = {
    "README.md": "index.md",
    "CHANGELOG.md": "CHANGELOG.md",
    "CONTRIBUTING.md": "CONTRIBUTING.md",
}


def on_files(files: Files, config: Any) -> None:
    linked = {
        name
        for page in files.documentation_pages()
        for name in _outside(page).findall(page.content_string)
    }
    for name in linked - TOP.keys():
        files.append(File.generated(config, _uri(name), content=(ROOT / name).read_text()))
    for name, page in TOP.items():
        text = (ROOT / name).read_text().replace("](docs/", "](")
        files.append(File.generated(config, page, content=text))


def on_page_markdown(markdown: str, page: Page, **_: Any) -> str:
    folder = posixpath.dirname(page.file.src_uri) or "."
    return _outside(page.file).sub(
        lambda link: f"]({posixpath.relpath(_uri(link[1]), folder)}", markdown
    )


def _outside(page: File) -> re.Pattern[str]:
    """Matches a page's links that leave docs/, and captures their paths from the top."""
    up = "../" * (page.src_uri.count("/") + 1)
    return re.compile(re.escape(f"]({up}") + r"([^)#]+)")


def _uri(name: str) -> str:
    return TOP.get(name, f"source/{name}.txt")
