#include "service/store/retained_topics.h"

#include "vision/error.h"

namespace ocelli {

RetainedTopics::RetainedTopics(Store& store) : store_(store) {
  store_.read([&](Database& database) {
    for (auto rows = database.prepare("SELECT topic FROM retained_topics"); rows.step();)
      saved_.insert(rows.bytes(0));
  });
  topics_ = saved_;
}

void RetainedTopics::add(const std::set<std::string>& topics) {
  topics_.insert(topics.begin(), topics.end());
  save();
}

void RetainedTopics::keep_only(std::set<std::string> topics) {
  topics_ = std::move(topics);
  save();
}

void RetainedTopics::save() {
  if (topics_ == saved_) return;
  try {
    store_.write([&](Database& database) {
      const auto for_each_not_in = [&](const auto& topics, const auto& others, const char* sql) {
        auto statement = database.prepare(sql);
        for (const auto& topic : topics) {
          if (!others.contains(topic)) statement.bind(topic).step();
        }
      };
      for_each_not_in(topics_, saved_, "REPLACE INTO retained_topics VALUES (?)");
      for_each_not_in(saved_, topics_, "DELETE FROM retained_topics WHERE topic = ?");
    });
  } catch (const Error&) {
    return;  // the event log reports the disk
  }
  saved_ = topics_;
}

}  // namespace ocelli
