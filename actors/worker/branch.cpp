#include "actors/worker/branch.hpp"

#include "wire/codec/tasks.hpp"
#include "wire/journal/history.hpp"

namespace mkfan::working {
namespace {

pb::Report opening_report(const group_request& opening) {
  pb::Report report;
  blob_set blobs;
  *report.mutable_opens() = encode_opening(opening, blobs);
  for (auto& [hash, content] : blobs) {
    pb::Blob& blob = *report.add_blobs();
    blob.set_hash(hash);
    blob.set_content(std::move(content));
  }
  return report;
}

branch_step to_step(request& next) {
  if (auto* call = std::get_if<call_request>(&next)) {
    return std::make_shared<call_request>(std::move(*call));
  }
  if (const auto* opening = std::get_if<group_request>(&next)) {
    return opening_report(*opening);
  }
  pb::Report report;
  *report.mutable_advanced()->mutable_outcome() = encode_outcome(std::get<outcome>(next));
  return report;
}

}  // namespace

bool is_last(const branch_step& step) {
  const auto* report = std::get_if<pb::Report>(&step);
  return report != nullptr ? report->advanced().has_outcome() || report->has_unpacks()
                           : std::holds_alternative<broken>(step);
}

std::shared_ptr<const group_brief> brief_of(const std::string& run, const pb::GroupPlan& sent) {
  const std::string& hash = sent.plan().hash();
  return std::make_shared<const group_brief>(
      group_brief{run, sent.path(), hash, hash.empty() ? make_content(sent.plan().content()) : nullptr});
}

std::string content_key(const std::string& run, const std::string& hash) {
  return run + "/" + hash;
}

branch::branch(std::shared_ptr<const group_brief> group, pb::Assignment assignment, content_cache& cache)
    : group_{std::move(group)}, assignment_{std::move(assignment)}, cache_{cache} {}

void branch::give(const pb::Answer& next) {
  try {
    if (task_) {
      task_->give(decode_answer(next));
    } else if (pack_) {
      pack_->give(next.call());
    } else {
      *assignment_.mutable_history()->add_answers() = next;
    }
  } catch (const malformed& cause) {
    damage_ = cause.what();
  }
}

std::variant<branch_step, need_chunk> branch::advance() {
  if (!damage_.empty()) {
    return broken{.why = damage_};
  }
  try {
    if (assignment_.has_pack()) {
      return step_pack();
    }
    request next = step();
    fetch_pictures(next);
    auto* need = std::get_if<need_chunk>(&next);
    if (need == nullptr || !need->keep_earlier) {
      pinned_.clear();
    }
    if (need != nullptr) {
      return std::move(*need);
    }
    return to_step(next);
  } catch (missing_chunk& missing) {
    return need_chunk{std::move(missing.hash)};
  } catch (const history_mismatch& cause) {
    return broken{"history-mismatch", cause.what()};
  } catch (const std::bad_alloc&) {
    throw;  // The rest would happen again, since a task is deterministic.
  } catch (const std::exception& cause) {
    return broken{.why = cause.what()};
  }
}

/// Here and not in the task, so that no replay reads a picture.
void branch::fetch_pictures(request& next) {
  auto* call = std::get_if<call_request>(&next);
  if (auto* model = call != nullptr ? std::get_if<model_request>(&call->what) : nullptr) {
    for (picture_part& part : model->call.pictures) {
      part.bytes = share_bytes(part.shown.hash);
    }
  }
}

std::shared_ptr<const plan> branch::load_own_plan() {
  return load_plan(group_->inline_plan ? group_->inline_plan : find(group_->plan_hash));
}

branch_step branch::step_pack() {
  if (!pack_) {
    pack_.emplace(load_own_plan(), assignment_.pack(), assignment_.history());
  }
  auto next = pack_->advance(*this);
  pinned_.clear();
  if (auto* call = std::get_if<call_request>(&next)) {
    return std::make_shared<call_request>(std::move(*call));
  }
  pb::Report report;
  *report.mutable_unpacks() = std::get<pb::Unpacking>(std::move(next));
  return report;
}

request branch::step() {
  if (!task_) {
    task_ = restore_task(load_own_plan(), assignment_.index(), decode_value(assignment_.item()),
                         assignment_.history());
    assignment_ = {};
  }
  return task_->advance(*this);
}

content_ref branch::find(const std::string& hash) {
  if (const auto pinned = pinned_.find(hash); pinned != pinned_.end()) {
    return pinned->second;
  }
  content_ref cached = cache_.find(content_key(group_->run, hash));
  return cached ? cached : throw missing_chunk{hash};
}

}  // namespace mkfan::working
