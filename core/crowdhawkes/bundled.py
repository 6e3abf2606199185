"""Where the app, its pages and its data are: inside an installed wheel, or atop a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

ROOT = _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.parents[1]
DATA = ROOT / "data"
