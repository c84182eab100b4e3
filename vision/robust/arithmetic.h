#pragma once

#include <cstdint>

// The `robust` model is integer arithmetic throughout, so that every device gives the same bits. The rules
// for sites have no branches, so that a compiler turns a loop over them into vector code.
namespace ocelli::robust {

inline constexpr int level = 16;     // a gray level, in the unit in which the rules compare
inline constexpr int kept_bits = 3;  // more fraction bits in what is learned, or slow rates would stall
inline constexpr int kept_level = level << kept_bits;
inline constexpr int white = 255 * level;
inline constexpr int rate_bits = 15;
inline constexpr int full_rate = 1 << rate_bits;
inline constexpr int ticks_per_second = 16;  // an hour fits 16 bits
inline constexpr int max_ticks = UINT16_MAX;

// By value, unlike std::min() and its kin, whose references can leave a branch behind.
constexpr int lesser(int a, int b) {
  return a < b ? a : b;
}

constexpr int greater(int a, int b) {
  return a > b ? a : b;
}

constexpr int within(int value, int low, int high) {
  return lesser(greater(value, low), high);
}

constexpr int magnitude(int value) {
  return value < 0 ? -value : value;
}

// `condition` is 0 or 1.
constexpr int pick(int condition, int if_so, int if_not) {
  return if_not ^ ((if_so ^ if_not) & -condition);
}

// 1 or 0.
constexpr int exceeds(int value, int limit) {
  return static_cast<int>(static_cast<unsigned>(limit - value) >> 31);
}

constexpr int approach(int value, int target, int rate) {
  return value + (((target - value) * rate + full_rate / 2) >> rate_bits);
}

// The rate of a running mean with a time constant of `memory`, in the unit of `elapsed`.
constexpr int rate_of(std::int64_t elapsed, std::int64_t memory) {
  return elapsed <= 0 ? 0 : static_cast<int>(elapsed * full_rate / (elapsed + memory));
}

// The rules divide only numbers from 0 up to 2^21 by numbers from 1 to 2^22. A device may supply any quicker
// way to the same quotient; truncating a correctly rounded single-precision division is one.
struct Divide {
  constexpr int operator()(int dividend, int divisor) const { return dividend / divisor; }
};

}  // namespace ocelli::robust
