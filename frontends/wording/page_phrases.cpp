#include "frontends/wording/phrases.hpp"

namespace mkfan {
namespace {

// frontends/http/web/run_options.js has the fields.
constexpr phrase all_controls[] = {
    {"batch", "“Batches: on”"},
    {"batch-off", "“Batches: off”"},
    {"budget", "“Steps” of {enough}"},
    {"budget-auto", "“Steps” of auto"},
    {"field", "“Field”"},
    {"force", "“Go ahead anyway”"},
    {"judge-fallback", "“No verdict: take otherwise”"},
    {"key", "“Pair by”"},
    {"max-cost", "“Cap in dollars”"},
    {"max-failures", "“Failures to tolerate”"},
    {"max-tokens", "“Cap in tokens”"},
    {"on-empty-keep", "“Empty replies: keep”"},
    {"on-overflow-fold", "“Long results: fold”"},
    {"prompt-value-chars", "“Characters of a value”"},
    {"seed", "the seed"},
    {"set-answer", "“Your answer”"},
    {"state", "“Fan-out”"},

    {"cancel", "“Cancel run”"},
    {"pause", "“Pause”"},
    {"result", "“Overview”"},
    {"resume", "“Resume”"},
    {"resume-by-force", "“Resume” with “Go ahead anyway”"},
    {"resume-with-cost", "“Resume” and its “Cap in dollars”"},
    {"resume-with-tokens", "“Resume” and its “Cap in tokens”"},
    {"retry", "“Retry failures”"},
    {"runs", "“Runs”"},
    {"status", "“Overview”"},
    {"trace-failed", "the card “Failures”"},
    {"tune", "“Tune”"},
    {"watch", "“Overview”"},
};

constexpr phrase own_phrases[] = {
    {"add-prices", "use <max-tokens>, or add that model's `prices` to the provider in runtime.yaml"},
    {"agree-saves-nothing", "start a new run with no agreement, or a lower share"},
    {"choose-another", "go on where the run was started, and name another {option} there"},
    {"config-of-other-project",
     "this folder's config and .env were not read, since the machine's project is {project}"},
    {"create-workspace", "create that folder, and try again"},
    {"follow-result", "the run goes on"},
    {"give-answer", "write one in <set-answer>"},
    {"give-list", "if no rows are right, remove the file"},
    {"give-rows", "start a new run, and give it the rows of '{key}'"},
    {"keys-in-env", "keys belong in .env"},
    {"leave-agree-out", "start a new run with no agreement"},
    {"list-runs-or-cluster", "<runs> lists them; this server does not show a cluster's"},
    {"no-batches", "choose <batch-off>, or give the provider a `batch:` block in the config"},
    {"provide-key", "put {variable}=... in {project}/.env, and try again"},
    {"read-question", "read it, and answer that one"},
    {"rename-config", "rename it to config/runtime.yaml"},
    {"replace-file", "move {path} away, and try again"},
    {"rows-wait", "rows wait for a person: answer them under “Review”, and go on with <resume>"},
    {"see-result", "<result> shows it"},
    {"set-inside-state", "go on without new values, or start a new run"},
    {"split-stalled",
     "the partial results of '{state}' are too long to merge within {chars} characters; ask for a shorter "
     "output"},
    {"start-worker", "start a worker on this cluster"},
    {"wait-or-tune", "wait for it, or change its limits with <tune>"},
};

}  // namespace

std::span<const phrase> page_controls() {
  return all_controls;
}

std::span<const phrase> page_phrases() {
  return own_phrases;
}

}  // namespace mkfan
