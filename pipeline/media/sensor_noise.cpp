#include "pipeline/media/sensor_noise.h"

#include <opencv2/imgproc.hpp>

namespace ocelli {
namespace {

// Two pictures' noise is nearly always further apart than an encoder searches for motion.
constexpr int spare_rows = 2048;
// Neighbours share some of their noise, since a camera interpolates each pixel's colours from them.
constexpr double grain = 0.7;

}  // namespace

SensorNoise::SensorNoise(Size size, double deviation) {
  cv::Mat noise(size.height + spare_rows, size.width, CV_32F);
  random_.fill(noise, cv::RNG::NORMAL, 0, 1);
  cv::GaussianBlur(noise, noise, {}, grain);
  cv::Scalar mean;
  cv::Scalar blurred;
  cv::meanStdDev(noise, mean, blurred);
  noise.convertTo(field_, CV_8S, deviation / blurred[0]);
}

void SensorNoise::add_to(cv::Mat& luma) {
  const cv::Mat noise(luma.size(), CV_8S, field_.data + random_.uniform(0, spare_rows * field_.cols));
  cv::add(luma, noise, luma, cv::noArray(), CV_8U);
}

}  // namespace ocelli
