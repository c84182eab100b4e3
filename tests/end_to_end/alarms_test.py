"""What makes an event and what does not, with default settings, on scenarios that went through an encoder."""

import unittest

from scenarios import ScenarioTest

MOTION = ["MOTION_STARTED", "MOTION_ENDED"]
WALK = ["MOTION_STARTED", "ZONE_ENTERED", "LINE_CROSSED", "ZONE_LEFT", "MOTION_ENDED"]
SHAPES = """
zones: [{id: yard, polygon: [{x: 0.35, y: 0.3}, {x: 0.65, y: 0.3}, {x: 0.65, y: 1}, {x: 0.35, y: 1}]}]
lines: [{id: gate, start: {x: 0.5, y: 0}, end: {x: 0.5, y: 1}}]
"""


def names(events):
    return [name for name, _ in events]


def without_motion(events):
    return [event for event in events if event[0] not in MOTION]


class Nuisances(ScenarioTest):
    def check_only_the_walker_is_found(self, nuisance, **encoding):
        events = self.events(610, f"{nuisance} walker@600", fps=5, **encoding)
        self.assertEqual(names(events), MOTION, events)
        self.assertAlmostEqual(events[0][1], 600.5, delta=0.5)

    def test_ten_minutes_of_sensor_noise(self):
        self.check_only_the_walker_is_found("noise=8")

    def test_ten_minutes_of_keyframe_pumping(self):
        self.check_only_the_walker_is_found("noise=4", codec="h264:16k", keyframe_seconds=1)

    def test_ten_minutes_of_dusk(self):
        self.check_only_the_walker_is_found("noise light@0+600=0.25")

    def test_ten_minutes_of_rain(self):
        self.check_only_the_walker_is_found("noise rain")

    def test_ten_minutes_of_shaking_by_two_pixels(self):
        self.check_only_the_walker_is_found("noise shake=2")

    def test_a_clock_is_silent_from_the_start_and_a_walker_is_still_found(self):
        events = self.events(90, "noise clock walker@80")
        self.assertEqual(names(events), MOTION, events)
        self.assertAlmostEqual(events[0][1], 80.5, delta=0.5)


class Night(ScenarioTest):
    """The walker is brighter than the ground, as the weather is."""

    def night(self, seconds, happenings, settings=""):
        return self.events(seconds, f"noise light=0.4 infrared {happenings}", settings=SHAPES + settings,
                           size="480x360", fps=15, codec="h264:1500k")

    def test_what_only_adds_light_is_no_alarm_and_a_walker_after_it_is_one(self):
        for nuisance in "snow", "streaks", "moth", "moth=0.025", "dust", "dust=0.008", "beam":
            name, _, amount = nuisance.partition("=")
            happenings = f"{name}@3+6{'=' + amount if amount else ''} walker@10+5=1"
            with self.subTest(nuisance):
                events = self.night(18, happenings)
                self.assertEqual(names(events), WALK, events)
                self.assertGreater(events[0][1], 10)
                unfiltered = self.night(9, happenings, "motion: {ignore_weather_and_light: false}")
                self.assertIn("MOTION_STARTED", names(unfiltered))

    def test_a_walker_in_the_midst_of_it_crosses_once(self):
        for nuisance in "snow@2", "streaks@2", "dust@2", "beam@5+9":
            for bright in 0, 1:
                with self.subTest(nuisance, bright=bright):
                    events = self.night(14, f"{nuisance} walker@5+8={bright}")
                    self.assertEqual([name for name in names(events) if name in WALK[:3]], WALK[:3], events)
                    # The beam is part of the walker's blob, whose middle is then not the walker's.
                    if not nuisance.startswith("beam"):
                        self.assertAlmostEqual(dict(events)["LINE_CROSSED"], 9.2, delta=0.5)

    def test_bright_walkers_seen_from_above_are_not_taken_for_snow(self):
        for walker in "overhead@{}+4=0.05", "overhead@{}+1.5=0.14":
            with self.subTest(walker):
                events = self.night(12, " ".join(walker.format(start) for start in (3, 4, 5)))
                self.assertEqual(names(events).count("ZONE_ENTERED"), 3, events)

    def test_a_bright_walker_in_a_soft_picture_is_not_taken_for_something_on_the_lens(self):
        self.assertEqual(names(self.night(14, "defocus=0.004 walker@4+6=1")), WALK)

    def test_a_bright_walker_is_found_at_a_frame_a_second(self):
        self.assertEqual(names(self.night(14, "walker@4+6=1", "fps: 1"))[:1], ["MOTION_STARTED"])


class Panning(ScenarioTest):
    def test_a_movement_is_one_scene_change_and_a_walker_is_found_after_it(self):
        for movement in "pan@4", "pan@4+1=0.9", "pan@3+6=0.15", "zoom@4", "pan@4+2 pan@7+1":
            with self.subTest(movement):
                events = self.events(20, f"noise {movement} walker@12+5", size="320x240", codec="h264:600k",
                                     settings=SHAPES + "tamper: {enabled: false}")
                self.assertEqual(names(events)[:2], ["SCENE_CHANGED", "MOTION_STARTED"], events)
                self.assertEqual(names(events).count("SCENE_CHANGED"), 1, events)
                # Zoomed in, the picture starts a quarter of the way along the walk.
                self.assertAlmostEqual(events[1][1], 13.6 if "zoom" in movement else 12.5, delta=0.4)

    def test_a_camera_that_shakes_hard_is_not_silenced(self):
        events = self.events(16, "noise shake@2=7 walker@8+5", size="320x240", codec="h264:600k", fps=25,
                             settings=SHAPES)
        self.assertNotIn("SCENE_CHANGED", names(events))
        self.assertIn("LINE_CROSSED", names(events))


class Light(ScenarioTest):
    def test_a_switch_is_one_scene_change_and_no_motion(self):
        for change in "light@3+{}=0.4", "lamp@3+{}=1.6", "infrared@3+{}":
            for frames in 1, 5, 30:
                with self.subTest(change=change, frames=frames):
                    events = self.events(8, "noise " + change.format(frames / 25), fps=25, codec="h264:200k")
                    self.assertEqual(names(events), ["SCENE_CHANGED"], events)

    def test_every_model_is_usable_two_seconds_later(self):
        for model in "robust", "adaptive", "mog2":
            with self.subTest(model):
                events = self.events(14, "noise light@4=0.5 walker@6",
                                     settings=f"background: {{model: {model}}}")
                self.assertEqual(names(events), ["SCENE_CHANGED", *MOTION], events)
                self.assertAlmostEqual(events[1][1], 6.5, delta=0.5)

    def test_someone_who_walks_through_the_change_is_found(self):
        for change in "light@4+1.2=0.4", "infrared@4+1.2":
            with self.subTest(change):
                events = self.events(8, f"noise {change} walker@4+2", fps=25, codec="h264:200k")
                self.assertEqual(names(without_motion(events)), ["SCENE_CHANGED"], events)
                self.assertLess(dict(events)["MOTION_STARTED"], 6)

    def test_a_dark_room_is_not_a_covered_lens(self):
        self.assertEqual(names(self.events(20, "noise light@4=0.08 light@15=12")), ["SCENE_CHANGED"] * 2)

    def test_nightfall_until_nothing_can_be_seen_is_no_event(self):
        self.assertEqual(self.events(130, "noise light@5+100=0.01", fps=5), [])


class Tampering(ScenarioTest):
    def test_each_kind_is_reported_within_ten_seconds_and_lasts_until_the_view_returns(self):
        for happening, kind in (("cover@4+14", "COVERED"), ("cover@4+14=180 clock", "COVERED"),
                                ("defocus@4+14", "DEFOCUSED"), ("turn@4+14=0.04", "MOVED"),
                                ("turn@4+14=0.4 shake=1", "MOVED")):
            with self.subTest(happening):
                events = without_motion(self.events(22, "noise " + happening))
                self.assertEqual(names(events), [f"TAMPER_STARTED {kind}", f"TAMPER_ENDED {kind}"], events)
                self.assertTrue(4 < events[0][1] < 14 and 18 <= events[1][1] < 20, events)

    def test_a_lorry_and_a_crowd_are_only_motion(self):
        for happening in "lorry@4", "crowd@4=60":
            with self.subTest(happening):
                self.assertEqual(set(names(self.events(25, "noise " + happening))), set(MOTION))

    def test_it_can_be_turned_off(self):
        events = self.events(30, "noise turn@3 freeze@4", codec="mjpeg",
                             settings="tamper: {enabled: false, frozen_seconds: 0}")
        self.assertEqual(without_motion(events), [])


class Freezing(ScenarioTest):
    def test_a_repeated_picture_is_frozen_until_it_changes(self):
        for codec in "h264:100k", "mjpeg":
            with self.subTest(codec):
                events = without_motion(self.events(50, "noise walker@2 freeze@4+40", codec=codec))
                self.assertEqual(names(events),
                                 ["CAMERA_STATE_CHANGED FROZEN", "CAMERA_STATE_CHANGED STREAMING"])
                self.assertTrue(23.5 < events[0][1] < 35 and 44 <= events[1][1] < 45, events)

    def test_a_quiet_scene_is_not(self):
        for codec in "h264:100k", "h264:15k", "mjpeg":
            with self.subTest(codec):
                self.assertEqual(without_motion(self.events(50, "noise=1", codec=codec)), [])


class FrameRates(ScenarioTest):
    def test_events_fall_at_the_same_times_at_5_and_25_frames_a_second(self):
        scenario = 40, "noise walker@3 light@12+0.5=0.6 walker@16=1 defocus@26+9"
        slow, fast = (self.events(*scenario, fps=fps, codec="h264:200k") for fps in (5, 25))
        self.assertEqual(names(fast)[:5], [*MOTION, "SCENE_CHANGED", *MOTION])
        self.assertIn("TAMPER_ENDED DEFOCUSED", names(fast))
        self.assertEqual(names(slow), names(fast))
        for (name, at_5), (_, at_25) in zip(slow, fast):
            self.assertAlmostEqual(at_5, at_25, delta=0.5, msg=name)


if __name__ == "__main__":
    unittest.main()
