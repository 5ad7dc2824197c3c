# SPDX-License-Identifier: BSD-3-Clause

"""MkDocs' hooks. The site mirrors the repository, so the pages' links hold in both."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from include_examples import ROOT, manual_pages, with_examples
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.structure.files import File, Files

LOCAL_LINK = re.compile(r"\]\((?!https?:|#)([^)#]+)")
LEXERS = {".c": "c", ".h": "c", ".cpp": "cpp", ".hpp": "cpp", ".f90": "fortran", ".py": "python"}
LEXERS |= {".cmake": "cmake", ".txt": "cmake", ".cff": "yaml"}


def on_files(files: Files, config: MkDocsConfig) -> Files:
    def add(path: Path, text: str) -> None:
        name = path.relative_to(ROOT).as_posix()
        if files.get_file_from_path(name) is None:
            files.append(File.generated(config, name, content=text))

    def add_copy(name: Path, source: Path) -> None:
        files.append(File.generated(config, name.as_posix(), abs_src_path=str(source)))

    def add_page(path: Path, markdown: str) -> None:
        """A link to a source file or a folder goes to a page that shows it."""

        def redirect(link: re.Match[str]) -> str:
            target = (path.parent / link[1]).resolve()
            if target.suffix in (".md", ".png", ".svg") or not target.exists():
                return link[0]
            (add_page if target.is_dir() else add)(Path(f"{target}.md"), listing(target))
            return link[0] + ".md"

        add(path, LOCAL_LINK.sub(redirect, markdown))

    for page in manual_pages():
        markdown = page.read_text(encoding="utf-8")
        if with_examples(markdown) != markdown:
            raise PluginError(
                f"{page} differs from its examples; run docs/site/include_examples.py"
            )
        add_page(page, markdown)
    for image in ROOT.glob("docs/images/*"):
        add_copy(image.relative_to(ROOT), image)
    reference = run_doxygen()
    for written in reference.rglob("*.*"):
        add_copy("reference/cpp" / written.relative_to(reference), written)
    return files


def listing(path: Path) -> str:
    heading = f"# `{path.relative_to(ROOT)}`\n\n"
    if path.is_dir():
        names = sorted(entry.name for entry in path.iterdir() if entry.name != "__pycache__")
        return heading + "".join(f"- [{name}]({path.name}/{name})\n" for name in names)
    return (
        f"{heading}````{LEXERS.get(path.suffix, 'text')}\n{path.read_text(encoding='utf-8')}````\n"
    )


def run_doxygen() -> Path:
    folder = ROOT / "build/doxygen"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    environment = os.environ | {"TERCET_REFERENCE_DIR": str(folder)}
    subprocess.run(["doxygen", "docs/site/Doxyfile"], cwd=ROOT, env=environment, check=True)
    return folder
