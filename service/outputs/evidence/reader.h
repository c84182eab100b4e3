#pragma once

#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <semaphore>
#include <span>

#include "pipeline/base/worker_pool.h"
#include "service/outputs/evidence/catalog.h"
#include "service/outputs/evidence/video.h"
#include "service/store/camera_store.h"

namespace ocelli {

// A picture, a clip or an export, as a caller gets it.
struct Download {
  std::shared_ptr<const Video> video;  // of which a picture has only the file
  std::string mime_type;
  std::string file_name;
  std::string etag;
};

// The areas that cover the evidence of the event with that number.
Areas areas_for(std::span<const PastPrivacy> privacy, std::int64_t sequence);

// Serves evidence under its camera's privacy areas. A player asks for many ranges of one clip, so the latest
// clips are remembered. Any thread may call it.
class EvidenceReader {
 public:
  explicit EvidenceReader(const EvidenceCatalog& catalog) : catalog_(catalog) {}

  // That encoding for its callers has spent on a core so far.
  Seconds cpu_time() { return encoder_.cpu_time(); }

  // Of an event from the log. Throws `not_found`, saying why, and `failed_precondition` for a withheld clip.
  Download open(v1::Event event, v1::Evidence::Kind kind, std::span<const PastPrivacy> privacy,
                const VideoOptions& options);
  // Throws the same if there is nothing to show of that time.
  Download export_video(const std::string& camera, UtcTime from, UtcTime to,
                        std::span<const PastPrivacy> privacy, const VideoOptions& options);

 private:
  Download picture(const v1::Event& event, const Areas& areas) const;
  Download video(const std::string& camera, std::span<const EvidenceFile> segments, std::int64_t from_us,
                 std::int64_t to_us, const RequiredAreas& required, const VideoOptions& options);
  Download whole_clip(EvidenceKey key, const VideoOptions& options);
  std::shared_ptr<const Video> encode(const std::string& key, const std::function<Video()>& make);
  std::shared_ptr<const Video> recall(const std::string& key);
  void remember(const std::string& key, std::shared_ptr<const Video> video);

  const EvidenceCatalog& catalog_;
  std::counting_semaphore<> cutting_{4};  // a day's cut takes hundreds of megabytes for a moment
  std::atomic<int> encodings_ = 0;
  std::mutex mutex_;                                                        // taken last
  std::list<std::pair<std::string, std::shared_ptr<const Video>>> recent_;  // the latest first
  WorkerPool encoder_{"export-encoder", 1, 1, 5};
};

}  // namespace ocelli
