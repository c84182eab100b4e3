"""The console's search of a region, in Chromium, on the real service."""

import unittest

from selenium.webdriver.common.keys import Keys

from browser import BrowserTest
from program import eventually, polygon

# Figures walk through the first, and none reaches the second.
MIDDLE = {"id": "middle", **polygon((0.2, 0.2), (0.8, 0.2), (0.8, 0.9), (0.2, 0.9))}
CORNER = {"id": "corner", **polygon((0.94, 0), (1, 0), (1, 0.05), (0.94, 0.05))}


class ConsoleSearchTest(BrowserTest):
    def region(self):
        query = dict(pair.split("=") for pair in self.browser.address().split("?")[1].split("&"))
        return [round(float(value), 1) for value in query.get("region", "").split(",") if value]

    def moments(self):
        return self.browser.all(".moments .timeline button")

    def test_a_region_of_a_camera_that_has_stopped_gives_moments_with_paths_and_evidence(self):
        self.clip()
        self.serve()
        self.service.call("CreateCamera", camera_id="door", camera={
            "uri": "walk.mp4", "analysis": {"zones": [MIDDLE, CORNER]},
            "evidence": {"picture": True, "clip": True, "post_roll_seconds": 0, "max_event_seconds": 3}})
        eventually(lambda: any("CLIP" in event["evidence"] for event in self.service.events()))
        browser = self.browser
        browser.open(self.service, "cameras/door")
        browser.click("Pause")
        browser.see("Paused")
        browser.click("Search door")
        browser.click("Last hour")
        browser.see("Paused. Its picture of", "Not watched until")
        eventually(lambda: browser.run("return document.querySelector('.backdrop img')?.naturalWidth"))

        browser.choose("Region", "Zone corner")
        browser.see("0 moments", "Nothing was seen here", "was not watched")
        self.assertIn("zone=corner", browser.address())
        browser.mouse(browser.one(".shapes"), (0.2, 0.2), (0.8, 0.8), drag=True)
        eventually(lambda: self.region() == [0.2, 0.2, 0.8, 0.8])
        browser.one(".shapes").send_keys(Keys.LEFT * 4, Keys.SHIFT + Keys.DOWN * 4)
        eventually(lambda: self.region() == [0.1, 0.2, 0.7, 0.9])
        eventually(self.moments)[0].click()
        browser.one(".shapes .path")
        browser.driver.refresh()
        browser.one(".timeline [aria-current=true]")
        eventually(lambda: browser.run("return document.querySelector('.backdrop video')?.currentTime"))
        browser.click("Picture")
        browser.one(".backdrop .media img")
        browser.choose("Class", "Animal")
        browser.see("Nothing was seen here")

        with browser.phone():
            browser.choose("Class", "Anything")
            browser.swipe(browser.one(".shapes"), (0.3, 0.1), (0.4, 0.5), (0.9, 0.9))
            eventually(lambda: self.region() == [0.3, 0.1, 0.9, 0.9])
            browser.reach(eventually(self.moments)[0]).click()
            browser.one(".shapes .path")
            frame = browser.run("return document.querySelector('.frame').getBoundingClientRect()")
            self.assertTrue(0 < frame["top"] < frame["bottom"] < 740, frame)
            self.assertEqual(browser.misfits(), [])

        browser.open(self.service, "search?camera=door&range=hour&zone=gone")
        browser.see("has no zone “gone”")
        browser.open(self.service, "search?camera=door&from=2025-01-01&to=2025-01-01")
        browser.see("There is no record of this camera")


if __name__ == "__main__":
    unittest.main()
