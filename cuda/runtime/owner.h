#pragma once

#include <memory>
#include <type_traits>

namespace ocelli::cuda {

template <auto Destroy>
struct Destroyer {
  template <typename Handle>
  void operator()(Handle handle) const {
    Destroy(handle);
  }
};

// Owns a pointer-like handle of a C library. What destroying it returns is ignored: destructors never throw.
template <typename Handle, auto Destroy>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Destroy>>;

}  // namespace ocelli::cuda
