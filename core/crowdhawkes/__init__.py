"""Topics, hotspot forecasts and honest uncertainty from public-safety reports.

Each name is imported when it is first used, so that commands start quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from crowdhawkes.briefing.week import brief as brief
    from crowdhawkes.errors import InputError as InputError
    from crowdhawkes.evaluation.backtest import backtest as backtest
    from crowdhawkes.example.city import example_city as example_city
    from crowdhawkes.example.city import example_settings as example_settings
    from crowdhawkes.hawkes.series import fit_hawkes as fit_hawkes
    from crowdhawkes.hawkes.simulate import simulate_hawkes as simulate_hawkes
    from crowdhawkes.missing.gaps import find_gaps as find_gaps
    from crowdhawkes.missing.impute import impute as impute
    from crowdhawkes.model import Model as Model
    from crowdhawkes.model import forecast as forecast
    from crowdhawkes.periods import Gap as Gap
    from crowdhawkes.replay import Replay as Replay
    from crowdhawkes.reports.read import read_reports as read_reports
    from crowdhawkes.settings import Settings as Settings
    from crowdhawkes.topics.history import find_topics as find_topics

_MODULES = {
    "Gap": "periods",
    "InputError": "errors",
    "Model": "model",
    "Replay": "replay",
    "Settings": "settings",
    "backtest": "evaluation.backtest",
    "brief": "briefing.week",
    "example_city": "example.city",
    "example_settings": "example.city",
    "find_gaps": "missing.gaps",
    "find_topics": "topics.history",
    "fit_hawkes": "hawkes.series",
    "forecast": "model",
    "impute": "missing.impute",
    "read_reports": "reports.read",
    "simulate_hawkes": "hawkes.simulate",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'crowdhawkes' has no attribute {name!r}")
    return getattr(import_module(f"crowdhawkes.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
