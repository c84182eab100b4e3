#include "pipeline/evidence/picture_finder.h"

#include <fmt/core.h>

#include <utility>

#include "pipeline/evidence/kept_decoder.h"
#include "pipeline/evidence/moment_search.h"
#include "pipeline/scene/privacy.h"
#include "vision/error.h"

namespace ocelli {
namespace {

using namespace std::chrono_literals;

constexpr auto dispatch_interval = 20ms;
// The next analysed frame stands for the event's if it is this near. Whatever caused the event is then a
// little further into view, and nothing has to be decoded.
constexpr auto near_enough = 130ms;
constexpr auto next_frame_patience = 700ms;
constexpr auto last_frame_patience = 10s;  // a later picture would show something else
constexpr auto decoder_patience = 1s;

}  // namespace

// One moment's way to its picture. One thread at a time.
class PictureFinder::Job {
 public:
  enum class Need { time, decoder, nothing };

  Job(std::shared_ptr<const EventMoment> moment, Handler handler)
      : moment_(std::move(moment)),
        handler_(std::move(handler)),
        footage_(*moment_->footage),
        event_(taken_at(footage_, moment_->report)),
        next_frame_(moment_->next_frame) {}

  Need need(Instant now) {
    take_next_frame();
    if (!seen_ || seen_late_) {
      if (next_frame_.valid() && now < event_ + next_frame_patience) return Need::time;
      if (!decoded_analysed_ && !given_up_) return Need::decoder;
      return next_frame_.valid() && now < event_ + last_frame_patience ? Need::time : Need::nothing;
    }
    if (given_up_ || searched_ || !footage_.main_problem()) return Need::nothing;
    if (!search_) search_.emplace(moment_->footage, *seen_, seen_at_, event_);
    return search_->ready(now) ? Need::decoder : Need::time;
  }

  // After too long, it makes do without.
  void wait_for_decoder(Instant now) {
    if (!waiting_since_) waiting_since_ = now;
    given_up_ = now - *waiting_since_ > decoder_patience;
  }

  // A search that has its first picture yields to those who have none.
  bool urgent() const { return !search_ || !search_->begun(); }

  void decode() try {
    waiting_since_.reset();
    if (search_) {
      searched_ = search_->step();
    } else {
      decode_analysed();
    }
  } catch (const std::exception&) {
    search_.reset();
    searched_ = true;
  }

  void finish() {
    FoundPicture found;
    try {
      found = best();
      blank(found);
    } catch (const std::exception& error) {
      found = {.remark = error.what()};
    }
    handler_(std::move(found));
  }

 private:
  // An area may have been drawn since.
  void blank(FoundPicture& found) const {
    const auto areas = footage_.privacy();
    if (found.image.empty() || areas.empty()) return;
    const FrameLayout layout = found.image.layout();
    const bool main = found.role == StreamRole::main;
    PrivacyMask(main ? on_main(areas, found.framings) : areas, layout, main ? privacy_margin(layout.size) : 0)
        .blank(found.image.view(), found.colorimetry);
  }

  void take_next_frame() {
    if (!next_frame_.valid() || next_frame_.wait_for(0s) != std::future_status::ready) return;
    const auto next = std::exchange(next_frame_, {});
    if (seen_) return;
    try {
      seen_ = next.get();
    } catch (const std::exception&) {
      return;  // the camera has stopped, and its packets are all that there is
    }
    seen_at_ = taken_at(footage_, *seen_);
    seen_late_ = seen_at_ - event_ > near_enough;
  }

  void decode_analysed() try {
    decoded_analysed_ = true;
    const FrameReport& report = moment_->report;
    // Later arrivals may have dated it anew.
    decode_kept(footage_.units(StreamRole::analysed), event_ - same_moment - 1s, event_ + same_moment,
                [&](const DecodedPicture& picture, const KeptUnit& kept) {
                  if (kept.unit.arrival != report.arrival || kept.unit.time != report.stream_time) return;
                  auto pictures = std::make_shared<Pictures>(Pictures{.source = Image(picture.layout())});
                  picture.copy_to(pictures->source.view());
                  seen_ = report;
                  seen_->result.pictures = std::move(pictures);
                  blank_privacy(seen_->result, *report.settings, report.colorimetry);
                  seen_at_ = event_ = kept.taken;
                  seen_late_ = false;
                });
  } catch (const Error&) {
    return;  // a later frame has to do
  }

  FoundPicture best() {
    if (!seen_)
      return {.remark = given_up_ ? "every decoder was busy" : "no frame followed the event in time"};
    FoundPicture found{.report = *seen_, .remark = search_ ? search_->problem() : ""};
    found.report.result.pictures.reset();
    // Privacy areas cannot be placed on another view.
    const bool safe = !footage_.alignment().unrelated || footage_.privacy().empty();
    // Short of its end, a search has only a picture that does not show what moved.
    if (searched_ && search_ && search_->picture() && safe) {
      found.image = std::move(search_->picture()->image);
      found.colorimetry = search_->picture()->colorimetry;
      found.role = StreamRole::main;
      found.framings = search_->picture()->framings;
      found.other_view = footage_.alignment().unrelated;
      return found;
    }
    found.image = seen_->result.pictures->source;
    found.colorimetry = seen_->colorimetry;
    if (footage_.main_problem() && !(searched_ && search_))
      found.remark = given_up_ ? "every decoder of main streams was busy" : "the main stream was not decoded";
    if (seen_at_ - event_ > same_moment)
      found.remark = fmt::format("it was taken {:.1f} s after the event", Seconds(seen_at_ - event_).count());
    return found;
  }

  const std::shared_ptr<const EventMoment> moment_;
  const Handler handler_;
  Footage& footage_;
  Instant event_;
  std::shared_future<FrameReport> next_frame_;  // until it has come
  std::optional<FrameReport> seen_;             // a frame of the analysed stream, with its picture
  Instant seen_at_;
  bool seen_late_ = false;
  bool decoded_analysed_ = false;
  std::optional<MomentSearch> search_;
  bool searched_ = false;
  std::optional<Instant> waiting_since_;
  bool given_up_ = false;
};

PictureFinder::PictureFinder(int decoders, int niceness) : decoders_(decoders) {
  pool_.emplace("main-decoders", decoders, 1, niceness);
  dispatching_.emplace("pictures of events were not sought", dispatch_interval,
                       [this](const std::stop_token&) { dispatch(); });
}

PictureFinder::~PictureFinder() {
  dispatching_.reset();
  pool_.reset();
  waiting_.splice(waiting_.end(), newcomers_);
  for (const auto& job : waiting_) {
    job->need(Instant::clock::now());
    finishers_.post([job] { job->finish(); });
  }
}

void PictureFinder::find(std::shared_ptr<const EventMoment> moment, Handler handler) {
  queue(std::make_shared<Job>(std::move(moment), std::move(handler)));
}

void PictureFinder::queue(std::shared_ptr<Job> job) {
  const std::lock_guard lock(mutex_);
  newcomers_.push_back(std::move(job));
}

void PictureFinder::dispatch() {
  {
    const std::lock_guard lock(mutex_);
    waiting_.splice(waiting_.end(), newcomers_);
  }
  const Instant now = Instant::clock::now();
  for (const bool urgent : {true, false}) {
    waiting_.remove_if([&](const std::shared_ptr<Job>& job) {
      if (job->urgent() != urgent) return false;
      const Job::Need need = job->need(now);
      if (need == Job::Need::nothing) {
        finishers_.post([job] { job->finish(); });
      } else if (need == Job::Need::time) {
        return false;
      } else if (decoding_ < decoders_) {
        ++decoding_;
        pool_->post([this, job] { decode(job); });
      } else {
        job->wait_for_decoder(now);
        return false;
      }
      return true;
    });
  }
}

// A large picture is also encoded here, so that the pool bounds all that main streams take.
void PictureFinder::decode(const std::shared_ptr<Job>& job) {
  job->decode();
  if (job->need(Instant::clock::now()) == Job::Need::nothing) {
    job->finish();
  } else {
    queue(job);
  }
  --decoding_;
}

}  // namespace ocelli
