#include "pipeline/media/still_image.h"

#include <png.h>

#include <cstdio>  // jpeglib.h needs it first
#include <cstdlib>
#include <memory>
#include <opencv2/imgproc.hpp>
#include <vector>

#include "pipeline/media/frame_mats.h"
#include "vision/error.h"

// clang-format off
#include <jpeglib.h>
// clang-format on

namespace ocelli {
namespace {

// From luma, the two chromas and 1, as ITU-R BT.601 and BT.709 define it.
cv::Matx34d to_rgb(Colorimetry colorimetry) {
  const double red = colorimetry.bt709 ? 0.2126 : 0.299;
  const double blue = colorimetry.bt709 ? 0.0722 : 0.114;
  const double green = 1 - red - blue;
  const cv::Matx33d colours(1, 0, 2 * (1 - red),                                              //
                            1, -2 * blue * (1 - blue) / green, -2 * red * (1 - red) / green,  //
                            1, 2 * (1 - blue), 0);
  const double luma = colorimetry.full_range ? 1 : 255.0 / 219;
  const double chroma = colorimetry.full_range ? 1 : 255.0 / 224;
  const double black = colorimetry.full_range ? 0 : 16;
  return colours * cv::Matx34d(luma, 0, 0, -black * luma,    //
                               0, chroma, 0, -128 * chroma,  //
                               0, 0, chroma, -128 * chroma);
}

// Gray as it is, NV12 as RGB.
cv::Mat pixels_of(FrameView frame, Colorimetry colorimetry) {
  if (frame.layout.size.pixels() == 0)
    throw Error(ErrorCode::invalid_argument, "cannot encode an empty picture");
  cv::Mat luma = luma_mat(frame);
  if (frame.layout.format == PixelFormat::gray) return luma;

  // OpenCV's own conversion knows only BT.601 in the limited range.
  cv::Mat chroma;
  cv::resize(chroma_mat(frame), chroma, {}, 2, 2, cv::INTER_LINEAR);
  cv::Mat pixels;
  cv::merge(std::vector{luma, chroma({0, 0, luma.cols, luma.rows})}, pixels);
  cv::transform(pixels, pixels, to_rgb(colorimetry));
  return pixels;
}

// Frees what libjpeg allocates, also when it fails.
struct JpegWriter {
  JpegWriter() {
    state.err = jpeg_std_error(&errors);
    errors.error_exit = [](j_common_ptr) {
      throw Error(ErrorCode::internal, "cannot encode a JPEG picture");
    };
    jpeg_create_compress(&state);
    jpeg_mem_dest(&state, &bytes, &size);
  }
  ~JpegWriter() {
    jpeg_destroy_compress(&state);
    std::free(bytes);
  }

  jpeg_error_mgr errors{};
  jpeg_compress_struct state{};
  unsigned char* bytes = nullptr;
  unsigned long size = 0;
};

std::string compress(cv::Mat pixels, int quality) {
  JpegWriter writer;
  jpeg_compress_struct& state = writer.state;
  state.image_width = pixels.cols;
  state.image_height = pixels.rows;
  state.input_components = pixels.channels();
  state.in_color_space = pixels.channels() == 1 ? JCS_GRAYSCALE : JCS_RGB;
  jpeg_set_defaults(&state);
  jpeg_set_quality(&state, quality, TRUE);
  jpeg_start_compress(&state, TRUE);
  for (int y = 0; y < pixels.rows; ++y) {
    JSAMPROW row = pixels.ptr(y);
    jpeg_write_scanlines(&state, &row, 1);
  }
  jpeg_finish_compress(&state);
  return {writer.bytes, writer.bytes + writer.size};
}

cv::Mat decompress(std::string_view jpeg) {
  jpeg_error_mgr errors{};
  jpeg_decompress_struct state{};
  state.err = jpeg_std_error(&errors);
  errors.error_exit = [](j_common_ptr) { throw Error(ErrorCode::damaged, "the JPEG picture is damaged"); };
  errors.output_message = [](j_common_ptr) {};
  jpeg_create_decompress(&state);
  const std::unique_ptr<jpeg_decompress_struct, decltype(&jpeg_destroy_decompress)> owner(
      &state, &jpeg_destroy_decompress);
  jpeg_mem_src(&state, reinterpret_cast<const unsigned char*>(jpeg.data()), jpeg.size());
  jpeg_read_header(&state, TRUE);
  state.out_color_space = JCS_RGB;
  jpeg_start_decompress(&state);
  cv::Mat rgb(static_cast<int>(state.output_height), static_cast<int>(state.output_width), CV_8UC3);
  for (int y = 0; y < rgb.rows; ++y) {
    JSAMPROW row = rgb.ptr(y);
    jpeg_read_scanlines(&state, &row, 1);
  }
  return rgb;
}

}  // namespace

std::string encode_png(FrameView frame, Colorimetry colorimetry) {
  const cv::Mat pixels = pixels_of(frame, colorimetry);
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = pixels.cols;
  image.height = pixels.rows;
  image.format = pixels.channels() == 1 ? PNG_FORMAT_GRAY : PNG_FORMAT_RGB;
  image.flags = PNG_IMAGE_FLAG_FAST;

  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (!png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels.data,
                                 static_cast<png_int_32>(pixels.step), nullptr)) {
    throw Error(ErrorCode::internal, std::string("cannot encode a PNG picture: ") + image.message);
  }
  return bytes.substr(0, size);
}

std::string encode_jpeg(FrameView frame, Colorimetry colorimetry, int quality) {
  return compress(pixels_of(frame, colorimetry), quality);
}

std::string edit_jpeg(std::string_view jpeg, const std::function<void(cv::Mat&)>& edit) {
  constexpr int second_generation_quality = 90;
  cv::Mat rgb = decompress(jpeg);
  edit(rgb);
  return compress(rgb, second_generation_quality);
}

}  // namespace ocelli
