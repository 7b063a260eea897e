#include "frontends/wording/phrases.hpp"

namespace mkfan {
namespace {

constexpr term all_terms[] = {
    {"agree", "--agree", R"("agree")", "`agree`"},
    {"batch", "--batch", R"("batch": true)", "`batch`"},
    {"batch-off", "--batch=false", R"("batch": false)", "`batch` false"},
    {"budget", "--budget {enough}", R"("budget": {enough})", "`budget` {enough}"},
    {"budget-auto", "--budget auto", R"("budget": "auto")"},
    {"cache", "--cache", R"("cache": true)"},
    {"cheap", "--cheap", R"("cheap")", "`cheap`"},
    {"field", "--field", "`field`", "`field`"},
    {"force", "--force", R"("force": true)"},
    {"input", "--input", "", "`input_files`"},
    {"input-file", "--input {key}=FILE", R"("values": {"{key}": [...]})", "`inputs` or `input_files`"},
    {"key", "--key", "`key`", "`key`"},
    {"judge-fallback", "--judge-fallback", R"("judge_fallback": true)"},
    {"max-cost", "--max-cost", R"("max_cost")"},
    {"max-failures", "--max-failures", R"("max_failures")"},
    {"max-tokens", "--max-tokens", R"("max_tokens")", "`cost_budget`"},
    {"on-empty-keep", "--on-empty keep", R"("on_empty": "keep")"},
    {"on-overflow-fold", "--on-overflow fold", R"("on_overflow": "fold")"},
    {"pack", "--pack", R"("pack")", "`pack`"},
    {"split", "--split", R"("split")"},
    {"prompt-value-chars", "--prompt-value-chars", R"("prompt_value_chars")"},
    {"provider-sim", "--provider sim", R"("provider": "sim")"},
    {"run-id", "--run-id", R"("run_id")"},
    {"sample", "--sample", R"("sample")", "`sample`"},
    {"seed", "--seed", R"("seed")", "`seed`"},
    {"state", "--state", "`state`", "`state`"},

    {"set", "--set", R"("values")", "`inputs`"},
    {"set-answer", "--set {key}=TEXT", R"("answer": TEXT)", R"(`inputs` {"{key}": TEXT})"},
    {"untrusted-flow-halt", "--untrusted-flow halt", R"("untrusted_flow": "halt")"},

    {"cancel", "`mkfan cancel {run}`", "`POST /api/runs/{run}/cancel`", "the tool `cancel`"},
    {"machines", "`mkfan machines`", "", "the tool `list_machines`"},
    {"pause", "`mkfan pause {run}`", "`POST /api/runs/{run}/pause`"},
    {"result", "`mkfan result {run}`", "`GET /api/runs/{run}/result`", "the tool `status`"},
    {"resume", "`mkfan resume {run}`", "`POST /api/runs/{run}/resume`", "the tool `resume`"},
    {"resume-by-force", "`mkfan resume {run} --force`",
     R"(`POST /api/runs/{run}/resume` with "force": true)"},
    {"resume-with-cost", "`mkfan resume {run} --max-cost USD`",
     R"(`POST /api/runs/{run}/resume` and "max_cost")"},
    {"resume-with-tokens", "`mkfan resume {run} --max-tokens N`",
     R"(`POST /api/runs/{run}/resume` and "max_tokens")", "the tool `resume` and `cost_budget`"},
    {"retry", "`mkfan retry {run}`", "`POST /api/runs/{run}/retry`"},
    {"review-answers", "`mkfan review {run} --answers sheet.csv`", "`POST /api/runs/{run}/review`",
     "its `answers`"},
    {"review-questions", "`mkfan review {run} --output sheet.csv`", "`GET /api/runs/{run}/review`",
     "the tool `review`"},
    {"runs", "`mkfan runs`", "`GET /api/runs`", "the tool `status`"},
    {"status", "`mkfan status {run}`", "`GET /api/runs/{run}`", "the tool `status`"},
    {"trace-failed", "`mkfan trace {run} --failed`", "`GET /api/runs/{run}/failures`", "the tool `trace`"},
    {"tune", "`mkfan tune {run}`", "`POST /api/runs/{run}/tune`"},
    {"watch", "`mkfan watch {run}`", "`GET /api/runs/{run}`", "the tool `status`"},
};

constexpr phrase all_phrases[] = {
    // Machines, inputs and scripts.
    {"file-too-large", "keep long lists in a file of their own, and pass it with <input>"},
    {"give-rows", "give its rows with <input-file>"},
    {"guard-effect", "put a gate with a 'hook' before it, or run with <untrusted-flow-halt>"},
    {"name-encoding",
     "name the file's encoding, as in --encoding windows-1252 or --encoding utf-16; if it is a workbook, "
     "name it .xlsx"},
    {"name-format", "use {extensions}, a folder, or - for stdin; or name the format with --input-format"},
    {"name-machine", "give a path to a .mkl file, or a name from <machines>"},
    {"run-as-test", "run it with `mkfan test MACHINE --script FILE`"},
    {"start-project", "name a machine's file, or start a project with `mkfan init`"},
    {"state-header", "say which it is with --header yes or --header no"},
    {"start-worker", "start `mkfan worker` with the same --nats"},

    // The config and the tools.
    {"allow-write", "give --allow-write"},
    {"config-of-other-project",
     "this folder's config and .env were not read, since the machine's project is {project}; copy the "
     "machine here, or pass --config and export the key"},
    {"create-workspace", "create it, or give --workspace another"},
    {"keys-in-env", "keys belong in .env; `mkfan init` writes a config to start from"},
    {"provide-key",
     "put {variable}=... in {project}/.env or in the environment, or pass <provider-sim> to try a machine "
     "without a model"},
    {"rename-config", "rename it to config/runtime.yaml, or pass it with --config"},

    // Batches.
    {"batch-again", "give <batch> to drop the deadline"},
    {"batch-failed", "once that is fixed, go on with <resume>; with <batch-off>, the rest is called live"},
    {"batch-lost",
     "once that is put right, <resume> collects it; <resume-by-force> gives it up, and buys its lines again"},
    {"deadline-needs-batch", "add <batch>"},
    {"needs-agree", "give <agree> too, with a share such as 0.95"},
    {"needs-cheap", "name a cheaper tier with <cheap>, or have rows share calls with <pack>"},
    {"needs-comparable",
     "give the state `parse: json` or a schema, and name the part that counts with <field>"},
    {"leave-agree-out", "leave <agree> out"},
    {"agree-saves-nothing", "leave <agree> out, or ask it for a lower share"},
    {"no-batches",
     "leave <batch> out; or if it does have OpenAI's or Anthropic's, give it a `batch:` block in the config"},
    {"open-batches",
     "collect them with <resume>, or end them with <cancel>, which keeps their finished lines"},
    {"rounds-cost-cap",
     "each batch reserves its worst case, so this cap would take over 15 rounds of up to a day each; raise "
     "<max-cost> to {cap}{or}, and go on with <resume>"},
    {"rounds-token-cap",
     "each batch reserves its worst case, so this cap would take over 15 rounds of up to a day each; raise "
     "<max-tokens> to {cap}{or}, and go on with <resume>"},

    // Stores.
    {"check-nats-access", "check --nats-creds, or --nats-user and MKFAN_NATS_PASSWORD, or MKFAN_NATS_TOKEN"},
    {"check-nats-certificate", "If it wants a client certificate, check --nats-cert"},
    {"check-nats-tls", "check --nats-ca, --nats-cert and --nats-key"},
    {"free-nats-space", "remove old runs with `mkfan rm`, or give JetStream more space"},
    {"free-nats-streams",
     "each stored run keeps 2 or 3 streams, so remove old runs with `mkfan rm`, or raise the account's "
     "max_streams"},
    {"name-nats-user", "pass --nats-user, or unset MKFAN_NATS_PASSWORD"},
    {"name-state-dir", "pass --state-dir, or set MKFAN_STATE_DIR"},
    {"pair-nats-certificate", "pass both --nats-cert and --nats-key"},
    {"see-replicas", "see --replicas"},
    {"try-one-replica", "the account has no allowance for this many replicas, so try --replicas 1"},
    {"use-own-store", "Work there, name a local folder with --state-dir, or share runs with --nats"},

    // Why a machine halted or a branch failed.
    {"empty-reply", "if an empty answer is a good one, use <on-empty-keep>"},
    {"fan-out-over-auto-budget",
     "state '{state}' of '{machine}' costs {steps} steps, which leaves none of its {budget} for the next; "
     "use <budget>"},
    {"fan-out-over-budget",
     "state '{state}' of '{machine}' costs {steps} steps, which leaves none of its {budget} for the next; "
     "use <budget> or <budget-auto>"},
    {"fan-out-over-callee-auto-budget",
     "state '{state}' of '{machine}' costs {steps} steps, which leaves none of its {budget} for the next; "
     "use a larger budget in that machine"},
    {"fan-out-over-callee-budget",
     "state '{state}' of '{machine}' costs {steps} steps, which leaves none of its {budget} for the next; "
     "use <budget-auto>"},
    {"fold-stalled",
     "the partial results of '{state}' are too long to merge within {chars} characters; ask for a shorter "
     "output, or raise <prompt-value-chars>"},
    {"split-stalled",
     "the partial results of '{state}' are too long to merge within {chars} characters; ask for a shorter "
     "output, or raise <split>"},
    {"fold-stalled-by-model",
     "the partial results of '{state}' are too long to merge within {chars} characters; ask for a shorter "
     "output, or give the model a larger context window"},
    {"judged-results-overflow",
     "the results that the gates of '{state}' judge do not fit in {chars} characters; use "
     "<on-overflow-fold>, or raise <prompt-value-chars>"},
    {"no-verdict", "the judge named no option; use a stronger `judge` model, or <judge-fallback>"},
    {"results-overflow",
     "the {count} results in {{{list}}} do not fit in {chars} characters; use <on-overflow-fold>, or raise "
     "<prompt-value-chars>"},
    {"two-lists-overflow",
     "the {count} results in {{{list}}} do not fit in {chars} characters, nor do those in {{{other}}}, and "
     "only one list can be folded; reduce each in a state of its own, or raise <prompt-value-chars>"},

    // Why a run was stopped.
    {"cost-cap", "go on with <resume-with-cost>, giving a higher cap"},
    {"cost-cap-unconfirmed",
     "go on with <resume-with-cost>, giving a higher cap; ${usd} of this one is unconfirmed, for calls whose "
     "replies were lost"},
    {"first-branches-failed",
     "the first {count} branches of {state} all failed; see why with <trace-failed>; then <retry> redoes "
     "them, or <resume> goes on past them"},
    {"outcome-unknown",
     "{branch} may have run the tool '{tool}' when its worker was lost; check whether it did, then "
     "<resume-by-force> runs it again"},
    {"prompts-were-cut",
     "the server cuts long prompts, and had cut {count} before that showed; give it a larger context window "
     "if you can, then <resume> asks for those again"},
    {"resume", "<resume> goes on"},
    {"resume-once-fixed", "once that is fixed, <resume> goes on"},
    {"token-cap", "go on with <resume-with-tokens>, giving a higher cap"},
    {"token-cap-unconfirmed",
     "go on with <resume-with-tokens>, giving a higher cap; {tokens} tokens of this one is unconfirmed, for "
     "calls whose replies were lost"},
    {"too-many-failures",
     "see why with <trace-failed>; then <retry>, or resume with a higher <max-failures>"},
    {"workers-lost",
     "{count} workers died while they ran it, the last with nothing else of this run; see their logs and "
     "their memory, then <resume>"},

    // Why a request about a stored run is refused.
    {"rows-wait",
     "rows wait for a person: get their questions with <review-questions>, answer with <review-answers>, and "
     "go on with <resume>"},
    {"sheet-exists", "name another file, or replace it with <force>"},
    {"answer-needed", "give it with <set-answer>, or go on without one with <force>"},
    {"history-mismatch",
     "use the mkfan that wrote the run, or add <force> to buy the rest of that task again"},
    {"list-runs", "<runs> lists them"},
    {"list-runs-or-cluster", "<runs> lists them; for a run on a cluster, add --nats URL"},
    {"run-id-taken", "choose another <run-id>, or `mkfan rm {run}` first"},
    {"run-is-live", "follow it with <watch>, or stop it with <pause> or <cancel>"},
    {"set-inside-state", "leave <set> out, or start a new run with <cache>"},
    {"would-repeat-effect",
     "add <force> if that does no harm, or declare the tool `effect: read` if it has none"},
    {"follow-result", "the run goes on, and `mkfan result {run} --wait` follows it"},
    {"list-causes", "<trace-failed> lists the causes"},
    {"machine-changed", "add <force> to go on with it as it is now"},
    {"name-checkpoint", "give a run's id, or a file that --checkpoint wrote"},
    {"name-own-machine", "name the machine that wrote it with --machine"},
    {"name-own-store", "to keep them, stop now and give the --state-dir or --nats that has the run"},
    {"see-result", "<result> prints it"},
    {"see-status", "see <status>"},
    {"wait-or-tune", "wait for it with `mkfan result {run} --wait`, or change its limits with <tune>"},

    // Samples, scores and diffs.
    {"add-sample", "add <sample>, or leave <seed> out"},
    {"inputs-differ",
     "for {rows}, the runs have different inputs at the same place; <key> pairs rows by a column"},
    {"list-sampled", "'{key}' is a sample: {size} of {length} rows, drawn with <seed> {seed}"},
    {"name-field", "name one with <field>"},
    {"name-state", "name one with <state>"},
    {"sample-needs-list", "give the list that a state runs over, or leave <sample> out"},
    {"unique-key", "give <key> a column that names each row, or leave it out to pair rows by their place"},

    // Starting, estimating and checking.
    {"add-prices",
     "for <max-cost>, add `prices: {MODEL: {input: USD, output: USD}}`, per million tokens, to that provider "
     "in runtime.yaml, or use <max-tokens>"},
    {"by-reply-tokens", "by --reply-tokens"},
    {"choose-another", "choose another --{option}"},
    {"config-option", "--config"},
    {"drop-limit", "leave --limit out to run all of its rows"},
    {"drop-schema", "leave --schema out"},
    {"figures-for-auto-budget",
     "these figures are for <budget-auto>; without it the run or a branch halts with {halt}"},
    {"give-list", "give the list with --input KEY=PATH; if no rows are right, remove the file first"},
    {"list-limited", "the list was cut short by --limit {limit}"},
    {"other-state-dir", "name another with --state-dir or MKFAN_STATE_DIR"},
    {"pilot-has-effects", "bind it with `effect: read` if it has none, or try `mkfan run --limit N`"},
    {"pilot-needs-list", "give one with --input KEY=PATH, or leave --pilot out"},
    {"replace-file", "add `--{option} {path}` to replace it, or give --{option} another path"},
    {"too-few-streams", "remove old runs with `mkfan rm`, or raise the account's max_streams"},
    {"worker-decides", "give --workspace and --allow-write to `mkfan worker`"},

    // Going on.
    {"step-cap", "go on with <resume> and a higher budget, such as <budget>"},
    {"read-question", "read it with <status>, and answer that one"},
    {"give-answer", "give one, or go on without one with <force>"},
};

}  // namespace

std::span<const phrase> phrases() {
  return all_phrases;
}

std::span<const term> terms() {
  return all_terms;
}

}  // namespace mkfan
