import time

import pytest

from crowdhawkes.errors import InputError
from crowdhawkes.web.access import Staff
from tests.live.provider import secrets_file

SOUND = secrets_file("http://127.0.0.1", "http://127.0.0.1", "Analyst@example.org")


def load(tmp_path, text):
    (tmp_path / "secrets.toml").write_text(text)
    return Staff.load(tmp_path / "secrets.toml")


@pytest.mark.parametrize(
    ("changes", "admitted"),
    [
        ({}, True),
        ({"email": "ANALYST@example.org"}, True),
        ({"email": None, "sub": "42"}, True),
        ({"email": "other@example.org"}, False),
        ({"email_verified": False}, False),
        ({"email_verified": "false"}, False),
        ({"email_verified": None}, False),
        ({"is_logged_in": False}, False),
        ({"iat": time.time() - 13 * 3600}, False),
    ],
)
def test_only_a_fresh_sign_in_that_is_listed_and_verified_is_staff(tmp_path, changes, admitted):
    claims = {"is_logged_in": True, "iat": time.time(), "sub": "1", "email_verified": True}
    claims |= {"email": "analyst@example.org", **changes}
    assert load(tmp_path, SOUND + 'subjects = ["42"]').admits(claims) is admitted
    assert not Staff().admits(claims)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[auth", "not valid TOML"),
        (SOUND.split("[staff]")[0], r"\[staff\] table"),
        (SOUND.replace("client_id", "client"), "needs client_id"),
        (SOUND.replace("only for tests " * 3, "short"), "32 or more"),
        (SOUND.replace('["Analyst@example.org"]', '"Analyst@example.org"'), "a list such as"),
    ],
)
def test_sign_in_settings_that_are_incomplete_are_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        load(tmp_path, text)
