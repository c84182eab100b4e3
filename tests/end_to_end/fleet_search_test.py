"""A controller finds a camera's moments on every worker that has had it."""

import unittest

from controller_rig import ControllerTest
from program import eventually
from search_rig import BOTTOM_RIGHT, MIDDLE, TOP_LEFT, SearchTest, moments, search

YARD = "cameras/yard"


class FleetSearchTest(ControllerTest, SearchTest):
    def test_after_a_move_and_under_a_privacy_area_that_the_first_worker_never_had(self):
        controller, *workers = self.fleet()
        controller.call("CreateCamera", camera_id="yard", force=True, camera=self.corners())
        earliest = eventually(lambda: self.filmed(controller))[0]
        first = earliest["worker"]
        second = "south" if first == "north" else "north"
        self.assertIn(earliest["events"][0], controller.events())
        controller.call("MoveCamera", name=YARD, device=second, force=True)
        eventually(lambda: moments(controller, TOP_LEFT)[-1]["worker"] == second)
        self.assertEqual(moments(controller, MIDDLE), [])
        page = search(controller, TOP_LEFT, page_size=1)
        [later] = moments(controller, TOP_LEFT, page_size=1, page_token=page["next_page_token"])
        self.assertEqual([moment["start_time"] for moment in page["moments"]], [earliest["start_time"]])
        self.assertGreaterEqual(later["start_time"], earliest["start_time"])
        listed = controller.json("search", "yard", "--region", "0,0,0.4,0.35")["moments"]
        self.assertEqual({moment["worker"] for moment in listed}, {first, second})

        controller.call("UpdateCamera", camera={"name": YARD, "analysis": {"privacy": [TOP_LEFT]}},
                        update_mask="analysis.privacy")
        self.assertEqual(moments(controller, TOP_LEFT), [])
        other = moments(controller, BOTTOM_RIGHT)[0]
        self.assertEqual((other["worker"], other["video_path"], other["events"][0]["clip_withheld"]),
                         (first, "", True))

        workers[("north", "south").index(first)].process.kill()
        found = eventually(lambda: (found := search(controller, BOTTOM_RIGHT))["unreachable"] and found)
        self.assertEqual(found["unreachable"], [first])
        self.assertEqual({moment["worker"] for moment in found["moments"]}, {second})


if __name__ == "__main__":
    unittest.main()
