#pragma once

#include <dlfcn.h>

// The library's own version of a C function that this program replaces.
#define REAL(function)                                                                             \
  ([] {                                                                                            \
    static const auto real = reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function)); \
    return real;                                                                                   \
  }())
