#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "vision/geometry.h"

namespace ocelli {

enum class PixelFormat { gray, nv12 };
enum class Memory { host, device };

// Every frame in Ocelli has this one layout: luma rows, then for NV12 the rows of interleaved U and V, all
// with the same pitch. Padding at the end of a row may hold anything.
struct FrameLayout {
  static constexpr int row_alignment = 16;  // kernels load 16 bytes a thread

  Size size;
  PixelFormat format = PixelFormat::nv12;

  constexpr std::ptrdiff_t pitch_bytes() const { return round_up(size.width, row_alignment); }
  constexpr Size chroma_size() const {
    return format == PixelFormat::nv12 ? Size{ceil_div(size.width, 2), ceil_div(size.height, 2)} : Size{};
  }
  constexpr std::size_t luma_bytes() const { return pitch_bytes() * size.height; }
  constexpr std::size_t bytes() const { return pitch_bytes() * (size.height + chroma_size().height); }
  bool operator==(const FrameLayout&) const = default;
};

// Pixels owned by someone else. Only host memory may be dereferenced on the host.
template <typename Byte>
struct BasicFrameView {
  Byte* data = nullptr;
  FrameLayout layout;
  Memory memory = Memory::host;

  Byte* luma(int row = 0) const { return data + row * layout.pitch_bytes(); }
  Byte* chroma(int row = 0) const { return luma(layout.size.height + row); }
  template <std::same_as<const Byte> ConstByte>
  operator BasicFrameView<ConstByte>() const {
    return {data, layout, memory};
  }
};
using FrameView = BasicFrameView<const std::uint8_t>;
using MutableFrameView = BasicFrameView<std::uint8_t>;

// A frame that owns its pixels, in ordinary host memory.
class Image {
 public:
  Image() = default;
  explicit Image(FrameLayout layout) : layout_(layout), bytes_(layout.bytes()) {}
  // Copies a frame in host memory.
  explicit Image(FrameView frame)
      : layout_(frame.layout), bytes_(frame.data, frame.data + frame.layout.bytes()) {}

  bool empty() const { return bytes_.empty(); }
  const FrameLayout& layout() const { return layout_; }
  FrameView view() const { return {bytes_.data(), layout_}; }
  MutableFrameView view() { return {bytes_.data(), layout_}; }

 private:
  FrameLayout layout_;
  std::vector<std::uint8_t> bytes_;
};

// Copies between two host frames of one layout.
void copy_frame(FrameView from, MutableFrameView to);

// Whether two host frames have the same layout and pixels, padding aside.
bool same_pixels(FrameView a, FrameView b);

}  // namespace ocelli
