"""Refusals that a caller can act on."""

from crowdhawkes.errors import InputError


class SettingNeeded(InputError):
    """The file can be read once ``setting`` is given: a field of the settings, or a column's role."""

    def __init__(self, message: str, setting: str) -> None:
        super().__init__(message)
        self.setting = setting
