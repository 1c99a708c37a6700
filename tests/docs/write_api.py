"""Write docs/api.md from the docstrings of the public names. `make reference` runs this."""

import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name

PAGE = Path(__file__).parents[2] / "docs/api.md"
INTRODUCTION = """\
# Python API

<!-- `make reference` writes this page. To change it, edit the docstrings, or tests/docs/write_api.py. -->

Import these names from `gpvision`. Those that begin with `gp.` are in its package `gp`.
[Python](python.md) has examples, and the [config reference](reference.md) has every setting of the models.
"""
# A name, with the members to show in brackets. A class with ":" is returned to users, who never import it.
SECTIONS = {
    "Models": """
        MotionDetector(pretrained fit apply track stream start_afresh) Detections(xyxy confidence mask foreground
        speed direction) Segmenter(fit predict filter_trees) ImageClassifier(fit predict predict_proba)
        GPClassifier(fit predict predict_proba) GPRegressor(fit predict) WObjects
        save load front teams_of with_teams""",
    "Commands": """
        scan label train apply evaluate frames explorer export demo generate
        run Run(metrics models histories) compare tables bench data_sets download InputError""",
    "Reading and writing": """
        open_clip data.clip:Clip(read) ArrayClip Scene(labels objects) read_labels
        data.labels:Labels(mask boxes subset as_boxes) read_picture write_picture list_pictures
        read_table TableFormat write_table Confusion(of plus)""",
    "The engine": """
        gp.evolve gp.evolve_team gp.EvolutionSettings gp.TeamSettings gp.Evolution gp.Generation
        gp.Program(parse edited compile) gp.Team(alone front with_program) gp.Language gp.Scorer gp.Cases
        gp.outputs_of gp.register_primitive gp.Spelling gp.register_fitness gp.register_selection
        gp.register_variation""",
    "Planes and filters": """
        Graph(channel map formula apply fold decide offer state) cue_graph PixelClassifier(fit predict)
        register_filter Size Angle register_descriptor filter_set feature_set""",
    "Plugins": "register Task PixelTask Dataset DataPath Method Job Outcome Toy",
}
# Type aliases have no docstrings.
ALIASES = {
    "Size": "Annotates a filter's argument that evolves among sizes from 0.7 to 8 pixels.",
    "Angle": "Annotates a filter's argument that evolves among the multiples of 22.5°, clockwise from the right.",
    "DataPath": "Annotates a dataset's file or folder, which is looked up beside the config and then under "
    "`$GPVISION_DATA`. A run records its checksum.",
}
_SECTION = re.compile(r"^(Parameters|Returns|Yields)\n-+\n", re.MULTILINE)


def entries(section: str) -> Iterator[tuple[str, list[str]]]:
    for name, members in re.findall(r"([\w.:]+)(?:\((.*?)\))?", SECTIONS[section], re.DOTALL):
        yield name, members.split()


def find(name: str) -> object:
    return resolve_name(f"gpvision.{name}")


def page() -> str:
    parts = [INTRODUCTION.strip(), "| section | names |\n|---|---|"]
    for section in SECTIONS:
        names = [name.rpartition(":")[2] for name, _ in entries(section)]
        links = ", ".join(f"[{name}](#{name.lower().replace('.', '')}{_twin(name)})" for name in names)
        parts[-1] += f"\n| {section} | {links} |"
    for section in SECTIONS:
        parts.append(f"## {section}")
        for name, members in entries(section):
            title = name.rpartition(":")[2]
            parts.append(f"### {title}{_twin(title).replace('-', ' ')}")
            parts += [ALIASES[name]] if name in ALIASES else _describe(title, find(name))
            for member in members:
                parts += [f"#### {title}.{member}", *_describe(member, getattr(find(name), member))]
    return "\n\n".join(parts) + "\n"


def _twin(name: str) -> str:
    """Anchors ignore case, so the class `Run` needs another than the function `run`."""
    return "-class" if name == "Run" else ""


def sections(value: object) -> tuple[str, dict[str, str]]:
    """A docstring's opening text, and its sections by title."""
    text, *rest = _SECTION.split(inspect.getdoc(value) or "")
    return text, dict(zip(rest[::2], rest[1::2], strict=True))


def _describe(name: str, value: object) -> Iterator[str]:
    text, titled = sections(value)
    if (
        inspect.isfunction(value)
        or inspect.ismethod(value)
        or ("Parameters" in titled and "**" not in titled["Parameters"])
    ):
        yield from _signature(name, value)
    yield text.strip()
    if "Parameters" in titled:
        rows = [f"| {_code(names)} | {meaning} |" for names, meaning in parameters(titled["Parameters"])]
        yield "\n".join(["| parameter | meaning |", "|---|---|", *rows])
    for verb in ("Returns", "Yields"):
        for kind, meaning in parameters(titled.get(verb, "")):
            yield f"{verb} `{kind}`. {meaning}".strip()


def _signature(name: str, value: object) -> Iterator[str]:
    signature = inspect.signature(value)
    plain = [
        each.replace(annotation=each.empty) for key, each in signature.parameters.items() if key != "self"
    ]
    if len(plain) <= 30:  # A model's many settings are in the config reference.
        text = f"`{name}{signature.replace(parameters=plain, return_annotation=signature.empty)}`"
        yield re.sub(r"<class '(\w+)'>", r"\1", text)


def parameters(section: str) -> Iterator[tuple[str, str]]:
    """The names and the meaning of each entry, which is `name : meaning`, or `name : type` above its meaning."""
    for entry in re.split(r"\n(?=\S)", section.strip()) if section else ():
        first, *below = map(str.strip, entry.splitlines())
        names, _, beside = first.partition(" : ")
        is_type = below and 0 < len(beside) < 60  # A meaning that goes on below has filled its line.
        yield names, " ".join([f"*{beside}.*" if is_type else beside, *below]).strip().replace("|", "\\|")


def _code(names: str) -> str:
    return ", ".join(f"`{name}`" for name in names.split(", "))


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
