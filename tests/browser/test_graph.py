import re
import struct
from itertools import combinations
from types import SimpleNamespace
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import serious_faults
from tests.browser.firefox import is_firefox, take_download
from tests.harness import Team, eventually, record

REDIS, REMINDER = "1. Keep carts in Redis", "3. Remind shoppers of abandoned carts"
POSTGRES = "4. Move carts to Postgres"
PLUGINS = 14

# Cytoscape itself keeps its instance on the container. It is only read, to know where things are.
_DRAWN = """(container) => {
    const cy = container._cyreg?.cy;
    if (!cy) return {zoom: 0, nodes: {}, edges: []};
    const title = (node) => node.data("label").replaceAll("\\n", " ");
    return {
        zoom: cy.zoom(),
        nodes: Object.fromEntries(cy.nodes(":visible").map((node) => [title(node), {
            at: node.renderedPosition(),
            box: node.renderedBoundingBox({includeLabels: false}),
            classes: node.classes(),
            caption: node.data("caption"),
            opacity: node.effectiveOpacity(),
        }])),
        edges: cy.edges(":visible").map((edge) => ({
            verb: edge.data("label"),
            at: edge.renderedMidpoint(),
            box: edge.renderedBoundingBox({includeEdges: false, includeOverlays: false}),
        })),
    };
}"""


class Panel:
    def __init__(self, page):
        self.page = page
        self.root = page.get_by_role("region", name="Graph", exact=True)
        self.canvas = self.root.locator(".graph-canvas")
        self.selection = self.root.get_by_role("region", name="Selection")
        self.notes = self.root.get_by_role("status")

    def drawn(self):
        return SimpleNamespace(**self.canvas.evaluate(_DRAWN))

    def showing(self, count):
        """Wait until the canvas shows that many memories."""
        eventually(lambda: len(self.drawn().nodes) == count, 30)
        return self.drawn()

    def button(self, name):
        return self.root.get_by_role("button", name=name)

    def click_node(self, title):
        self.canvas.click(position=self.drawn().nodes[title]["at"])

    def click_edge(self, verb):
        self.canvas.click(position=next(e["at"] for e in self.drawn().edges if e["verb"] == verb))

    def export(self, kind):
        button = self.button(f"Export as {kind}")
        if is_firefox(self.page):
            button.click()
            return take_download(self.page)
        with self.page.expect_download() as started:
            button.click()
        return started.value.suggested_filename, started.value.path().read_bytes()


@pytest.fixture(scope="module")
def platform(server):
    """A hub whose plug-ins also lean on one another, a chain behind one, and two lone pairs."""
    writer = Team(server).member("writer")

    def leaning(title, *on, **fields):
        return record(title, " ".join(f"This depends on [it]({each}.md)." for each in on), **fields)

    texts = {
        "core": record("Core", "The core loads plug-ins."),
        "theme": leaning("Theme", "plugin-0", status="Proposed"),
        "icons": leaning("Icons", "theme", status="Rejected"),
        "bank": record("Bank", "Payments go through one bank."),
        "refunds": leaning("Refunds", "bank"),
        "logs": record("Logs", "Logs are kept for a month.", date="2020-01-01"),
        "alerts": leaning("Alerts", "logs", date="2020-01-01"),
        "plugin-0": leaning("Plugin 0", "core"),
    } | {
        f"plugin-{n}": leaning(f"Plugin {n}", "core", f"plugin-{n - 1}") for n in range(1, PLUGINS)
    }
    writer.send_documents({f"{name}.md": text for name, text in texts.items()})
    ids = {ref.removesuffix(".md"): memory.id for ref, memory in writer.by_ref().items()}
    return SimpleNamespace(writer=writer, namespace=writer.namespace, ids=ids)


@pytest.fixture(scope="module")
def network(server):
    """A record that is amended and then built on, and another that is replaced."""
    writer = Team(server).member("writer")
    years = {"Ranges": 2017, "Zones": 2018, "Subnets": 2019, "Peering": 2020, "Routes": 2021}
    texts = {name: record(name, f"{name}.", date=f"{year}-01-01") for name, year in years.items()}
    writer.send_documents(
        {f"{name}.md": text for name, text in texts.items()} | {"Cables.md": "# Cables\n\nCopper."}
    )
    ids = {ref.removesuffix(".md"): memory.id for ref, memory in writer.by_ref().items()}
    writer.link(ids["Subnets"], "SUPERSEDES", ids["Ranges"], partial=True)
    for source, type_, target in (
        ("Ranges", "DEPENDS_ON", "Cables"),
        ("Zones", "DEPENDS_ON", "Ranges"),
        ("Subnets", "DEPENDS_ON", "Ranges"),
        ("Peering", "DEPENDS_ON", "Zones"),
        ("Routes", "SUPERSEDES", "Zones"),
    ):
        writer.link(ids[source], type_, ids[target])
    return SimpleNamespace(writer=writer, ids=ids)


def captions(drawn):
    def words(image):
        return " ".join(re.sub("<[^>]*>", "", unquote(image.partition(",")[2])).split())

    return {title: words(node["caption"]) for title, node in drawn.nodes.items()}


def all_in_view(panel):
    size = panel.canvas.bounding_box()
    return all(
        0 <= box["x1"] < box["x2"] <= size["width"] and 0 <= box["y1"] < box["y2"] <= size["height"]
        for box in (node["box"] for node in panel.drawn().nodes.values())
    )


def size_of(picture):
    return struct.unpack(">II", picture[16:24])


def overlapping(nodes):
    def meet(a, b):
        return a["x1"] < b["x2"] and b["x1"] < a["x2"] and a["y1"] < b["y2"] and b["y1"] < a["y2"]

    return [(a, b) for a, b in combinations(nodes, 2) if meet(nodes[a]["box"], nodes[b]["box"])]


def test_a_reader_clicks_an_edge_and_sees_why_it_is_there(visit, shop):
    panel = Panel(visit(shop.reader, f"#/memory/{shop.ids[1]}"))
    nodes = panel.showing(3).nodes
    assert set(nodes[REDIS]["classes"]) == {"focus", "superseded"}
    legend = panel.root.get_by_role("list", name="Legend").get_by_role("listitem")
    expect(legend).to_have_text(["depends on", "supersedes", "superseded"])

    panel.click_edge("depends on")
    expect(panel.selection).to_contain_text("listens for Redis's expiry events")
    expect(panel.selection).to_contain_text(re.compile(r"Stated · \d+% confidence"))
    expect(panel.selection.get_by_role("button")).to_have_text(["×"])

    panel.page.reload()
    expect(panel.selection).to_contain_text(f"{REMINDER} depends on {REDIS}")
    panel.showing(3)
    panel.click_node(POSTGRES)
    panel.selection.get_by_role("link", name="Open").click()
    assert "focus" in panel.showing(2).nodes[POSTGRES]["classes"]


def test_the_slider_goes_back_in_time_and_nothing_moves(visit, shop):
    panel = Panel(visit(shop.reader, f"#/graph?namespace={shop.namespace}"))
    now = panel.showing(3).nodes
    slider = panel.root.get_by_role("slider", name="Time")

    slider.press("ArrowLeft")
    slider.press("ArrowLeft")
    before = panel.showing(2)
    assert "at=2025-04-22" in panel.page.url
    assert before.nodes[REDIS]["classes"] == ["current"]
    assert [edge["verb"] for edge in before.edges] == ["depends on"]
    assert all(node["at"] == now[title]["at"] for title, node in before.nodes.items())

    name, text = panel.export("Mermaid")
    assert name == "teamlore-graph-2025-04-22.mmd"
    assert text.startswith(b"---\ntitle: As of 22 Apr 2025\n---\nflowchart")
    assert b"Redis" in text
    assert b"Postgres" not in text
    assert b"superseded" not in text

    panel.root.get_by_label("As of").fill("2024-01-01")
    expect(panel.notes).to_have_text("None of this existed on 1 Jan 2024.")
    panel.root.get_by_label("As of").fill("2025-09-15")
    assert panel.showing(3).nodes[REDIS]["classes"] == ["superseded"]
    panel.button("Now").click()
    expect(panel.page).not_to_have_url(re.compile("at="))


def test_an_earlier_day_of_a_map_that_is_cut_short_shows_what_held_then(visit, writer):
    writer.send_documents(
        {
            "bank.md": record("Bank", "One bank takes payments.", date="2020-01-01"),
            "cash.md": record("Cash", "This depends on [it](bank.md).", date="2020-02-01"),
            "fax.md": record("Fax", "Orders come by fax.", status="Rejected", date="2020-03-01"),
            "logs.md": record("Logs", "Logs are kept for a month."),
            "alerts.md": record("Alerts", "This depends on [it](logs.md)."),
            "pager.md": record("Pager", "This depends on [it](logs.md)."),
        }
    )
    ids = {ref: memory.id for ref, memory in writer.by_ref().items()}
    writer.link(ids["fax.md"], "INFLUENCES", ids["cash.md"])
    writer.link(ids["logs.md"], "SUPERSEDES", ids["fax.md"])
    panel = Panel(visit(writer, f"#/graph?namespace={writer.namespace}&nodes=3"))
    expect(panel.notes).to_contain_text("Cut short at 3 memories.")

    panel.root.get_by_label("As of").fill("2021-01-01")

    eventually(lambda: set(panel.drawn().nodes) == {"Bank", "Cash", "Fax"}, 30)
    assert panel.drawn().nodes["Fax"]["classes"] == ["rejected"]


def test_cards_tell_only_what_was_known_on_the_day(visit, network):
    panel = Panel(visit(network.writer, f"#/memory/{network.ids['Cables']}"))
    assert captions(panel.showing(2)) == {
        "Cables": "Undated",
        "Ranges": "2017 · partly superseded+2",
    }
    panel.click_node("Ranges")
    expect(panel.selection).to_contain_text("Partly superseded")
    assert b"Ranges (partly superseded)" in panel.export("Mermaid")[1]

    panel.root.get_by_label("As of").fill("2018-06-01")
    eventually(lambda: captions(panel.drawn())["Ranges"] == "1 Jan 2017+1", 30)
    expect(panel.selection).not_to_contain_text("superseded")
    expect(panel.notes).to_have_text("1 memory is undated, and may not have existed yet.")
    panel.button("Expand (1 more)").click()
    assert captions(panel.showing(3))["Zones"] == "1 Jan 2018"


def test_an_early_day_of_a_large_map_is_in_view_and_its_picture_is_cropped(visit, platform):
    view = f"#/graph?namespace={platform.namespace}"
    panel = Panel(visit(platform.writer, view, viewport={"width": 900, "height": 600}))
    panel.showing(len(platform.ids))
    assert not all_in_view(panel)
    size = panel.canvas.bounding_box()["height"]

    panel.root.get_by_role("slider", name="Time").press("Home")
    assert panel.showing(2).zoom >= 0.8
    assert all_in_view(panel)
    assert panel.canvas.bounding_box()["height"] == size
    assert size_of(panel.export("PNG")[1])[1] < 400


def test_on_a_phone_nothing_covers_anything(visit, network):
    view = f"#/memory/{network.ids['Subnets']}"
    panel = Panel(visit(network.writer, view, viewport={"width": 390, "height": 500}))
    edges = {edge["verb"]: edge for edge in panel.showing(2).edges}
    assert set(edges) == {"depends on", "partly supersedes"}
    assert overlapping(edges) == []

    panel.canvas.evaluate("(canvas) => canvas.scrollIntoView({block: 'end'})")
    canvas = panel.canvas.bounding_box()
    legend = panel.root.get_by_role("list", name="Legend").bounding_box()
    assert legend["y"] >= canvas["y"] + canvas["height"] - 1

    whole = size_of(panel.export("PNG")[1])
    panel.root.get_by_role("slider", name="Time").press("Home")
    panel.showing(1)
    assert size_of(panel.export("PNG")[1])[1] < whole[1]


def test_dependants_are_counted_once_they_have_come_and_no_card_fades(visit, network):
    panel = Panel(visit(network.writer, f"#/memory/{network.ids['Ranges']}"))
    panel.showing(4)
    panel.page.route(re.compile("/v1/graph.*impact="), lambda route: route.abort())
    panel.click_node("Ranges")
    panel.button("Everything that depends on it").click()
    expect(panel.root.get_by_role("alert")).to_be_visible()
    expect(panel.notes).not_to_contain_text("depend")

    panel.page.unroute_all()
    panel.button("Try again").click()
    expect(panel.notes).to_contain_text(
        "2 memories depend on “Ranges”, besides 1 that is superseded or rejected."
    )
    panel.showing(5)
    panel.click_node("Zones")
    panel.button("Expand (1 more)").click()
    nodes = panel.showing(6).nodes
    affected = {title for title, node in nodes.items() if "affected" in node["classes"]}
    assert affected == {"Subnets", "Peering"}
    assert {node["opacity"] for node in nodes.values()} == {1}


def test_a_hub_stays_readable_and_unfolds_its_cross_links_on_demand(visit, platform):
    panel = Panel(visit(platform.writer, f"#/memory/{platform.ids['core']}?nodes=8&large=true"))
    panel.showing(8)
    expect(panel.notes).to_contain_text("Cut short at 8 memories.")
    panel.button("Show more").click()

    drawn = panel.showing(1 + PLUGINS)
    assert drawn.zoom >= 0.8
    assert overlapping(drawn.nodes) == []
    assert len(drawn.edges) == PLUGINS
    expect(panel.notes).to_have_text(
        f"{PLUGINS - 1} cross-links show when you point at either end."
    )
    panel.click_node("Plugin 5")
    eventually(lambda: len(panel.drawn().edges) == PLUGINS + 2, 30)


def test_expanding_a_node_and_asking_what_depends_on_it(visit, platform):
    panel = Panel(visit(platform.writer, f"#/memory/{platform.ids['icons']}"))
    assert "proposed" in panel.showing(2).nodes["Theme"]["classes"]

    panel.click_node("Theme")
    panel.button("Expand (1 more)").click()
    panel.showing(3)
    panel.click_node("Plugin 0")
    panel.button("Everything that depends on it").click()
    expect(panel.notes).to_contain_text(
        f"{PLUGINS} memories depend on “Plugin 0”, besides 1 that is superseded or rejected."
    )
    panel.showing(PLUGINS + 2)

    panel.page.go_back()
    panel.showing(3)
    panel.button("Start over").click()
    panel.showing(2)


def test_a_map_packs_its_clusters_and_leaves_the_wheel_to_the_page(visit, platform):
    view = f"#/graph?namespace={platform.namespace}"
    panel = Panel(visit(platform.writer, view, viewport={"width": 900, "height": 420}))
    drawn = panel.showing(len(platform.ids))
    assert overlapping(drawn.nodes) == []
    assert drawn.zoom >= 0.8

    panel.canvas.hover(position={"x": 5, "y": 5})
    top = panel.canvas.bounding_box()["y"]
    panel.page.mouse.wheel(0, 60)
    eventually(lambda: panel.canvas.bounding_box()["y"] < top, 30)
    assert panel.drawn().zoom == drawn.zoom

    panel.button("Zoom in").click()
    assert panel.drawn().zoom > drawn.zoom
    panel.button("Fit").click()
    assert all_in_view(panel)

    panel.button("Enlarge").click()
    expect(panel.root).to_have_css("width", "900px")
    panel.page.keyboard.press("Escape")
    expect(panel.button("Enlarge")).to_be_focused()

    assert "similar to" not in {edge["verb"] for edge in drawn.edges}
    panel.root.get_by_label("Weak links").check()
    expect(panel.root.get_by_role("list", name="Legend")).to_contain_text("similar to")


def test_a_writer_tends_a_relation_in_the_list_by_keyboard_alone(visit, server):
    writer = Team(server).member("writer")
    writer.send_documents(
        {
            "bank.md": record("Bank", "Payments go through one bank."),
            "refunds.md": record("Refunds", "This depends on [it](bank.md).", date="2025-02-01"),
        }
    )
    panel = Panel(visit(writer, f"#/graph?namespace={writer.namespace}"))
    keyboard = panel.page.keyboard

    def press(name):
        """Tab on to the button, and press it."""
        button = panel.button(name)
        button.wait_for()
        for _ in range(20):
            if button.evaluate("(button) => button === document.activeElement"):
                return keyboard.press("Enter")
            keyboard.press("Tab")
        pytest.fail(f"Tab never reached {name}")

    panel.button("List").press("Enter")
    press("depends on Bank")
    press("Confirm")
    expect(panel.root).to_contain_text(f"confirmed by {writer.name}")
    press("Remove")
    assert writer.edges() == {("refunds.md", "DEPENDS_ON", "bank.md")}
    press("Remove for good")
    expect(panel.notes).to_contain_text("No decisions are linked yet.")
    assert writer.edges() == set()


def test_exports_hold_the_view_and_titles_stay_text(visit, server):
    writer = Team(server).member("writer")
    base = writer.remember("Queues are durable.", title='1. Say "no" <b>`x`</b> direction TB')
    writer.remember(
        "Invoices go by post.",
        title="EIP-20 --> é; #35;",
        status="proposed",
        relations=[{"type": "INFLUENCES", "target": base.id}],
    )
    panel = Panel(visit(writer, f"#/memory/{base.id}?view=list"))

    assert panel.export("Mermaid")[1].decode().splitlines()[:4] == [
        "flowchart RL",
        '  m1["1#46; Say #34;no#34; #60;b#62;#96;x#96;#60;#47;b#62; direction#32;TB"]',
        '  m2["EIP-20 #45;#45;#62; é#59; #35;35#59; (proposed)"]',
        "  m2 -.->|influences| m1",
    ]
    name, picture = panel.export("PNG")
    assert (name, picture[:4]) == ("teamlore-graph.png", b"\x89PNG")
    width, height = size_of(picture)
    assert width > 400
    assert height > 200
    assert len(picture) > 10_000  # A blank one of this size is far smaller.


def test_a_link_with_nonsense_in_it_can_be_recovered_from(visit, shop):
    query = "at=2025-02-31&nodes=many&selected=gone&expand=0123456789abcdef"
    panel = Panel(visit(shop.reader, f"#/memory/{shop.ids[1]}?{query}"))
    expect(panel.root.get_by_role("alert")).to_be_visible()
    expect(panel.button("Try again")).to_be_visible()
    panel.button("Start over").click()
    panel.showing(3)


def test_axe_finds_nothing_serious_in_either_theme(visit, shop):
    panel = Panel(visit(shop.writer, f"#/graph?namespace={shop.namespace}&impact={shop.ids[1]}"))
    panel.showing(3)
    panel.click_edge("supersedes")
    expect(panel.selection).to_be_visible()
    for theme, other_view in (("light", "List"), ("dark", "Graph")):
        panel.page.emulate_media(color_scheme=theme)
        expect(panel.page.locator("html")).to_have_attribute("data-theme", theme)
        assert serious_faults(panel.page) == []
        panel.button(other_view).click()
        assert serious_faults(panel.page) == []


def test_a_resize_that_is_reported_after_leaving_the_view_does_no_harm(shop, visit):
    panel = Panel(visit(shop.reader, f"#/memory/{shop.ids[1]}"))
    panel.showing(3)
    drawing = panel.canvas.evaluate_handle("(container) => container._cyreg.cy")
    panel.page.get_by_role("link", name="Jobs").click()
    eventually(lambda: drawing.evaluate("(cy) => cy.destroyed()"), 30)
    assert drawing.evaluate("(cy) => cy.resize().destroyed()")
