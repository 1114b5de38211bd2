"""The image's health check. /healthz asks nothing of the database, so a serverless Postgres can suspend."""

import sys
from http.client import HTTPConnection  # urllib would go through HTTP_PROXY.

from pgrecall.settings import load_settings

settings = load_settings()
host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
connection = HTTPConnection(host, settings.port)
connection.request("GET", "/healthz")
sys.exit(connection.getresponse().status != 200)
