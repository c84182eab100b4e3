#include "cpu/analyser.h"

#include <algorithm>
#include <opencv2/core/ocl.hpp>
#include <opencv2/imgproc.hpp>
#include <utility>

#include "cpu/block_stats.h"
#include "cpu/camera_model.h"
#include "cpu/mat.h"
#include "cpu/morphology.h"
#include "cpu/shrink.h"

namespace ocelli::cpu {
namespace {

MutableFrameView picture_in(std::vector<std::uint8_t>& memory, const FrameLayout& layout) {
  memory.resize(std::max(memory.size(), layout.bytes()));
  return {memory.data(), layout};
}

void filter(FrameView from, FilterKind kind, const FilterKernel& kernel, MutableFrameView to) {
  if (kind == FilterKind::box) {
    cv::blur(luma_mat(from), luma_mat(to), {kernel.size.width, kernel.size.height});
  } else if (kernel.separable()) {
    cv::sepFilter2D(luma_mat(from), luma_mat(to), CV_8U, kernel.horizontal, kernel.vertical);
  } else {
    cv::filter2D(luma_mat(from), luma_mat(to), CV_8U, cv::Mat(kernel.weights).reshape(1, kernel.size.height));
  }
}

}  // namespace

Analyser::Analyser() {
  cv::ocl::setUseOpenCL(false);  // for this thread only
}

void Analyser::analyse(const FrameJob& job, Scope scope, FrameResult& result, BatchTimings& timings) {
  auto& model = static_cast<CameraModel&>(*job.model);
  const AnalysisSettings& settings = *job.settings;
  const Size size = model.shape().analysis();
  auto finished = [&timings, start = Instant::clock::now()](Stage stage) mutable {
    const Instant now = Instant::clock::now();
    timings[stage] += now - std::exchange(start, now);
  };
  result.blobs.clear();
  result = {.blobs = std::move(result.blobs)};

  const bool colour = model.shape().background == BackgroundModel::robust;
  const FrameLayout layout{size, colour ? job.frame.layout.format : PixelFormat::gray};
  FrameView picture = job.frame;
  if (model.shape().factor > 1) {
    const MutableFrameView shrunk = picture_in(shrunk_, layout);
    shrink_luma(picture, model.shape().factor, shrunk);
    shrink_chroma(picture, model.shape().factor, shrunk);
    picture = shrunk;
    finished(Stage::shrink);
  }
  if (settings.filter.kind != FilterKind::none) {
    const MutableFrameView filtered = picture_in(filtered_, layout);
    filter(picture, settings.filter.kind, model.kernel(settings.filter), filtered);
    std::copy_n(picture.chroma(), layout.bytes() - layout.luma_bytes(), filtered.chroma());
    picture = filtered;
    finished(Stage::filter);
  }
  const MutableFrameView marks = picture_in(marks_, {size, PixelFormat::gray});
  model.background().learn(picture, settings, model.advance(job.time), marks, foreground_);
  finished(Stage::background);
  if (scope == Scope::background_only) return;

  result.edge_pixels = edge_finder_.find(picture, settings.edges, edges_);
  finished(Stage::edges);
  clean(foreground_, settings.morphology, spare_);
  model.ignored().update(settings, size);
  foreground_.subtract(model.ignored().plane());
  finished(Stage::morphology);
  blobs_.find(foreground_, min_blob_pixels(settings.motion, size), result);
  if (job.block_stats)
    result.block_stats = take_block_stats(job.frame, model.shape().factor, picture, edges_, foreground_);
  finished(Stage::blobs);
  if (!job.pictures.any()) return;

  result.pictures = pictures(job, picture);
  finished(Stage::download);
}

std::shared_ptr<const Pictures> Analyser::pictures(const FrameJob& job, FrameView analysed) const {
  auto pictures = std::make_shared<Pictures>();
  if (job.pictures.source) pictures->source = Image(job.frame);
  if (job.pictures.analysed) {
    pictures->analysed = Image(FrameLayout{analysed.layout.size, job.frame.layout.format});
    std::copy_n(analysed.data, analysed.layout.luma_bytes(), pictures->analysed.view().data);
    shrink_chroma(job.frame, job.model->shape().factor, pictures->analysed.view());
  }
  if (job.pictures.mask) pictures->mask = foreground_.to_bit_plane();
  if (job.pictures.edges) pictures->edges = edges_.to_bit_plane();
  if (job.pictures.thumbnail) pictures->thumbnail = thumbnail(job.frame);
  return pictures;
}

}  // namespace ocelli::cpu
