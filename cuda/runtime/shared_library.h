#pragma once

#include <string>

namespace ocelli::cuda {

// A library loaded at run time and never unloaded, so that the program starts where it is missing.
class SharedLibrary {
 public:
  // Throws `unsupported`, ending with `remedy`, if it cannot be loaded.
  SharedLibrary(std::string name, const std::string& remedy);

  template <typename Function>
  Function* find(const char* symbol) const {
    return reinterpret_cast<Function*>(address_of(symbol));
  }

 private:
  void* address_of(const char* symbol) const;

  std::string name_;
  void* handle_;
};

}  // namespace ocelli::cuda
