#pragma once

#include "actors/worker/backend_factory.hpp"
#include "actors/worker/branch.hpp"
#include "base/time.hpp"
#include "workers/batch_api.hpp"

/// What a worker asks of the world.
namespace mkfan::working {

/// A task that a worker holds.
struct job_id {
  std::uint64_t run = 0;     ///< Its uid.
  std::uint64_t number = 0;  ///< Never used twice by a worker.
};

struct publish {
  std::string subject;
  std::string message;
};

/// Make a `branch` and advance it, then call `stepped`. It lives until it has an outcome, or is stopped.
struct start_branch {
  job_id job;
  std::shared_ptr<const group_brief> group;
  pb::Assignment assignment;
};

/// Give the branch this answer and advance it, then call `stepped`.
struct resume_branch {
  job_id job;
  std::shared_ptr<const pb::Answer> answer;
};

struct stop_branch {
  job_id job;
};

/// Make one attempt, then call `on_result`. A probe for an outage has a job with no branch.
struct attempt {
  job_id job;
  std::shared_ptr<const group_brief> group;
  std::shared_ptr<const run_backends> backends;
  std::shared_ptr<const call_request> request;
  duration deadline{0};
  const route* way = nullptr;  ///< One of those of `backends`.
};

/// Read the reply cache, then call `on_cache_get`.
struct cache_get {
  job_id job;
  std::string key;
};

/// Write to the reply cache, then call `on_cache_put`, even if that failed.
struct cache_put {
  job_id job;
  std::string key;
  std::string reply;
  std::uint64_t claim = 0;  ///< The key that it answers.
};

/// The draft that one chore has uploaded, for the next to create.
struct clerk_desk {
  std::uint64_t token = 0;
  std::shared_ptr<batch_draft> draft;
};

/// Do the chore, which blocks, then call `on_chore_done`.
struct do_chore {
  std::uint64_t uid = 0;
  std::string run;
  std::shared_ptr<const run_backends> backends;
  std::shared_ptr<clerk_desk> desk = std::make_shared<clerk_desk>();
  pb::Chore chore;
};

/// For the log.
struct notice {
  bool is_detail = false;
  std::string run;
  std::string branch;
  std::string text;
};

using effect = std::variant<publish, start_branch, resume_branch, stop_branch, attempt, cache_get, cache_put,
                            do_chore, notice>;

}  // namespace mkfan::working
