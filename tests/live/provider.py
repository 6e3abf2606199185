"""A small OpenID Connect provider on loopback. It signs in whoever ``claims`` describes."""

import json
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey

CLIENT = "crowdhawkes"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, address = self.server, urlsplit(self.path)
        if address.path == "/authorize":
            asked = dict(parse_qsl(address.query))
            back = urlencode({"code": asked["nonce"], "state": asked["state"]})
            self._reply({}, 302, Location=f"{asked['redirect_uri']}?{back}")
        elif address.path == "/keys":
            self._reply({"keys": [provider.key.as_dict(private=False)]})
        else:
            endpoints = {"authorization_endpoint": "authorize", "token_endpoint": "token"}
            named = {name: f"{provider.url}/{path}" for name, path in endpoints.items()}
            self._reply({"issuer": provider.url, "jwks_uri": f"{provider.url}/keys", **named})

    def do_POST(self):
        provider, now = self.server, int(time.time())
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        claims = {"iss": provider.url, "aud": CLIENT, "iat": now, "exp": now + 600}
        claims |= {"nonce": form["code"], **provider.claims}
        token = jwt.encode({"alg": "RS256", "kid": "1"}, claims, provider.key)
        self._reply({"access_token": "unused", "token_type": "Bearer", "id_token": token})

    def _reply(self, body, status=200, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextmanager
def provider():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.key, server.claims = RSAKey.generate_key(2048, {"kid": "1"}), {}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def secrets_file(provider_url, site_url, *emails):
    return f"""
        [auth]
        redirect_uri = "{site_url}/oauth2callback"
        cookie_secret = "{"only for tests " * 3}"
        client_id = "{CLIENT}"
        client_secret = "only for tests"
        server_metadata_url = "{provider_url}/.well-known/openid-configuration"
        [staff]
        emails = {json.dumps(emails)}
    """
