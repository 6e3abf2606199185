"""Refusals that a caller can act on."""

from crowdhawkes.errors import InputError


class SettingNeeded(InputError):
    """The reports can be read once ``setting`` is given. It may be a column's role."""

    def __init__(self, message: str, setting: str) -> None:
        super().__init__(message)
        self.setting = setting


class NoUsableRows(SettingNeeded):
    """Every row was left out. ``skipped`` counts them by reason."""

    def __init__(self, message: str, setting: str, skipped: dict[str, int]) -> None:
        super().__init__(message, setting)
        self.skipped = skipped
