import plotly.graph_objects as go

PARTS = [
    *("Online Hawkes", "Algorithm 1", "Topic rules", "Cold start"),
    *("Branching", "Missing data", "Validation", "Feedback"),
]


def test_every_part_has_equations_controls_figures_and_python_that_runs(dashboard, monkeypatch):
    shown = []
    monkeypatch.setattr(go.Figure, "show", lambda figure: shown.append(figure))
    dashboard.open("methods")
    for part in PARTS:
        panel = dashboard.click(part, "tab").page.get_by_role("tabpanel", name=part)
        assert panel.locator(".katex").count()
        assert not panel.locator(".katex-error").count()
        assert panel.get_by_test_id("stSlider").count()
        assert panel.get_by_label("Seed", exact=True).count() == 1
        panel.get_by_text("The Python that reproduces this").click()
        shown.clear()
        exec(panel.get_by_test_id("stCode").locator("code").text_content(), {})
        assert len(shown) == panel.get_by_test_id("stPlotlyChart").count() > 0


def test_a_new_seed_is_a_new_run(dashboard):
    before = dashboard.open("methods").page.get_by_text("μ averages").inner_text()
    dashboard.page.get_by_label("Seed", exact=True).fill("3")
    dashboard.page.keyboard.press("Enter")
    assert dashboard.settle().page.get_by_text("μ averages").inner_text() != before
