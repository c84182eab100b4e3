"""Calls a service's JSON API, which costs no process as the command line does."""

import json
import urllib.error
import urllib.request

from program import PATIENCE


class Refused(Exception):
    pass


def call(service, method, token=None, **request):
    headers = {"Content-Type": "application/json", **({"Authorization": f"Bearer {token}"} if token else {})}
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    url = f"http://{service.http}/api/v1/{method}"
    post = urllib.request.Request(url, json.dumps(request).encode(), headers)
    try:
        with direct.open(post, timeout=PATIENCE) as reply:
            return json.load(reply)
    except urllib.error.HTTPError as failure:
        with failure:
            raise Refused("{status}: {message}".format(**json.load(failure)["error"])) from None


def polygon(*corners):
    return {"polygon": [{"x": x, "y": y} for x, y in corners]}
