import itertools
import re
import shutil

import pytest
from planted import fit, planted_lines

from sawe import SenseWord2Vec
from sawe.cli import main
from sawe.report import write_report

pytestmark = pytest.mark.slow
playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

TITLE = '</title><i>Letters & "notes"</i> {{ 7 * 7 }}'
HEADWORD = "#entry-view:visible h1"


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        pytest.skip("there is no chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def report(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    write_report(model, path, title=TITLE)
    return path


@pytest.fixture
def visit(browser, report):
    """Opens a report. A script error, a breach of its policy or any further request fails the test."""
    page, troubles = browser.new_page(viewport={"width": 1280, "height": 800}, has_touch=True), []
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("console", lambda message: troubles.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or troubles.append(request.url))

    def open_at(fragment="", path=report):
        page.goto(path.as_uri() + fragment)
        expect(page.locator("#start-notice")).to_have_count(0)
        return page

    yield open_at
    page.close()
    assert not troubles


def search(page, text):
    page.keyboard.press("/")
    page.keyboard.insert_text(text)
    return page.locator("#search-results bdi")


def test_the_overview_ranks_sorts_and_grows(visit, model):
    page = visit()
    words = page.locator("#overview-rows th")
    expect(words.first).to_have_text(model.most_ambiguous(1)[0][0])
    expect(words).to_have_count(100)
    page.click("#overview-more")
    expect(words).to_have_count(len(model.wv))
    page.get_by_role("button", name="Commonest").click()
    expect(words.first).to_have_text("set")


def test_each_line_names_its_source(visit, tmp_path):
    for year in (1901, 1902):
        (tmp_path / f"{year}.txt").write_text(f"In {year} the tide rose.\n" * 40)
    seeds = {"tide": {"early": "1901", "late": "1902"}}
    model = SenseWord2Vec(tmp_path, seeds=seeds, vector_size=8, epochs=30, sample=0, workers=1).train()
    write_report(model, tmp_path / "tide.html")
    page = visit("#/1901", tmp_path / "tide.html")
    expect(page.locator(".senses > cite")).to_have_text("Quoted from 1901.txt")
    expect(page.locator(".lines cite").first).to_have_text(re.compile(r"line \d+"))
    expect(page.locator("#corpus")).to_contain_text("400 words, from 1901.txt, 1902.txt. Ambiguity is")
    page = visit("#/tide", tmp_path / "tide.html")
    expect(page.locator(".lines cite")).to_contain_text(["1901.txt:", "1902.txt:"])


def test_an_entry_shows_each_sense(visit, model):
    sections = visit("#/bank").locator(".sense").all()
    for section, sense in zip(sections, model.senses("bank"), strict=True):
        expect(section.locator("h2")).to_have_text(sense.name)
        expect(section.locator(".size")).to_have_text(f"{sense.share:.0%} {sense.count} uses")
        expect(section.locator("dd")).to_have_text([", ".join(map(str, sense.keywords)), re.compile(".")])
        expect(section.locator("dd").last.locator("a")).to_have_count(len(sense.neighbors))
        expect(section.locator(".quotation")).to_have_text(sense.examples)
        expect(section.locator("mark")).to_have_text(["bank"] * len(sense.examples))


def test_search_by_keyboard(visit):
    page = visit()
    expect(search(page, "BANK")).to_have_text(["bank", "banker", "embank"])
    for key in ("ArrowUp", "ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(HEADWORD)).to_have_text("banker")
    for typed, meant in {"bnak": "bank", "cafe": "Café", "c#": "c#"}.items():
        expect(search(page, typed).first).to_have_text(meant)
        page.keyboard.press("Escape")
        expect(page.locator("#search-popup")).to_be_hidden()
    search(page, "set#17").first.click()
    expect(page.locator(".chosen .key")).to_have_text("set#17")
    expect(page.locator(".chosen")).to_be_in_viewport()
    page.evaluate("scrollTo(0, 0)")
    page.locator(".legend a").last.click()
    expect(page.locator(".chosen")).to_be_in_viewport()


def test_a_word_outside_the_report(visit):
    page = visit("#/bamk")
    expect(page.locator("#missing-near")).to_have_text("Similar words: bank")
    expect(search(page, "zebra")).to_have_count(0)
    page.keyboard.press("Enter")
    expect(page.locator("#missing-view:visible h1")).to_have_text("zebra")
    expect(visit("#/100%").locator("#missing-view:visible h1")).to_have_text("100%")


def test_back_returns_to_the_same_place(visit):
    page = visit()
    link = page.locator("#overview-rows a").nth(80)
    link.scroll_into_view_if_needed()
    word, position = link.text_content(), page.evaluate("scrollY")
    link.click()
    expect(page.locator(HEADWORD)).to_have_text(word)
    neighbor = page.locator(".sense dd a").last
    other = neighbor.text_content()
    neighbor.click()
    expect(page.locator(HEADWORD)).to_have_text(other)
    page.go_back()
    expect(page.locator(HEADWORD)).to_have_text(word)
    page.go_back()
    expect(link).to_be_visible()
    assert page.evaluate("scrollY") == position > 0


def test_arrows_step_through_the_words(visit, model):
    (first, _), (second, _) = model.most_ambiguous(2)
    page = visit(f"#/{first}")
    for key, word in {"ArrowRight": second, "ArrowLeft": first}.items():
        page.keyboard.press(key)
        expect(page.locator(HEADWORD)).to_have_text(word)


def test_a_point_and_its_line_light_up_together(visit):
    page = visit("#/bank")
    line, point = page.locator(".lines li").last, page.locator(".map .quoted").last
    line.hover()
    expect(point).to_have_class("quoted lit")
    page.locator(HEADWORD).hover()
    expect(page.locator(".lit")).to_have_count(0)
    point.hover(force=True)
    lit = page.locator(".map .quoted.lit")  # this point, or one that lies under it
    assert lit.bounding_box()["x"] == pytest.approx(point.bounding_box()["x"], abs=6)
    line = page.locator(".lines li").nth(
        lit.evaluate("p => [...document.querySelectorAll('.quoted')].indexOf(p)")
    )
    expect(line).to_have_class("lit")
    expect(page.locator("figcaption .quotation")).to_have_text(line.locator(".quotation").text_content())


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_eighteen_senses_all_look_different(visit, scheme):
    page = visit("#/set")
    page.emulate_media(color_scheme=scheme)
    looks = page.locator(".map g > path:first-child").evaluate_all(
        "points => points.map(point => getComputedStyle(point).fill + point.getAttribute('d'))"
    )
    assert len(set(looks)) == len(looks) == 18


def test_text_stays_text(visit, model, awkward):
    page = visit()
    assert page.title() == page.text_content("#overview-view h1") == TITLE
    page.click("#overview-more")
    links = page.locator("#overview-rows a").evaluate_all(
        "links => links.map(link => [escape(link.textContent), link.hash])"
    )
    addresses = dict(links)
    assert len(set(addresses.values())) == len(model.wv)
    for word in awkward:
        # JavaScript's escape() carries lone surrogates out of the browser unchanged.
        units = re.findall("....", str(word).encode("utf-16-be", "surrogatepass").hex())
        escaped = page.evaluate("text => escape(unescape(text))", "".join(f"%u{unit}" for unit in units))
        page.evaluate("address => location.hash = address", addresses[escaped])
        expect(page.locator(".key").first).to_have_attribute(
            "href", re.compile(f"^{re.escape(addresses[escaped])}/")
        )
        assert page.locator(HEADWORD).evaluate("heading => escape(heading.textContent)") == escaped
        examples = [example for sense in model.senses(word) for example in sense.examples]
        assert page.locator(".quotation").all_text_contents() == examples != []
        assert set(page.locator("mark").all_text_contents()) == {str(word).encode(errors="replace").decode()}
    assert page.locator("main :is(img, script, i)").count() == 0


def test_the_policy_runs_no_script_but_the_pages_own(browser, report, tmp_path):
    altered = tmp_path / "altered.html"
    extra = b"<script>document.title = 'run'</script></body>"
    altered.write_bytes(report.read_bytes().replace(b"</body>", extra))
    page = browser.new_page()
    page.goto(altered.as_uri())
    expect(page.locator("#overview-view")).to_be_visible()
    assert page.title() == TITLE
    page.close()


def test_a_file_that_was_cut_short_says_so(visit, report, tmp_path):
    (tmp_path / "cut.html").write_bytes(report.read_bytes()[:-400])
    page = visit("", tmp_path / "cut.html")
    page.click("#overview-more")
    page.locator("#overview-rows a").last.click()
    expect(page.locator("#damaged-view")).to_be_visible()


def test_nothing_overflows_a_phone(visit):
    visit().set_viewport_size({"width": 340, "height": 640})
    for fragment, view in {"#/": "overview", "#/set": "entry", "#/" + "long" * 40: "missing"}.items():
        page = visit(fragment)
        expect(page.locator(f"#{view}-view")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_word_that_was_not_examined_says_so(visit):
    page = visit("#/rare")
    expect(page.locator(".headword p")).to_have_text("not examined · 6 uses")
    expect(page.locator("#entry-view .notice")).to_contain_text("Too rare to examine")
    expect(page.locator(".sense header")).to_have_text("All uses, in any senserare#06 uses")


def test_no_examples_and_no_split_word(visit, bare_model, tmp_path):
    write_report(bare_model, tmp_path / "bare.html", ["bank"])
    page = visit("", tmp_path / "bare.html")
    page.click("#overview-rows a")
    expect(page.locator("#entry-view .notice")).to_contain_text(
        ["Collapsed to one sense", "no example lines"]
    )
    expect(page.locator(".sense dt")).to_have_text(["Keywords", "Neighbors"])
    expect(page.locator(".sense a:not(.key), .map, .lines")).to_have_count(0)


def test_no_other_word_or_sense_opens_unannounced(visit):
    page = visit()
    expect(search(page, "anker").first).to_have_text("banker")
    expect(page.locator("#search-status")).to_contain_text("“anker” is not in this report")
    page.keyboard.press("Enter")
    expect(page.locator("#missing-view:visible h1")).to_have_text("anker")
    expect(visit("#/bank/9").get_by_role("alert")).to_contain_text("There is no sense bank#9")
    expect(visit("#/bank/1").get_by_role("alert")).to_have_count(0)


def test_focus_follows_a_choice_and_a_reload_keeps_the_state(visit):
    page = visit("#/set")
    page.locator(".legend a").nth(9).press("Enter")
    expect(page.locator(".chosen h2")).to_be_focused()
    page.get_by_role("button", name="Excerpts").click()
    page.reload()
    expect(page.get_by_role("button", name="Excerpts")).to_have_attribute("aria-pressed", "true")
    page.click(".home")
    page.get_by_role("button", name="A to Z").click()
    page.click("#overview-more")
    link = page.locator("#overview-rows a").nth(100)
    expect(link).to_be_focused()
    word, position = link.text_content(), page.evaluate("scrollY")
    page.reload()
    expect(link).to_have_text(word)
    expect(link).to_be_focused()
    assert page.evaluate("scrollY") == position > 0


@pytest.mark.parametrize("width", [375, 900])
def test_a_tapped_line_is_still_lit_at_the_map(visit, width):
    page = visit("#/set")
    page.set_viewport_size({"width": width, "height": 700})
    line = page.locator(".lines li").last
    line.tap()
    line.get_by_role("button", name="Show on the map").tap()
    expect(page.locator(".map .quoted.lit")).to_be_in_viewport()
    expect(page.locator("figcaption .quotation")).to_have_text(line.locator(".quotation").text_content())
    expect(page.locator("figcaption")).to_be_in_viewport(ratio=1)
    page.get_by_role("button", name="Go to this line").tap()
    expect(line).to_be_in_viewport()
    targets = page.locator(":is(button, .legend a, .lines li, .key, .headword a):visible")
    assert min(targets.evaluate_all("all => all.map(each => each.getBoundingClientRect().height)")) >= 44


@pytest.mark.parametrize("word", ["set", "bank"])
def test_the_caption_is_on_screen_and_no_label_covers_a_mark(visit, word):
    page = visit(f"#/{word}")
    expect(page.locator("figcaption")).to_be_in_viewport(ratio=1)
    boxes = "all => all.map(each => each.getBoundingClientRect().toJSON())"
    labels, marks = (page.locator(f".map {tag}").evaluate_all(boxes) for tag in ("text", "path"))
    assert labels
    for a, b in itertools.product(labels, marks):
        assert (
            a["right"] < b["left"]
            or b["right"] < a["left"]
            or a["bottom"] < b["top"]
            or b["bottom"] < a["top"]
        )


def test_corrections_survive_a_reload_and_are_applied_by_the_command(visit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "c.txt").write_text("\n".join(map(" ".join, planted_lines())))
    model = fit("c.txt")
    model.name_sense("bass#1", "taken")
    model.save("m.sawe", examples=True)
    write_report(model, tmp_path / "r.html")
    page = visit("#/bass", tmp_path / "r.html")
    page.get_by_role("button", name="Correct").click()
    for name, problem in {"taken": "Another sense", "7": "cannot be a number", "<i>a/b": ""}.items():
        page.locator("#name-0").clear()
        page.locator("#name-0").press_sequentially(name)
        page.keyboard.press("Enter")
        expect(page.locator(".problem").first).to_contain_text(problem)
    page.select_option("#merge-2", "1")
    page.select_option("[id='move-0.0']", "1")
    expect(page.locator("[id='move-0.0']")).to_be_focused()
    page.reload()
    expect(page.locator("#edit-count")).to_have_text("3 corrections")
    expect(page.locator(".sense h2").first).to_have_text("<i>a/b")
    expect(page.locator(".sense").nth(1).locator(".moved")).to_have_text("moved from #0")
    with page.expect_download() as download:
        page.click("#edit-save")
    download.value.save_as("corrections.json")

    assert main(["correct", "m.sawe", "corrections.json", "--corpus", "c.txt"]) == 0
    after = SenseWord2Vec.load("m.sawe")
    assert [(sense.key, sense.name) for sense in after.senses("bass")] == [
        ("bass#0", "<i>a/b"),
        ("bass#1", "taken"),
    ]
    assert model.senses("bass")[0].examples[0] in map(str, after.concordance("bass#taken", "c.txt"))
    page.once("dialog", lambda dialog: dialog.accept())
    page.click("#edit-discard")
    expect(page.locator("#edit-bar")).to_be_hidden()
    expect(page.locator(".moved")).to_have_count(0)
