"""The real data sets that the experiments use: where each comes from, and downloading it."""

import logging
import os
import shutil
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from types import SimpleNamespace

from gpvision.errors import InputError, unknown
from gpvision.harness.documents import read_yaml
from gpvision.harness.progress import stage
from gpvision.harness.sources.archives import unpack
from gpvision.settings import Settings

log = logging.getLogger(__name__)

CATALOGUE = Path(__file__).with_name("sources.yaml")


class Link(Settings):
    url: str
    take: str = ""
    """For an archive, a regular expression. What it matches at the end of a name is that file's new path."""
    checksum: str | None = None
    """Of the file as it is served, such as `sha256:…`."""
    content: str | None = None
    """Where no checksum is published, `digests.checksum` of what is taken."""

    def check(self) -> None:
        if not (self.checksum or self.content):
            raise ValueError("a link needs checksum or content")


class Source(Settings):
    """One data set."""

    title: str
    citation: str
    page: str
    """Where to get it."""
    paths: dict[str, Link | None]
    """Each file or folder that the configs expect under the data folder, with its link if it has one."""
    by_hand: str
    """How to put the original there."""

    @property
    def downloadable(self) -> bool:
        return all(self.paths.values())

    def is_in(self, folder: Path) -> bool:
        return all(_is_taken(folder / path) for path in self.paths)


def data_sets() -> dict[str, Source]:
    """The public data sets that the experiments use, by name, each with its `title`, `citation` and `page`."""
    return {name: Source.parse(values, name) for name, values in read_yaml(CATALOGUE).items()}


def data_set(name: str) -> Source:
    sources = data_sets()
    if name not in sources:
        raise unknown("data set", name, sources)
    return sources[name]


def data_folder(folder: str | Path | None = None) -> Path | None:
    """That folder, or else $GPVISION_DATA if it is set."""
    chosen = folder or os.environ.get("GPVISION_DATA")
    return Path(chosen).expanduser() if chosen else None


def download(name: str, folder: str | Path | None = None) -> list[Path]:
    """Put a data set in its place, unless it is there, and return its paths.

    Parameters
    ----------
    name : one of `data_sets()`.
    folder : where data sets are kept; by default $GPVISION_DATA.
    """
    source, root = data_set(name), data_folder(folder)
    if root is None:
        raise InputError("there is no folder to download to; set $GPVISION_DATA, or name one with --out")
    targets = [root / path for path in source.paths]
    if source.is_in(root):
        log.info("%s is already at %s", name, targets[0])
        return targets
    advice = f"get it from {source.page}. Under {root}, {source.by_hand}"
    if not source.downloadable:
        raise InputError(f"{name} has no link with a known checksum; {advice}", public=True)
    _require_free(targets)
    root.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".download-", dir=root) as work:
        drafts = []
        for number, link in enumerate(filter(None, source.paths.values())):
            try:
                drafts.append(_fetch(link, Path(work) / str(number), name))
            except (OSError, ValueError) as error:
                raise InputError(
                    f"{link.url}: {_reason(error)}; try again, or {advice}", public=True
                ) from None
        _require_free(targets)
        for draft, target in zip(drafts, targets, strict=True):
            target.parent.mkdir(parents=True, exist_ok=True)
            if target.is_dir():
                target.rmdir()
            draft.rename(target)
    log.info("downloaded %s to %s; please cite %s", name, targets[0], source.citation)
    return targets


def _is_taken(path: Path) -> bool:
    return any(path.iterdir()) if path.is_dir() else os.path.lexists(path)


def _require_free(targets: list[Path]) -> None:
    for target in filter(_is_taken, targets):
        raise InputError(f"{target} is in the way of the download; move it elsewhere")


def _fetch(link: Link, work: Path, name: str) -> Path:
    """The checked file or folder, somewhere within `work`."""
    import pooch

    from gpvision.harness.store.digests import checksum

    pooch.get_logger().setLevel(logging.WARNING)
    with stage(f"downloading {name}, MB", None) as advance:
        # What Pooch asks of a progress bar. It updates it once for each chunk.
        bar = SimpleNamespace(update=advance, reset=lambda: None, close=lambda: None)
        downloader = pooch.HTTPDownloader(progressbar=bar, chunk_size=2**20)
        served = pooch.retrieve(
            link.url, link.checksum, PurePosixPath(link.url).name, work, downloader=downloader
        )
    draft = work / "draft"
    if link.take:
        unpack(Path(served), link.take, draft)
    else:
        shutil.copyfile(served, draft)  # Pooch's own file is readable only by its owner.
    if link.content and checksum(draft) != link.content:
        raise InputError("its files do not match their known checksum")
    return draft


def _reason(error: Exception) -> str:
    from requests import ConnectionError, Timeout

    if isinstance(error, ConnectionError | Timeout):
        return "the server cannot be reached, or stopped answering"
    return str(error).partition(". Deleted download")[0]
