"""A scene for the tests of search, and how they ask about it."""

import subprocess
from datetime import datetime

from program import BUILD, ProgramTest, polygon


def rectangle(left, top, right, bottom):
    return polygon((left, top), (right, top), (right, bottom), (left, bottom))


TOP_LEFT, MIDDLE = rectangle(0, 0, 0.4, 0.35), rectangle(0.45, 0.42, 0.55, 0.6)
BOTTOM_RIGHT = rectangle(0.6, 0.7, 1, 1)


def seconds(time):
    return datetime.fromisoformat(time).timestamp()


def search(service, region, camera="yard", **request):
    return service.call("SearchMoments", name=f"cameras/{camera}", region=region, **request)


def moments(service, region, **request):
    return search(service, region, **request)["moments"]


class SearchTest(ProgramTest):
    def corners(self):
        """Of every ten seconds, for two, a person moves in the top left and a car in the bottom right."""
        subprocess.run([BUILD / "make_tiny_model", self.folder / "tiny.onnx"], check=True)
        scene = """color=0x505050:320x240:r=10:d=10, drawgrid=w=40:h=40:c=0x404040 [ground];
            color=white:32x64:r=10 [person]; color=red:64x36:r=10 [car];
            [ground][person] overlay=x=(t-1)*40:y=8:enable='between(t,1,3)':shortest=1 [walked];
            [walked][car] overlay=x=256-(t-1)*30:y=190:enable='between(t,1,3)':shortest=1"""
        subprocess.run(["ffmpeg", "-v", "error", "-lavfi", scene, "-pix_fmt", "yuv420p", "-g", "10",
                        "-bf", "0", self.folder / "corners.mp4"], check=True)
        return {"uri": "corners.mp4",
                "analysis": {"motion": {"gap_seconds": 0.5}, "tamper": {"frozen_seconds": 0},
                             "tracking": {"max_unseen_seconds": 0.5}},
                "evidence": {"picture": True, "clip": True, "pre_roll_seconds": 1, "post_roll_seconds": 1}}

    def filmed(self, service, **request):
        """The moments in the top left whose nearest event has its picture and its clip."""
        return [moment for moment in moments(service, TOP_LEFT, **request)
                if moment["events"] and moment["events"][0]["evidence"] == ["PICTURE", "CLIP"]]
