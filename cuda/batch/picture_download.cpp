#include "cuda/batch/picture_download.h"

namespace ocelli::cuda {

Pictures download_pictures(const FrameJob& job, const PictureSites& sites, const Stream& stream) {
  const auto image = [&](FrameLayout layout, const std::uint8_t* luma, const std::uint8_t* chroma) {
    Image copy(layout);
    stream.copy(copy.view().luma(), luma, layout.luma_bytes());
    if (layout.format == PixelFormat::nv12) {
      stream.copy(copy.view().chroma(), chroma, layout.bytes() - layout.luma_bytes());
    }
    return copy;
  };
  const auto plane = [&](const std::uint32_t* words) {
    BitPlane copy(sites.analysed.size);
    stream.copy(copy.words().data(), words, copy.words().size_bytes());
    return copy;
  };

  Pictures pictures;
  const PictureRequest& wanted = job.pictures;
  if (wanted.source) {
    pictures.source = job.frame.memory == Memory::host
                          ? Image(job.frame)
                          : image(job.frame.layout, job.frame.luma(), job.frame.chroma());
  }
  if (wanted.analysed) pictures.analysed = image(sites.analysed, sites.luma, sites.chroma);
  if (wanted.mask) pictures.mask = plane(sites.mask);
  if (wanted.edges) pictures.edges = plane(sites.edges);
  if (wanted.thumbnail) pictures.thumbnail = image(thumbnail_layout, sites.thumbnail, nullptr);
  stream.wait();
  return pictures;
}

}  // namespace ocelli::cuda
