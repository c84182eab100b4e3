#pragma once

#include <map>

#include "pipeline/media/nal/syntax.h"

namespace ocelli::nal {

// The latest of each of a stream's parameter sets. One thread at a time.
class ParameterSets {
 public:
  explicit ParameterSets(const Syntax& syntax) : syntax_(syntax) {}

  struct Added {
    Bytes unit;  // as decoders should get it, until the next call; empty if it cannot be read
    bool changed = false;
  };
  // Takes a VPS, SPS or PPS. An SPS whose last part is broken, as some cameras' are, is mended.
  Added add(Bytes unit);

  // Null if unknown. They last until the next add().
  const Sps* sps(int id) const;
  const Pps* pps(int id) const;

  // In Annex B form, all that pictures of this SPS may refer to.
  std::vector<std::uint8_t> units_for(int sps_id) const;

 private:
  using Unit = std::vector<std::uint8_t>;
  struct StoredSps {
    Unit sent;
    Unit mended;
    Sps fields;
  };
  struct StoredPps {
    Unit unit;
    Pps fields;
  };

  Added add_sps(Bytes unit);

  const Syntax& syntax_;
  std::map<int, Unit> vps_;
  std::map<int, StoredSps> sps_;
  std::map<int, StoredPps> pps_;
};

}  // namespace ocelli::nal
