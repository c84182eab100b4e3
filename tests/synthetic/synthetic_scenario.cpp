#include "tests/synthetic/synthetic_scenario.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <opencv2/imgproc.hpp>

#include "pipeline/media/frame_mats.h"
#include "tests/synthetic/synthetic_scene.h"
#include "vision/error.h"

namespace ocelli {
namespace {

using Kind = Happening::Kind;

constexpr double no_colour = 128;

// The picture as it is being made, in floats so that only the last step rounds.
struct Canvas {
  cv::Mat luma;
  cv::Mat chroma;
  cv::RNG random;
};

// How far a happening has come at the frame's time.
struct Moment {
  double elapsed;   // seconds
  double progress;  // from 0 to 1
  double amount;
};

void paint_box(Canvas& canvas, cv::Rect box, double luma, const cv::Scalar& chroma) {
  cv::rectangle(canvas.luma, box, luma, cv::FILLED);
  cv::rectangle(canvas.chroma, {box.x / 2, box.y / 2, box.width / 2, box.height / 2}, chroma, cv::FILLED);
}

// `across` runs from 0, just outside the left border, to 1, just outside the right.
void paint_striped(Canvas& canvas, double across, int top, cv::Size size, bool bright) {
  constexpr int stripes = 6;
  const int left = cvRound(across * (canvas.luma.cols + size.width)) - size.width;
  const int stripe = ceil_div(size.height, stripes);
  for (int i = 0; i < stripes; ++i) {
    paint_box(canvas, {left, top + i * stripe, size.width, stripe}, (bright ? 200 : 25) + i % 2 * 20,
              bright ? cv::Scalar(96, 146) : cv::Scalar(156, 120));
  }
}

cv::Size person(const Canvas& canvas) {
  return {canvas.luma.cols / 12, canvas.luma.rows / 4};
}

void walker(Canvas& canvas, Moment moment) {
  paint_striped(canvas, moment.progress, canvas.luma.rows / 2, person(canvas), moment.amount > 0);
}

void overhead(Canvas& canvas, Moment moment) {
  const int side = cvRound(moment.amount * canvas.luma.cols);
  const int top = cvRound(moment.progress * (canvas.luma.rows + side)) - side;
  paint_box(canvas, {canvas.luma.cols / 2, top, side, side * 3 / 4}, 220, {no_colour, no_colour});
}

void crowd(Canvas& canvas, Moment moment) {
  cv::RNG people(1);
  for (int i = 0; i < moment.amount; ++i) {
    const double way = std::fmod(moment.elapsed * people.uniform(0.05, 0.25) + i % 2, 2.0);
    const int top = people.uniform(0, canvas.luma.rows - person(canvas).height);
    paint_striped(canvas, std::min(way, 2 - way), top, person(canvas), i % 3 == 0);
  }
}

void lorry(Canvas& canvas, Moment moment) {
  const cv::Size size = canvas.luma.size();
  paint_striped(canvas, moment.progress, size.height / 10, {size.width * 3 / 2, size.height * 9 / 10}, true);
}

void rain(Canvas& canvas, Moment moment) {
  cv::Mat streaks = cv::Mat::zeros(canvas.luma.size(), CV_32F);
  for (int i = 0; i < moment.amount; ++i) {
    const cv::Point top{canvas.random.uniform(0, streaks.cols), canvas.random.uniform(0, streaks.rows)};
    const int length = canvas.random.uniform(streaks.rows / 20, streaks.rows / 6 + 1);
    cv::line(streaks, top, top + cv::Point(length / 5, length), canvas.random.uniform(20, 70));
  }
  canvas.luma += streaks;
}

void fade_colour(Canvas& canvas, double kept) {
  canvas.chroma.convertTo(canvas.chroma, -1, kept, no_colour * (1 - kept));
}

void light(Canvas& canvas, Moment moment) {
  const double gain = std::lerp(1, moment.amount, moment.progress);
  canvas.luma *= gain;
  fade_colour(canvas, gain);
}

void lamp(Canvas& canvas, Moment moment) {
  for (int x = 0; x < canvas.luma.cols; ++x) {
    const double reach = 1 - 0.8 * x / canvas.luma.cols;
    canvas.luma.col(x) *= std::lerp(1, moment.amount, moment.progress * reach);
  }
}

// Red surfaces turn bright, and the camera's own lamp lights the middle best.
void infrared(Canvas& canvas, Moment moment) {
  const cv::Size size = canvas.luma.size();
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const double redness =
          std::clamp(canvas.chroma.at<cv::Vec2f>(y / 2, x / 2)[1] - no_colour, -10.0, 10.0);
      const double off_centre = std::hypot(2.0 * x / size.width - 1, 2.0 * y / size.height - 1);
      const double gain = (1 + 0.02 * redness) * (1.35 - 0.45 * off_centre * off_centre);
      canvas.luma.at<float>(y, x) *= static_cast<float>(std::lerp(1, gain, moment.progress));
    }
  }
  fade_colour(canvas, 1 - moment.progress);
}

void beam(Canvas& canvas, Moment moment) {
  const cv::Size size = canvas.luma.size();
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const double off = std::hypot((1.0 * x / size.width + 0.4 - 1.8 * moment.progress) / 0.16,
                                    (1.0 * y / size.height - 0.65) / 0.14);
      canvas.luma.at<float>(y, x) *= static_cast<float>(std::lerp(1, moment.amount, std::exp(-off * off)));
    }
  }
}

// What is close to the lens is out of focus, and the lamp makes it nearly white.
void light_up(Canvas& canvas, cv::Mat& cover, double blur) {
  cv::GaussianBlur(cover, cover, {}, blur * cover.cols);
  canvas.luma += cover.mul(235 - canvas.luma);
}

cv::Point place(const cv::Mat& plane, double across, double down) {
  return {cvRound(across * plane.cols), cvRound(down * plane.rows)};
}

void snow(Canvas& canvas, Moment moment) {
  cv::Mat cover = cv::Mat::zeros(canvas.luma.size(), CV_32F);
  cv::RNG flakes(2);
  for (int i = 0; i < moment.amount; ++i) {
    const double nearness = flakes.uniform(0.3, 1.0);
    const double fallen = flakes.uniform(0.0, 1.0) + 0.9 * nearness * moment.elapsed;
    const double across = flakes.uniform(0.0, 1.0) + 0.3 * fallen + 0.02 * std::sin(3 * moment.elapsed + i);
    cv::circle(cover, place(cover, std::fmod(across + 1, 1), std::fmod(fallen, 1)),
               cvRound(0.013 * nearness * cover.cols), 0.7, cv::FILLED);
  }
  light_up(canvas, cover, 0.003);
}

void streaks(Canvas& canvas, Moment moment) {
  cv::Mat cover = cv::Mat::zeros(canvas.luma.size(), CV_32F);
  for (int i = 0; i < moment.amount; ++i) {
    const cv::Point top = place(cover, canvas.random.uniform(0.0, 1.0), canvas.random.uniform(-0.1, 1.0));
    const int length = canvas.random.uniform(cover.rows / 10, cover.rows / 5);
    cv::line(cover, top, top + cv::Point(-length / 4, length), 0.6, canvas.random.uniform(1, 4));
  }
  light_up(canvas, cover, 0.003);
}

void moth(Canvas& canvas, Moment moment) {
  cv::Mat cover = cv::Mat::zeros(canvas.luma.size(), CV_32F);
  const auto at = [&](double t) {
    return place(cover, 0.5 + 0.3 * std::sin(1.9 * t) + 0.12 * std::sin(7.3 * t),
                 0.55 + 0.25 * std::cos(2.7 * t) + 0.12 * std::sin(8.9 * t));
  };
  cv::line(cover, at(moment.elapsed), at(moment.elapsed + 0.03), 0.9,
           cvRound(5 * moment.amount * cover.cols));
  light_up(canvas, cover, moment.amount);
}

void dust(Canvas& canvas, Moment moment) {
  cv::Mat cover = cv::Mat::zeros(canvas.luma.size(), CV_32F);
  cv::RNG motes(3);
  for (int i = 0; i < 6; ++i) {
    const double across = motes.uniform(0.0, 1.0) + motes.uniform(0.05, 0.15) * moment.elapsed;
    const double down = (i + 0.5) / 6 + 0.03 * std::sin(moment.elapsed + i);
    cv::circle(cover, place(cover, std::fmod(across, 1), down),
               cvRound(motes.uniform(0.012, 0.03) * cover.cols), 0.6, cv::FILLED);
  }
  light_up(canvas, cover, moment.amount);
}

void flag(Canvas& canvas, Moment moment) {
  const cv::Point corner = place(canvas.luma, 0.75, 0.1);
  const cv::Point size = place(canvas.luma, 0.12, 0.12);
  for (int x = 0; x < size.x; ++x) {
    canvas.luma(cv::Rect(corner.x + x, corner.y, 1, size.y)) =
        120 + 90 * std::sin(4.3 * moment.elapsed + 6.0 * x / size.x);
  }
}

void shift(Canvas& canvas, double x, double y, cv::BorderTypes border) {
  for (cv::Mat* plane : {&canvas.luma, &canvas.chroma}) {
    const double scale = plane == &canvas.luma ? 1 : 0.5;
    cv::warpAffine(plane->clone(), *plane, cv::Matx23d(1, 0, x * scale, 0, 1, y * scale), plane->size(),
                   cv::INTER_LINEAR, border);
  }
}

void pan(Canvas& canvas, Moment moment) {
  shift(canvas, -moment.progress * moment.amount * canvas.luma.cols, 0, cv::BORDER_WRAP);
}

void zoom(Canvas& canvas, Moment moment) {
  for (cv::Mat* plane : {&canvas.luma, &canvas.chroma}) {
    const cv::Mat scale =
        cv::getRotationMatrix2D(place(*plane, 0.5, 0.5), 0, std::pow(moment.amount, moment.progress));
    cv::warpAffine(plane->clone(), *plane, scale, plane->size());
  }
}

void turn(Canvas& canvas, Moment moment) {
  shift(canvas, moment.amount * canvas.luma.cols, moment.amount * canvas.luma.rows / 3, cv::BORDER_WRAP);
}

// At rates that no usual frame rate is a multiple of.
void shake(Canvas& canvas, Moment moment) {
  shift(canvas, moment.amount * std::sin(19.7 * moment.elapsed),
        moment.amount * std::sin(27.1 * moment.elapsed), cv::BORDER_REFLECT);
}

// Some light gets through, and more of it at one side.
void cover(Canvas& canvas, Moment moment) {
  for (int x = 0; x < canvas.luma.cols; ++x)
    canvas.luma.col(x) = moment.amount * (1 + 0.3 * x / canvas.luma.cols);
  fade_colour(canvas, 0);
}

void defocus(Canvas& canvas, Moment moment) {
  cv::GaussianBlur(canvas.luma, canvas.luma, {}, moment.amount * canvas.luma.cols);
  cv::GaussianBlur(canvas.chroma, canvas.chroma, {}, moment.amount * canvas.chroma.cols);
}

void noise(Canvas& canvas, Moment moment) {
  cv::Mat grain(canvas.luma.size(), CV_32F);
  canvas.random.fill(grain, cv::RNG::NORMAL, 0, moment.amount);
  canvas.luma += grain;
}

void clock(Canvas& canvas, Moment moment) {
  const int height = canvas.luma.rows / 10;
  const int weight = std::max(2, height / 5);
  const int minutes = static_cast<int>(moment.elapsed / 60);
  const std::string text = fmt::format("{:02}:{:04.1f}", minutes, moment.elapsed - 60 * minutes);
  paint_box(canvas, {0, 0, 7 * height, 2 * height}, 16, {no_colour, no_colour});
  cv::putText(canvas.luma, text, {height / 2, height * 3 / 2}, cv::FONT_HERSHEY_SIMPLEX,
              cv::getFontScaleFromHeight(cv::FONT_HERSHEY_SIMPLEX, height, weight), 235, weight);
}

struct Rule {
  std::string_view name;
  void (*paint)(Canvas&, Moment);
  double duration;  // seconds, unless stated
  double amount;    // likewise
  bool stays = false;
};

constexpr double for_ever = 1e9;
// In the order of the kinds.
constexpr std::array<Rule, 23> rules{
    {{"walker", walker, 4, 0},        {"overhead", overhead, 4, 0.05},       {"crowd", crowd, for_ever, 30},
     {"lorry", lorry, 8, 0},          {"rain", rain, for_ever, 40},          {"light", light, 0, 0.5, true},
     {"lamp", lamp, 0, 1.6, true},    {"infrared", infrared, 0, 0, true},    {"beam", beam, 3, 2.5},
     {"snow", snow, for_ever, 25},    {"streaks", streaks, for_ever, 20},    {"moth", moth, for_ever, 0.007},
     {"dust", dust, for_ever, 0.004}, {"flag", flag, for_ever, 0},           {"pan", pan, 2, 0.4, true},
     {"zoom", zoom, 3, 2, true},      {"turn", turn, for_ever, 0.1},         {"shake", shake, for_ever, 2},
     {"cover", cover, for_ever, 40},  {"defocus", defocus, for_ever, 0.015}, {"noise", noise, for_ever, 2},
     {"clock", clock, for_ever, 0},   {"freeze", nullptr, for_ever, 0}}};

// Takes `mark` and a number off the front of `text`, if they are there.
double take_number(std::string_view& text, char mark, double otherwise) {
  if (!text.starts_with(mark)) return otherwise;
  double number = 0;
  const auto [end, error] = std::from_chars(text.data() + 1, text.data() + text.size(), number);
  if (error == std::errc{}) text.remove_prefix(end - text.data());
  return number;
}

}  // namespace

Happening parse_happening(std::string_view text) {
  const std::string_view name = text.substr(0, text.find_first_of("@+="));
  std::string_view rest = text.substr(name.size());
  if (const auto* rule = std::ranges::find(rules, name, &Rule::name); rule != rules.end()) {
    const Happening happening{static_cast<Kind>(rule - rules.begin()), Seconds(take_number(rest, '@', 0)),
                              Seconds(take_number(rest, '+', rule->duration)),
                              take_number(rest, '=', rule->amount)};
    if (rest.empty()) return happening;
  }
  throw Error(ErrorCode::invalid_argument, fmt::format("'{}' is not KIND[@START[+DURATION]][=AMOUNT]", text));
}

SyntheticScenario::SyntheticScenario(Size size, std::uint32_t seed, std::vector<Happening> happenings)
    : background_(SyntheticScene({.size = size, .figures = 0, .noise = 0, .seed = seed}).frame(0)),
      seed_(seed),
      happenings_(std::move(happenings)) {
  std::ranges::stable_sort(happenings_, {}, &Happening::kind);
}

Image SyntheticScenario::frame(Seconds time) const {
  for (const Happening& each : happenings_) {
    if (each.kind == Kind::freeze && time < each.start + each.duration) time = std::min(time, each.start);
  }
  const auto microseconds = static_cast<std::uint64_t>(std::chrono::round<MediaTime>(time).count());
  Canvas canvas{.random = (microseconds + seed_) * 0x9E3779B97F4A7C15U};
  luma_mat(background_.view()).convertTo(canvas.luma, CV_32F);
  chroma_mat(background_.view()).convertTo(canvas.chroma, CV_32F);
  for (const Happening& each : happenings_) {
    const Rule& rule = rules.at(static_cast<std::size_t>(each.kind));
    const Seconds elapsed = time - each.start;
    const bool over = elapsed >= each.duration;
    if (!rule.paint || elapsed < Seconds{} || (over && !rule.stays)) continue;
    rule.paint(canvas, {elapsed.count(), over ? 1 : elapsed / each.duration, each.amount});
  }
  Image image(background_.layout());
  canvas.luma.convertTo(luma_mat(image.view()), CV_8U);
  canvas.chroma.convertTo(chroma_mat(image.view()), CV_8U);
  return image;
}

}  // namespace ocelli
