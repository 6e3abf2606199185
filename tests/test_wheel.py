import os
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.build import build_wheel

from tests.browser import Dashboard, running


def test_a_wheel_holds_all_that_the_dashboard_needs(browser, tmp_path, monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[1])
    with zipfile.ZipFile(tmp_path / build_wheel(str(tmp_path))) as wheel:
        wheel.extractall(tmp_path / "site")
    installed = {"PYTHONPATH": str(tmp_path / "site")}
    where = [sys.executable, "-c", "from crowdhawkes.bundled import ROOT; print(ROOT)"]
    root = subprocess.check_output(where, env=os.environ | installed, cwd=tmp_path, text=True)
    assert Path(root.strip()).is_relative_to(tmp_path)
    with running("--no-browser", env=installed) as url:
        visitor = Dashboard(browser, url).open("hotspots")
        assert "reports are expected" in visitor.answer
        assert visitor.outside == []
        visitor.context.close()
