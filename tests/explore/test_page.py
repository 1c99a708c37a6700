"""The page in a browser."""

import shlex
from contextlib import contextmanager

import numpy as np
import pytest
from playwright.sync_api import expect

import gpvision
from gpvision.gp import Cases, Language, Program, Team
from gpvision.harness import registry
from gpvision.harness.contracts import Exhibit, FilterNode, Specimens
from gpvision.harness.models import teams_of, with_teams
from tests.explore.conftest import command
from tests.test_every_method import fitted_on_toy


@pytest.fixture(scope="module")
def opened(browser):
    """Open a file, and afterwards check that it logged no error and asked the network for nothing."""
    page, problems = browser.new_page(), []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", problems.append)
    page.on("request", lambda sent: sent.url.startswith(("data:", "file:")) or problems.append(sent.url))

    @contextmanager
    def open_page(path, view="", width=1280):
        problems.clear()
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(f"{path.as_uri()}#{view}")
        yield page
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert problems == []

    return open_page


@pytest.fixture(scope="module")
def runs_page(motion_run, clip, tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "page.html"
    gpvision.explorer(motion_run.folder, path, on=clip / "frames", labels=clip / "masks")
    return path


@pytest.fixture
def page_of(tmp_path, monkeypatch):
    """The page of a team, for a task that has only the hooks `specimens` and `exhibits`."""

    def write(team, specimens, exhibits=()):
        model, task = fitted_on_toy("rainfall", "gp"), type(registry.task("rainfall"))
        hooks = {"describe": (), "data_to_explore": "data", "specimens": specimens, "exhibits": exhibits}
        for name, result in hooks.items():
            monkeypatch.setattr(task, name, lambda *_, result=result: result)
        gpvision.explorer(with_teams(model, dict.fromkeys(teams_of(model), team)), tmp_path / "page.html")
        return tmp_path / "page.html"

    return write


def drawn(page, panel):
    canvas = page.locator(f"#{panel} > canvas")
    expect(canvas).to_have_attribute("aria-busy", "false")
    return canvas.evaluate("canvas => canvas.toDataURL()")


def test_back_and_a_reload_keep_the_view(runs_page, opened):
    def view():
        return page.input_value("#model"), page.inner_text("#summary"), page.inner_text("#export")

    with opened(runs_page) as page:
        expect(page.locator("#summary")).to_contain_text("F-measure")
        views = [view()]
        page.select_option("#model", "room/paper/1")
        views.append(view())
        page.get_by_role("button", name="Its trees").click()
        views.append(view())
        page.locator("#front .point").first.click()
        page.locator("#frames input").press("End")
        last, frame = view(), page.inner_text("#frames .slider")
        assert len({*views, last}) == 4
        page.reload()
        assert (view(), page.inner_text("#frames .slider")) == (last, frame)
        for earlier in reversed(views):
            page.go_back()
            assert view() == earlier


def test_the_focus_stays_after_each_choice(runs_page, opened):
    def choose(selector, then=None):
        page.locator(selector).first.press("Enter")
        expect(page.locator(then or selector).first).to_be_focused()

    with opened(runs_page) as page:
        choose("#front .point")
        choose("#comparison button:text('Back')", then="#front [aria-pressed=true]")
        choose("#stages button", then="#views [aria-current=true]")
        choose("#front .point")
        choose("#tree .node")
        choose("#mistakes button")
        choose("#views button")


def test_a_mistake_leads_to_its_frame_and_the_heat_map_follows(runs_page, opened):
    with opened(runs_page, "stage=Window&frame=1") as page:
        before = drawn(page, "frames"), drawn(page, "inspector")
        first = page.inner_text("#frames .slider")
        mistake = page.locator("#mistakes button").filter(has_not=page.get_by_text(first, exact=True)).first
        mistake.click()
        expect(page.locator(".slider")).to_have_text([mistake.locator(".quiet").inner_text()] * 2)
        assert drawn(page, "frames") != before[0] and drawn(page, "inspector") != before[1]
        page.locator("#frames input").press("Home")
        assert (drawn(page, "frames"), drawn(page, "inspector")) == before


def test_another_program_is_shown_at_work_and_saved(runs_page, opened, motion_run, tmp_path, monkeypatch):
    def shown():
        expect(page.locator("#mistakes .gallery")).to_have_attribute("aria-busy", "false")
        return drawn(page, "frames"), page.inner_text("#mistakes"), page.inner_text("#formulas")

    with opened(runs_page, "model=room/paper/1&stage=Window") as page:
        before = shown()
        page.locator("#front .point").first.click()
        assert all(now != then for now, then in zip(shown(), before, strict=True))
        expect(page.locator("#comparison table")).to_contain_text("F-measure")
        _, *words = shlex.split(page.inner_text("#comparison pre"))
    monkeypatch.chdir(tmp_path)
    assert command(*words) == 0
    (saved,), original = tmp_path.iterdir(), gpvision.load(motion_run.models()["room/paper/1"])
    assert str(gpvision.load(saved).team.programs[0]) == str(original.team.evolutions[0].front[0])
    written = saved.stat().st_mtime_ns
    assert command(*words) == 2 and saved.stat().st_mtime_ns == written


def test_the_sum_follows_the_open_program_and_a_phone_can_use_the_tree(detector, clip, opened, tmp_path):
    gpvision.explorer(detector, tmp_path / "page.html", on=clip / "frames")
    with opened(tmp_path / "page.html", "stage=scout", width=390) as page:
        before = page.inner_text("#sum")
        page.locator("#front .point[aria-pressed=false]").last.press("Enter")
        assert page.inner_text("#sum") != before
        label = page.locator("#tree .node.input span").last
        expect(page.locator("#formulas")).to_contain_text(label.inner_text())
        assert "_" not in page.inner_text("#formulas")
        boxes = page.locator("#tree .node").evaluate_all(
            "all => all.map(each => each.getBoundingClientRect())"
        )
        assert all(box["right"] <= 390 and box["height"] > 30 for box in boxes)
        label.click()
        expect(page.locator("#inspector h2")).to_be_in_viewport()


def test_heat_maps_hold_the_engines_values_and_regions_are_told_apart(page_of, opened):
    language = Language(
        ["add", "sub", "mul", "min", "max", "abs", "neg", "square", "lt", "if_", "AVG"], (4, 4)
    )
    texts = [
        "if_(lt(Att[0], 0.5), square(sub(Att[1], Att[2])), neg(max(Att[3], abs(mul(Att[0], Att[1])))))",
        "min(AVG(0, 0, add(Att[15], 1.5), 1), Att[1])",
    ]
    team = Team([Program.parse(text, language) for text in texts], [[-0.5, 9], [-9, 9]], [[2], [1]], [0.5])
    rows, columns = np.mgrid[:24, :32]
    waves = np.sin(np.multiply.outer(rows + columns / 2, np.linspace(0.05, 0.2, 16))) / 2 + 0.5
    cases, picture = Cases.of(waves.reshape(-1, 4, 4)), np.zeros((24, 32), np.uint8)
    exhibits = [Exhibit("first", picture, picture, "", cases, (24, 32)), Exhibit("second", picture, picture)]
    with opened(page_of(team, Specimens(cases), exhibits), "stage=Team&tree=2&node=team") as page:
        values = page.evaluate("async () => [...await viewValues(currentView(), [24, 32])]")
        assert np.quantile(np.abs(values - team(cases)[:, 0]), 0.9) < 0.1 * team(cases).std()
        page.locator(".node.region").click()
        own, below = (page.locator(f"#inspector rect.{kind}") for kind in ("own", "below"))
        assert {each.get_attribute("width") for each in own.all()} == {"2", "3"}
        expect(below).to_have_attribute("x", "3")


def test_a_team_with_a_large_tree_and_odd_names(page_of, opened):
    names = ['</script><img src="x">', "{{ 7 * 7 }} &amp;"]
    language, text = Language(["add", "div"], 2, names), "Att[0]"
    for depth in range(5):
        text = f"add({text}, div({text}, Att[{depth % 2}]))"
    programs = [Program.parse(each, language) for each in (text, "Att[1]")]
    team = Team(programs, [[-1, 1], [-9, 9]], [[1], [2]], [0])
    cases = np.random.default_rng(0).normal(size=(50, 2))
    specimens = Specimens(Cases.of(cases), (cases[:, 1] > 0.5).astype(int), ("<b>no", "<i>yes"))
    with opened(page_of(team, specimens), "stage=Team&tree=1") as page:
        nodes = page.locator(".node:visible")
        shown = nodes.count()
        assert 20 < shown < 40
        page.locator(".fold[aria-expanded=false]:visible").first.click()
        expect(nodes).to_have_count(shown + 2)
        page.get_by_role("button", name="Unfold all").click()
        expect(nodes).to_have_count(len(programs[0]))
        before = nodes.first.bounding_box()["width"]
        page.get_by_label("Zoom in").click()
        assert nodes.first.bounding_box()["width"] > before

        # The second tree has the team's greatest impact, so the first one's root is paler on their one scale.
        pale = nodes.first.get_attribute("style")
        page.get_by_role("button", name="tree 2").click()
        assert nodes.get_attribute("style") == "background:rgb(245,145,62)" != pale
        expect(nodes.locator("small")).to_have_text(page.locator("#shading span").last.inner_text())
        expect(nodes.locator("span")).to_have_text([names[1]])
        expect(page.locator("#inputs")).to_contain_text(names[0])
        expect(page.locator("#mistakes")).to_contain_text("<b>no")


def test_filters_without_teams(opened, tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    grey = FilterNode("<b>grey", rng.random((200, 300)))
    blurs = [FilterNode("blur", rng.random((200, 300)), (grey, FilterNode(str(k)))) for k in range(12)]
    filters = [(f"plane {k}", FilterNode("hog", np.arange(900.0), (blur,))) for k, blur in enumerate(blurs)]
    monkeypatch.setattr(type(registry.task("pictures")), "filters", lambda *_: filters)
    monkeypatch.setattr("gpvision.explore.page.MOST_HEAT_BYTES", 100_000)
    assert len(gpvision.explorer(fitted_on_toy("pictures", "majority"), tmp_path / "page.html")) < 200_000
    with opened(tmp_path / "page.html", "stage=filters") as page:
        expect(page.locator("#filters article")).to_have_count(12)
        outputs = page.locator("#filters article").last.locator(".output")
        expect(outputs).to_have_text(["hog", "blur(·, 11)", "<b>grey"])
        outputs.first.click()
        expect(page.locator("#enlarged")).to_contain_text("900 features")
        page.keyboard.press("Escape")
        outputs.last.click()
        expect(page.locator("#enlarged")).to_contain_text("300×200 pixels")
