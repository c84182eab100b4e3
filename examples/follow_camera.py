#!/usr/bin/env python3
"""Adds a camera and prints its events, through the JSON form of the API. It needs only the standard library.

    examples/follow_camera.py door rtsp://192.0.2.10/stream1
"""

import argparse
import json
import os
import sys
import urllib.error
import urllib.request
from collections.abc import Iterator
from http.client import HTTPResponse
from typing import Any, TypedDict

HEARTBEAT_SECONDS = 10


class Event(TypedDict):
    id: str
    camera: str
    type: str
    time: str


class ApiError(Exception):
    def __init__(self, error: dict[str, str]) -> None:
        super().__init__(error["message"])
        self.status = error["status"]


def call(server: str, method: str, request: dict[str, Any]) -> HTTPResponse:
    headers = {"Content-Type": "application/json"}
    if token := os.environ.get("OCELLI_TOKEN"):
        headers["Authorization"] = f"Bearer {token}"
    post = urllib.request.Request(f"{server}/api/v1/{method}", json.dumps(request).encode(), headers)
    # A proxy set for the web has no business with a camera's password.
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        reply: HTTPResponse = direct.open(post, timeout=3 * HEARTBEAT_SECONDS)
    except urllib.error.HTTPError as failure:
        raise ApiError(json.load(failure)["error"]) from None
    return reply


def events(stream: HTTPResponse) -> Iterator[Event]:
    for line in stream:
        message = json.loads(line)
        if "error" in message:
            raise ApiError(message["error"])
        if "event" in message:  # a heartbeat has none
            yield message["event"]


def follow(server: str, camera: str, uri: str) -> None:
    # Subscribing first, so that the camera's first events are not missed.
    with call(server, "StreamEvents",
              {"cameras": [camera], "heartbeat_seconds": HEARTBEAT_SECONDS}) as stream:
        try:
            call(server, "CreateCamera", {"camera_id": camera, "camera": {"uri": uri}}).close()
        except ApiError as error:
            if error.status != "ALREADY_EXISTS":
                raise
        for event in events(stream):
            print(event["time"], event["camera"], event["type"], flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("camera")
    parser.add_argument("uri")
    parser.add_argument("--server", default="http://127.0.0.1:8470")
    flags = parser.parse_args()
    try:
        follow(flags.server, flags.camera, flags.uri)
    except (ApiError, OSError) as problem:
        sys.exit(f"follow_camera: {problem}")
    except KeyboardInterrupt:
        pass
