#include "tests/pipeline/media/sample_video.h"

#include <gtest/gtest.h>

#include <fstream>
#include <iterator>

#include "pipeline/capture/clip_reader.h"
#include "pipeline/decode/software_decoder.h"
#include "pipeline/media/gst/graph.h"

namespace ocelli::testing {

SyntheticScene busy_scene(Size size) {
  return SyntheticScene({.size = size, .empty_for = {}});
}

std::vector<AccessUnit> read_units(const std::filesystem::path& path) {
  ClipReader reader(path);
  std::vector<AccessUnit> units;
  while (auto unit = reader.next()) units.push_back(*unit);
  return units;
}

std::vector<TimedImage> decode_units(const std::vector<AccessUnit>& units) {
  std::vector<TimedImage> pictures;
  const auto keep = [&](const DecodedPicture& picture) {
    pictures.push_back({Image(picture.layout()), picture.time()});
    picture.copy_to(pictures.back().image.view());
  };
  const auto decoder = open_software_decoder(*units.at(0).format);
  for (const AccessUnit& unit : units) decoder->decode(unit, keep);
  decoder->flush(keep);
  return pictures;
}

double distance(FrameView actual, FrameView expected) {
  double sum = 0;
  double count = 0;
  const auto add_row = [&](const std::uint8_t* a, const std::uint8_t* b, int length) {
    for (int x = 0; x < length; ++x) sum += std::abs(a[x] - b[x]);
    count += length;
  };
  const Size luma = expected.layout.size;
  const Size chroma = expected.layout.chroma_size();
  for (int y = 0; y < luma.height; ++y) add_row(actual.luma(y), expected.luma(y), luma.width);
  for (int y = 0; y < chroma.height; ++y) add_row(actual.chroma(y), expected.chroma(y), 2 * chroma.width);
  return sum / count;
}

void expect_scene(const std::vector<TimedImage>& pictures, const SyntheticScene& scene, int frames) {
  ASSERT_EQ(std::ssize(pictures), frames);
  for (int i = 0; i < frames; ++i) {
    const auto distance_to = [&](int index) {
      return distance(pictures[i].image.view(), scene.frame(index).view());
    };
    const double own = distance_to(i);
    EXPECT_LT(own, 4) << "frame " << i;
    EXPECT_LT(own, distance_to(i + 1)) << "frame " << i;
    EXPECT_NEAR((pictures[i].time - pictures[0].time).count(), scene.time(i).count(), 1000) << "frame " << i;
  }
}

void run_pipeline(const std::string& description) {
  gst::initialise();
  const auto pipeline = gst::sink(gst_parse_launch(description.c_str(), nullptr));
  gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
  GstMessage* end =
      gst_bus_timed_pop_filtered(GST_ELEMENT_BUS(pipeline.get()), GST_CLOCK_TIME_NONE,
                                 static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR));
  EXPECT_EQ(GST_MESSAGE_TYPE(end), GST_MESSAGE_EOS) << description;
  gst_message_unref(end);
  gst_element_set_state(pipeline.get(), GST_STATE_NULL);
}

std::string content_of(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace ocelli::testing
