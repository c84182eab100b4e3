#include "pipeline/capture/v4l2_mode.h"

#include <gtest/gtest.h>

#include "pipeline/media/gst/graph.h"

namespace ocelli {
namespace {

std::string choice_of(const char* modes) {
  gst::initialise();
  const auto chosen = choose_v4l2_mode(gst::Owner<GstCaps>(gst_caps_from_string(modes)).get());
  return chosen ? gst::Owner<char>(gst_caps_to_string(chosen.get())).get() : "";
}

TEST(V4l2ModeTest, A4kCameraIsAskedFor720p) {
  EXPECT_EQ(choice_of("video/x-raw,width=1280,height=720,framerate=30/1;"
                      "image/jpeg,width=3840,height=2160,framerate=30/1;"
                      "image/jpeg,width=1280,height=720,framerate={120/1,30/1,5/1};"
                      "image/jpeg,width=320,height=240,framerate=30/1"),
            "image/jpeg, width=(int)1280, height=(int)720, framerate=(fraction)30/1");
}

TEST(V4l2ModeTest, AFluentModeBeatsALargerOne) {
  EXPECT_EQ(choice_of("video/x-raw,width=1280,height=720,framerate=10/1;"
                      "video/x-raw,width=[16,640],height=[16,480],framerate=[1/1,60/1]"),
            "video/x-raw, width=(int)640, height=(int)480, framerate=(fraction)30/1");
}

TEST(V4l2ModeTest, OtherFormatsAreNotChosen) {
  EXPECT_EQ(choice_of("video/x-bayer,width=1280,height=720"), "");
}

}  // namespace
}  // namespace ocelli
