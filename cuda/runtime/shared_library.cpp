#include "cuda/runtime/shared_library.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include "vision/error.h"

namespace ocelli::cuda {

SharedLibrary::SharedLibrary(std::string name, const std::string& remedy)
    : name_(std::move(name)), handle_(dlopen(name_.c_str(), RTLD_NOW | RTLD_LOCAL)) {
  if (!handle_) handle_ = dlopen(("/usr/local/cuda/lib64/" + name_).c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!handle_) throw Error(ErrorCode::unsupported, fmt::format("{} cannot be loaded: {}", name_, remedy));
}

void* SharedLibrary::address_of(const char* symbol) const {
  void* address = dlsym(handle_, symbol);
  if (!address) throw Error(ErrorCode::unsupported, fmt::format("{} is too old: it lacks {}", name_, symbol));
  return address;
}

}  // namespace ocelli::cuda
