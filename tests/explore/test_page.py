"""The page in a browser."""

from contextlib import contextmanager

import numpy as np
import pytest
from playwright.sync_api import expect

import gpvision
from gpvision.gp import Cases, Language, Program, Team
from gpvision.harness import registry
from gpvision.harness.contracts import FilterNode, Specimens
from gpvision.harness.models import teams_of, with_teams
from tests.test_every_method import fitted_on_toy


@pytest.fixture(scope="module")
def opened(browser):
    """Open a file, and afterwards check that it logged no error and asked the network for nothing."""

    @contextmanager
    def open_page(path):
        page, problems = browser.new_page(viewport={"width": 1400, "height": 900}), []
        page.on("console", lambda message: problems.append(message.text))
        page.on("pageerror", problems.append)
        page.on(
            "request", lambda sent: sent.url.startswith(("data:", path.as_uri())) or problems.append(sent.url)
        )
        page.goto(path.as_uri())
        yield page
        page.close()
        assert problems == []

    return open_page


def test_a_runs_page(motion_run, opened, tmp_path):
    gpvision.explorer(motion_run.folder, tmp_path / "page.html")
    front = gpvision.load(motion_run.models()["room/paper/1"]).team.evolutions[0].front
    with opened(tmp_path / "page.html") as page:
        page.select_option("#model", label="room/paper/1")
        heat = page.locator("#inspector .heat image").last
        of_root, leaf = heat.get_attribute("href"), page.locator(".node.input, .node.region").first
        leaf.click()
        expect(page.locator("#inspector h2")).to_have_text(leaf.text_content())
        expect(page.locator("#inspector .histograms")).to_contain_text("moving")
        assert heat.get_attribute("href") != of_root
        assert page.locator("#inspector .cutout rect").count() > 0

        frame = page.locator("#frames img").get_attribute("src")
        page.locator("#frames input").press("End")
        page.locator("#frames input").press("ArrowLeft")
        assert page.locator("#frames img").get_attribute("src") != frame

        page.locator("#front .point").nth(1).click()
        chosen = f"room/paper/1/tree1/size{len(front[1])}"
        expect(page.locator("#program")).to_contain_text(chosen)
        expect(page.locator("#take")).to_contain_text(f"--program {chosen} --to gpv")
        expect(page.locator("#take pre").last).to_have_text(str(front[1]))


def test_a_team_with_a_large_tree_and_odd_names(opened, tmp_path, monkeypatch):
    names = ['</script><img src="x">', "{{ 7 * 7 }} &amp;"]
    language, text = Language(["add", "div"], 2, names), "Att[0]"
    for depth in range(7):
        text = f"add({text}, div({text}, Att[{depth % 2}]))"
    programs = [Program.parse(each, language) for each in (text, "Att[1]")]
    team = Team(programs, [[-1, 1], [-9, 9]], [[1], [2]], [0])
    toy = registry.task("rainfall").toy()
    model = registry.method_class("rainfall", "gp")(population=10, generations=0).fit(*toy.training)
    model = with_teams(model, dict.fromkeys(teams_of(model), team))
    cases = np.random.default_rng(0).normal(size=(50, 2))
    specimens = Specimens(Cases.of(cases), (cases[:, 0] > 0).astype(int), ("<b>no", "<i>yes"))
    monkeypatch.setattr(type(registry.task("rainfall")), "data_to_explore", lambda *_: cases)
    monkeypatch.setattr(type(registry.task("rainfall")), "specimens", lambda *_: specimens)
    gpvision.explorer(model, tmp_path / "page.html")
    with opened(tmp_path / "page.html") as page:
        nodes, shown = page.locator(".node"), page.locator(".node").count()
        assert 20 < shown < 100
        page.locator(".fold[aria-expanded=false]").first.click()
        expect(nodes).to_have_count(shown + 2)
        page.click("#unfold")
        expect(nodes).to_have_count(len(programs[0]))
        before = nodes.first.bounding_box()["width"]
        page.click("#zoom-in")
        assert nodes.first.bounding_box()["width"] > before

        page.get_by_role("button", name="tree 2").click()
        expect(nodes).to_have_text([names[1]])
        expect(page.locator("#usage")).to_contain_text(names[0])
        expect(page.locator("#worst")).to_contain_text("<b>no")
        page.get_by_role("button", name="Σ team").click()
        expect(page.locator("#inspector h2")).to_have_text("The team's score")


@pytest.mark.parametrize(("task", "method"), [("pictures", "majority"), ("rainfall", "gp")])
def test_filters_with_and_without_teams(task, method, opened, tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    grey = FilterNode("<b>grey", rng.random((400, 600)))
    blurs = [FilterNode("blur", rng.random((400, 600)), (grey, FilterNode(str(k)))) for k in range(30)]
    filters = [(f"plane {k}", FilterNode("hog", np.arange(900.0), (blur,))) for k, blur in enumerate(blurs)]
    monkeypatch.setattr(type(registry.task(task)), "filters", lambda *_: filters)
    monkeypatch.setattr(type(registry.task(task)), "data_to_explore", lambda *_: None)
    monkeypatch.setattr("gpvision.explore.page.MODEL_PIXELS", 300_000)
    model = fitted_on_toy(task, method)
    assert len(gpvision.explorer(model, tmp_path / "page.html")) < 400_000
    with opened(tmp_path / "page.html") as page:
        expect(page.locator("#filters article")).to_have_count(30)
        captions = page.locator("#filters article").last.locator("figcaption")
        expect(captions).to_have_text(["hog", "blur(·, 29)", "<b>grey"])
        expect(page.locator("#stage")).to_be_visible(visible=bool(teams_of(model)))
        captions.first.click()
        expect(page.locator("#enlarged")).to_contain_text("900 features")
        page.click("#enlarged")
        captions.last.click()
        expect(page.locator("#enlarged")).to_contain_text("600×400 pixels")
