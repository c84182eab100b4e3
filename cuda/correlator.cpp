#include "cuda/correlator.h"

#include <algorithm>

#include "cuda/kernels/correlation.h"
#include "cuda/runtime/stream.h"

namespace ocelli::cuda {

CorrelationResult correlate_all(std::span<const std::uint8_t> thumbnails, float min_correlation,
                                const MemoryPool& pool, int multiprocessors, int rounds) {
  Correlation job{.count = static_cast<int>(thumbnails.size() / Correlation::picture_bytes)};
  if (job.count < 2) return {};
  job.splits = Correlation::best_splits(job.tiles(), multiprocessors);

  const Stream stream;
  const auto pictures = pool.take<std::uint8_t>(thumbnails.size(), stream.get());
  const auto products = pool.take<int>(job.product_count(), stream.get());
  const auto counter = pool.take<unsigned>(1, stream.get());
  job.pictures = pictures.get();
  job.products = products.get();
  // Few pairs are alike as a rule. Where more are, they are found a second time, with room for all.
  unsigned room = 64U * job.count;
  auto pairs = pool.take<CorrelatedPair>(room, stream.get());

  const Event started;
  const Event ended;
  stream.copy(pictures.get(), thumbnails.data(), thumbnails.size());
  started.record(stream.get());
  for (int round = 0; round < rounds; ++round) {
    stream.clear(counter.get(), sizeof(unsigned));
    sum_products(job, stream.get());
    find_pairs(job, min_correlation, pairs.get(), room, counter.get(), stream.get());
  }
  ended.record(stream.get());
  unsigned found = 0;
  stream.copy(&found, counter.get(), sizeof found);
  stream.wait();
  if (found > room) {
    room = found;
    pairs = pool.take<CorrelatedPair>(room, stream.get());
    stream.clear(counter.get(), sizeof(unsigned));
    find_pairs(job, min_correlation, pairs.get(), room, counter.get(), stream.get());
    ended.record(stream.get());
  }

  CorrelationResult result{std::vector<CorrelatedPair>(found)};
  if (found > 0) stream.copy(result.pairs.data(), pairs.get(), found * sizeof(CorrelatedPair));
  stream.wait();
  result.kernel_time = ended.since(started) / rounds;
  std::ranges::sort(result.pairs, {},
                    [](const CorrelatedPair& pair) { return std::pair(pair.first, pair.second); });
  return result;
}

}  // namespace ocelli::cuda
