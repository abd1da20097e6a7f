from pathlib import Path

_AXE = Path(__file__).parents[2] / "api/browser/node_modules/axe-core/axe.min.js"


def serious_faults(page):
    """Return what axe finds serious or critical in the page as it stands."""
    page.evaluate(_AXE.read_text())
    found = page.evaluate("axe.run({resultTypes: ['violations']}).then((all) => all.violations)")
    return [
        f"{fault['id']}: {node['html']} {node['failureSummary']}"
        for fault in found
        if fault["impact"] in ("serious", "critical")
        for node in fault["nodes"]
    ]
