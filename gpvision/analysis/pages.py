"""A page of tables and plots, as Markdown and as LaTeX. Names and notes stay text in both."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from gpvision.files import write_whole
from gpvision.gp.export.latex import escaped
from gpvision.harness.contracts import Section
from gpvision.harness.report.figures import png_bytes

_MARKUP = re.compile(r"[\\`*\[\]<>|&$~]|(?<![^\W_])_|_(?![^\W_])")
_SIGNS = str.maketrans({"±": r"$\pm$", "†": r"$\dagger$", "×": r"$\times$", "−": "$-$"})


@dataclass(frozen=True)
class Bold:
    """A cell that stands out."""

    text: str


@dataclass(frozen=True)
class Page:
    """In LaTeX, each caption starts with `subject`, and each label is tab:`label`-SECTION."""

    title: str
    paragraphs: Sequence[str]
    sections: Sequence[Section]
    subject: str
    label: str

    def files(self, stem: Path) -> dict[Path, str | bytes]:
        """STEM-N.png for the figure of the Nth section, STEM.md and STEM.tex."""
        figures: dict[Path, str | bytes] = {
            stem.with_name(f"{stem.name}-{number}.png"): png_bytes(section.figure)
            for number, section in enumerate(self.sections, 1)
            if section.figure is not None
        }
        return figures | {
            stem.with_suffix(".md"): self.markdown(stem.name),
            stem.with_suffix(".tex"): self.latex(),
        }

    def markdown(self, stem: str | None = None) -> str:
        """With `stem`, it shows the figures that `files` holds."""
        blocks = [f"# {plain(self.title)}", *map(plain, self.paragraphs)]
        for number, section in enumerate(self.sections, 1):
            shown = stem and section.figure is not None
            if section.table is not None or shown:
                blocks += [f"## {plain(section.title)}", plain(section.text)]
            if section.table is not None:
                blocks.append(markdown_table(section.table.rename(columns=plain).map(_markdown_cell)))
            if shown:
                blocks.append(f"![{plain(section.title)}]({stem}-{number}.png)")
        return "\n\n".join(filter(None, blocks)) + "\n"

    def latex(self) -> str:
        tables = (
            line for section in self.sections for line in _latex_table(section, self.subject, self.label)
        )
        header = ["Needs the package graphicx.", self.title, *self.paragraphs]
        return "\n".join([*(f"% {' '.join(line.split())}" for line in header), *tables]) + "\n"


def shown_figures(stem: Path) -> set[Path]:
    """The figures of the page that is already there. Any other picture beside it is not ours."""
    page = stem.with_suffix(".md")
    text = page.read_text("utf-8", "replace") if page.is_file() else ""
    return {stem.with_name(name) for name in re.findall(rf"\]\(({re.escape(stem.name)}-\d+\.png)\)", text)}


def replace_files(earlier: Iterable[Path], files: Mapping[Path, str | bytes]) -> None:
    for path, content in files.items():
        write_whole(path, content)
    for path in {*earlier} - files.keys():
        path.unlink(missing_ok=True)


def plain(text: object) -> str:
    """Text that Markdown shows as it is."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(str(text).split()))


def markdown_table(cells: pd.DataFrame) -> str:
    rows = [cells.columns, ["---"] * cells.shape[1], *cells.to_numpy()]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _markdown_cell(value: object) -> str:
    return f"**{plain(value.text)}**" if isinstance(value, Bold) else plain(value)


def _latex_table(section: Section, subject: str, label: str) -> Iterator[str]:
    def text(value: object) -> str:
        if isinstance(value, Bold):
            return rf"\textbf{{{text(value.text)}}}"
        return escaped(" ".join(str(value).split())).translate(_SIGNS)

    def row(cells: Sequence[object]) -> str:
        # The braces keep a leading [ or * from being read as a part of the last row's end.
        return "{}" + " & ".join(map(text, cells)) + r" \\"

    if section.table is not None:
        yield from ("", r"\begin{table}[htbp]", r"\centering")
        yield r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
        yield rf"\begin{{tabular}}{{{'l' * section.table.shape[1]}}}"
        yield from (r"\hline", row(list(section.table)), r"\hline")
        yield from map(row, section.table.to_numpy())
        yield from (r"\hline", r"\end{tabular}}")
        yield rf"\caption{{{text(f'{subject}. {section.title}. {section.text}')}}}"
        yield rf"\label{{tab:{'-'.join(re.findall('[a-z0-9]+', f'{label} {section.title}'.lower()))}}}"
        yield r"\end{table}"
