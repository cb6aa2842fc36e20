"""Pictures of hypotheses, and the report as a browser shows it."""

import runpy
import shutil
from pathlib import Path
from random import Random
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect, sync_playwright

import abduce
import seasons
from abduce import season
from abduce.cli import main
from abduce.soccer.pitch import picture
from abduce.soccer.pitch_layout import strokes

ROOT = Path(__file__).parent.parent
STATUSES = ("observed", "assumed", "expected")
MARKUP = "</script></title><img src=x onerror=alert(1)>\"'&amp;$title"


def step(action, args, status="observed", *places, team="us"):
    event = dict(zip(("x", "y", "end_x", "end_y"), places, strict=False), team=team)
    return SimpleNamespace(action=action, args=tuple(args), status=status, event=places and event)


def story(*steps, names=None):
    fields = {"tactic": "move", "args": ("A", None), "team": "us", "belief": 0.5}
    return SimpleNamespace(**fields, names=names or {}, steps=steps)


def ends(*steps):
    return [(stroke.start, stroke.end) for stroke in strokes(story(*steps))]


def arrows(svg):
    groups = ElementTree.fromstring(svg).findall(".//*[@class]")
    return [(group.get("class"), group[0].get("stroke-dasharray")) for group in groups]


def test_an_unseen_step_joins_its_neighbours():
    first, last = (
        step("pass", "AB", "observed", 10, 10, 20, 20),
        step("shot", "C", "observed", 90, 30),
    )
    assert ends(first, step("pass", "BC", "assumed"), last)[1:] == [
        (20 + 20j, 90 + 30j),
        (90 + 30j, 105 + 34j),
    ]


def test_an_expected_pass_meets_a_run_and_an_observed_one_is_never_sketched():
    known = (
        step("pass", "AB", "observed", 10, 10, 20, 20),
        step("run", "A", "observed", 10, 10, 40, 5),
    )
    assert ends(*known, step("pass", "BA", "expected"))[2] == (20 + 20j, 40 + 5j)
    assert ends(step("pass", "AB", "observed", 10, 10)) == [(10 + 10j, None)]


def test_an_expected_shot_is_within_range():
    steps = step("pass", "AB", "observed", 10, 10, 20, 34), step("shot", "B", "expected")
    assert ends(*steps)[1] == (87 + 34j, 105 + 34j)


def test_an_opponents_step_is_turned_round():
    assert ends(step("pass", "XY", "observed", 5, 8, 25, 8, team="them")) == [(100 + 60j, 80 + 60j)]


def test_the_right_touchline_is_at_the_bottom():
    svg = ElementTree.fromstring(picture(story(step("pass", "AB", "observed", 10, 5, 90, 60))))
    discs = [g.get("transform")[10:-1].split(",") for g in svg.findall(".//{*}g[{*}title]")]
    (ax, ay), (bx, by) = (map(float, disc) for disc in discs)
    assert ax < bx
    assert ay > by


def test_no_positions_no_picture():
    events = [{"action": "pass", "args": pair, "time": 1} for pair in ([7, 9], [9, 7])]
    assert picture(abduce.loads(seasons.TACTICS).scan(events)[0]) is None


def test_any_steps_make_a_well_formed_picture():
    random = Random(0)
    values = [0, 50, 50, 52.5, 68, 105, -1e308, 10**400, float("nan"), None, "12", "far"]
    for _ in range(400):
        steps = [
            step(
                random.choice(["pass", "carry", "run", "shot", "duel"]),
                random.choices(["A", "B", None], k=random.randrange(4)),
                random.choice(STATUSES),
                *random.choices(values, k=random.choice([0, 2, 4, 4])),
                team=random.choice(["us", "us", "them"]),
            )
            for _ in range(random.randrange(6))
        ]
        if svg := picture(story(*steps, names={"A": MARKUP, "B": " \x00\ud800"})):
            assert ElementTree.fromstring(svg.encode())[0].text == f"Move: {MARKUP}, ?"
            assert "nan" not in svg


def test_the_picture_in_the_docs_tells_all_three_statuses_apart(capsys):
    runpy.run_path(ROOT / "examples" / "picture.py")
    drawn = arrows(capsys.readouterr().out)
    assert drawn == arrows((ROOT / "docs" / "attack.svg").read_text(encoding="utf-8"))
    assert set(dict(drawn)) == set(STATUSES)
    assert len(set(dict(drawn).values())) == 3


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("needs chromium or google-chrome on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, tmp_path, monkeypatch):
    """Opens report.html. It must raise no error or alert, and ask for nothing else."""
    seasons.set_up(tmp_path)
    monkeypatch.chdir(tmp_path)
    address, trouble = (tmp_path / "report.html").as_uri(), []

    def visit(**settings):
        page = browser.new_page(offline=True, **settings)
        for kind in ("pageerror", "console", "dialog"):
            page.on(kind, lambda what: trouble.append(what))
        page.on("request", lambda request: request.url == address or trouble.append(request))
        page.goto(address)
        return page

    yield visit
    for context in browser.contexts:
        context.close()
    assert not trouble


def test_from_the_league_to_one_move(visit):
    assert main(["report", "own.tac", "league"]) == 0
    page = visit()
    cards = page.locator("#cards .card")
    expect(cards).to_have_count(9)
    expect(page.locator("tbody tr", has_text="Reds").locator("td")).to_have_text(
        ["2", "1.0", "0.5"]
    )

    page.get_by_role("button", name="Reds").click()
    expect(page.locator(".tile .name")).to_have_text(["One two2", "Long ball1"])
    page.locator(".tile").first.click()
    expect(page.locator(".focus .move")).to_have_count(2)
    expect(page.locator(".focus")).to_contain_text("There and back.")
    expect(page.locator("#timeline .scored")).to_have_count(2)
    page.locator("#timeline .mark").last.dispatch_event("click")
    for words in ("47′", "Reds against Real Blues", "Ann Smith passes to Zoë", "led to a goal"):
        expect(page.locator("dialog")).to_contain_text(words)
    page.keyboard.press("Escape")

    page.go_back()
    expect(cards).to_have_count(3)
    page.get_by_role("button", name="Clear").click()
    page.select_option("[name=player]", "Bo Smith")
    page.select_option("[name=result]", "goal")
    expect(cards).to_have_count(2)

    page.get_by_role("button", name="Clear").click()
    page.select_option("[name=match]", "0")
    expect(page.locator(".versus > *")).to_have_text(["RedsReal Blues", "2One two0", "0Long ball1"])


def test_statuses_look_different(visit):
    example = runpy.run_path(ROOT / "examples" / "picture.py")
    found = season.scan(example["kb"], [("a", example["events"])], unfinished=True, min_belief=0.1)
    found.save("report.html")
    card = visit().locator("#cards .card").first
    expect(card.locator(".tag")).to_have_text(["broke off", "assumed", "expected", "expected"])
    look = "line => [getComputedStyle(line).stroke, getComputedStyle(line).strokeDasharray]"
    looks = [card.locator(f"g.{status} path").first.evaluate(look) for status in STATUSES]
    assert [len(set(aspect)) for aspect in zip(*looks, strict=True)] == [3, 3]


def test_names_stay_text_and_a_skipped_file_is_owned_up_to(visit):
    events = seasons.match(MARKUP, "Reds", {MARKUP: (MARKUP, "B"), "Reds": "CD"})
    season.scan("own.tac", [("<i>", events), "<b>.csv"], on_skip=print).save("report.html")
    page = visit(viewport={"width": 380, "height": 700})
    expect(page.locator("#cards li").first).to_have_text(f"{MARKUP} passes to B")
    expect(page.locator(".team h2").first).to_have_text(MARKUP)
    expect(page.locator(".warning")).to_contain_text("<b>.csv could not be read")
    assert page.title().startswith(f"{MARKUP} v Reds")
    assert not page.locator("img, i").count()
    assert page.evaluate("document.documentElement.scrollWidth") == 380


def test_a_long_report_comes_a_page_at_a_time_and_prints_whole(visit):
    events = seasons.match("Reds", "Real Blues")
    season.scan("own.tac", [(f"round {n}", events) for n in range(45)]).save("report.html")
    page = visit()
    expect(page.locator("#count")).to_have_text("60 of 135 moves")
    page.click("#more")
    expect(page.locator("#cards .card")).to_have_count(120)
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(page.locator("#cards .card")).to_have_count(135)
    expect(visit(java_script_enabled=False).locator(".card svg")).to_have_count(100)


def test_an_own_goal_counts_for_the_other_team(visit):
    *events, shot = seasons.match("Reds", "Real Blues")
    found = season.scan("own.tac", [("a", [*events, shot | {"action": "own_goal"}])])
    assert found[-1].outcome is None
    found.save("report.html")
    expect(visit().locator(".scored")).to_have_text(["Goal for Reds", "Goal for Real Blues"])


def test_a_report_of_nothing_says_so(visit):
    assert main(["report", "own.tac", "league/a.csv", "--team", "reds", "--tactic", "long"]) == 1
    expect(visit().locator("#count")).to_have_text("0 moves")
