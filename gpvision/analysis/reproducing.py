"""`gpvision tables`: run what is missing of the papers' experiments, and write their tables."""

import logging
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import loky
import pandas as pd

from gpvision.analysis.pages import markdown_table, plain, replace_files, shown_figures
from gpvision.analysis.paper_page import paper_page
from gpvision.analysis.published import Published, experiments_folder, read_published
from gpvision.analysis.scores import read_scores
from gpvision.analysis.standing import NOT_RUN, standing
from gpvision.data.tables import csv_bytes
from gpvision.errors import InputError, unknown
from gpvision.files import write_whole
from gpvision.harness import registry
from gpvision.harness.config.experiment import Config, load_config
from gpvision.harness.documents import parse_overrides, read_yaml
from gpvision.harness.run.runner import raise_failures, run_together
from gpvision.harness.store.reading import METRICS_COLUMNS, Run

log = logging.getLogger(__name__)

_CELL_KEY = ["table", "row", "metric", "column"]
_INDEX_TITLE = "# Published figures beside ours"
_INDEX = f"""{_INDEX_TITLE}

`gpvision tables` writes this folder. Each page has a CSV and a LaTeX file beside it. The counts are of the
published figures that our version of the paper's own method reaches, or falls short of. Our mean is judged, or
our best run where the paper gives its best run. Few of the papers' data sets are available, so each page says
which data both sides used."""


def tables(
    names: Iterable[str] = (),
    out: str | Path = "results",
    overrides: Iterable[str] | Mapping[str, Any] = (),
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> list[Path]:
    """Write the named pages, or all of them, and return their Markdown files.

    Parameters
    ----------
    names : tasks or their configs, such as "motion" or "motion/paper"; by default all.
    out : the folder for the pages. The runs are kept in `out`/runs.
    overrides : dotted keys of the configs, as a mapping or as "KEY=VALUE" texts.
    jobs : how many processes run the jobs; by default one a core.
    scheduler : the address of a Dask scheduler, whose workers run them instead.
    """
    out, folder = Path(out), experiments_folder()
    published = read_published(folder)
    paths = {name: folder / f"{name}.yaml" for name in _chosen(published, names)}
    _check_out(out)
    configs, remarks = _configs(paths, parse_overrides(overrides))
    runs = {name: out / "runs" / _stem(name) for name in configs}
    processes = jobs or (1 if scheduler else loky.cpu_count())
    failures = run_together({runs[name]: config for name, config in configs.items()}, processes, scheduler)
    for name in paths:
        scores = pd.DataFrame(columns=METRICS_COLUMNS)
        if name in runs and Run(runs[name]).records:
            scores = read_scores(runs[name] / "metrics.csv")
        if failed := name in runs and sum(spec.folder == runs[name].absolute() for spec, _ in failures):
            remarks[name].append(f"{failed} jobs failed, and are left out.")
        paper, stem = published.papers[name], out / _stem(name)
        cells = standing(paper, published.measures, scores)
        if (failed or name not in configs or configs[name].missing) and _would_lose_results(stem, cells):
            log.warning("%s.md is left as it is, since it has results that this run lacks", stem)
            continue
        page = paper_page(
            name, paper, published.measures, cells, [f"From experiments/{name}.yaml.", *remarks[name]]
        )
        write_whole(stem.with_suffix(".csv"), csv_bytes(cells.round(10)))
        replace_files(shown_figures(stem), page.files(stem))
    write_whole(out / "README.md", _index(published, out))
    raise_failures(failures)
    return [out / f"{_stem(name)}.md" for name in paths]


def _stem(name: str) -> str:
    return name.replace("/", "-")


def _chosen(published: Published, names: Iterable[str]) -> list[str]:
    tasks, chosen = {each: each.partition("/")[0] for each in published.papers}, set()
    for name in [names] if isinstance(names, str) else names:
        wanted = _stem(name.removeprefix("experiments/").removesuffix(".yaml"))
        found = {each for each, task in tasks.items() if wanted in (_stem(each), task)}
        if not found:
            raise unknown("table", name, {*tasks, *tasks.values()})
        chosen |= found
    return [name for name in published.papers if name in chosen or not chosen]


def _check_out(out: Path) -> None:
    taken = out if out.is_file() else out / "README.md"
    if out.is_file() or (taken.exists() and not taken.read_bytes().startswith(_INDEX_TITLE.encode())):
        raise InputError(f"the tables would overwrite {taken}; choose another --out")


def _configs(
    paths: Mapping[str, Path], overrides: dict[str, Any]
) -> tuple[dict[str, Config], dict[str, list[str]]]:
    """The configs that have anything to run, and what each page should say of its run."""
    documents = {name: read_yaml(path) for name, path in paths.items()}
    for key in overrides:
        if not any(_concerns(key, document) for document in documents.values()):
            raise InputError(f"--set {key}: none of these tables' configs has that dataset or method")
    configs: dict[str, Config] = {}
    remarks = {}
    for name, document in documents.items():
        own = {key: value for key, value in overrides.items() if _concerns(key, document)}
        remarks[name] = [f"Run with {key} = {value}." for key, value in own.items()]
        lacking = f"the plugin {document['task']} is not installed"
        if document["task"] in registry.installed("tasks"):
            config = load_config(paths[name], own, without_missing_data=True)
            missing = ", ".join(config.missing)
            lacking = missing and f"the data for {missing} is missing (see gpvision data)"
            if config.jobs():
                configs[name] = config
        if lacking:
            log.warning("%s: %s", name, lacking)
            remarks[name].append(f"Rows are not run because {lacking}.")
    return configs, remarks


def _concerns(key: str, document: Mapping[str, Any]) -> bool:
    section, entry, *_ = *key.split("."), None
    return section not in ("datasets", "methods") or entry in document.get(section, ())


def _index(published: Published, out: Path) -> str:
    rows = []
    for name, paper in sorted(published.papers.items(), key=lambda item: item[1].title):
        if len(cells := _written_cells(out / _stem(name))):
            link = f"[{plain(paper.title)}]({_stem(name)}.md)"
            rows.append({"page": link, "published figures": _tally(cells, paper.differs)})
    return f"{_INDEX}\n\n{markdown_table(pd.DataFrame(rows))}\n"


def _written_cells(stem: Path) -> pd.DataFrame:
    """None of them if the page's CSV is absent or damaged."""
    columns = [*_CELL_KEY, "published", "verdict"]
    try:
        return pd.read_csv(stem.with_suffix(".csv"), usecols=columns, dtype=str)
    except (FileNotFoundError, ValueError):
        return pd.DataFrame(columns=columns)


def _would_lose_results(stem: Path, cells: pd.DataFrame) -> bool:
    """Whether there is a page, and some cell would newly say that it is not run."""
    new, old = (
        set(each.loc[each.verdict == NOT_RUN, _CELL_KEY].itertuples(index=False, name=None))
        for each in (cells, _written_cells(stem))
    )
    return stem.with_suffix(".md").exists() and not new <= old


def _tally(cells: pd.DataFrame, differs: str) -> str:
    counts = cells.verdict[cells.published.notna()].value_counts().sort_index()
    parts = [f"{count} {verdict}" for verdict, count in counts.items()]
    tally = ", ".join(filter(None, (*parts, differs))) if parts else "none to compare with"
    absent = (cells.verdict == NOT_RUN).sum()
    return tally + f"; {absent} of our {len(cells)} cells are not run" * bool(absent)
