#include "frontends/wording/phrases.hpp"

namespace mkfan {
namespace {

constexpr phrase all_phrases[] = {
    // Machines, inputs and scripts.
    {"file-too-large", "keep long lists in a file of their own, and pass it with <input>"},
    {"give-rows", "give its rows with <input-file>"},
    {"guard-effect", "put a gate with a 'hook' before it, or run with <untrusted-flow-halt>"},
    {"name-encoding",
     "name the file's encoding, as in <encodings>; if it is a workbook, "
     "name it .xlsx"},
    {"name-format", "use {extensions}, a folder, or - for stdin; or name the format with <input-format>"},
    {"name-machine", "give a path to a .mkl file, or a name from <machines>"},
    {"run-as-test", "run it with `mkfan test MACHINE --script FILE`"},
    {"start-project", "name a machine's file, or start a project with `mkfan init`"},
    {"state-header", "say which it is with <headers>"},
    {"start-worker", "start `mkfan worker` with the same --nats"},

    // The config and the tools.
    {"allow-write", "give <allow-write>"},
    {"config-of-other-project",
     "this folder's config and .env were not read, since the machine's project is {project}; copy the "
     "machine here, or pass <config> and export the key"},
    {"create-workspace", "create it, or give <workspace> another"},
    {"keys-in-env", "keys belong in .env; `mkfan init` writes a config to start from"},
    {"provide-key",
     "put {variable}=... in {project}/.env or in the environment, or pass <provider-sim> to try a machine "
     "without a model"},
    {"rename-config", "rename it to config/runtime.yaml, or pass it with <config>"},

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
    {"check-nats-access", "check <nats-creds>, or <nats-user> and MKFAN_NATS_PASSWORD, or MKFAN_NATS_TOKEN"},
    {"check-nats-certificate", "If it wants a client certificate, check <nats-cert>"},
    {"check-nats-tls", "check <nats-ca>, <nats-cert> and <nats-key>"},
    {"free-nats-space", "remove old runs with `mkfan rm`, or give JetStream more space"},
    {"free-nats-streams",
     "each stored run keeps 2 or 3 streams, so remove old runs with `mkfan rm`, or raise the account's "
     "max_streams"},
    {"name-nats-user", "pass <nats-user>, or unset MKFAN_NATS_PASSWORD"},
    {"name-state-dir", "pass <state-dir>, or set MKFAN_STATE_DIR"},
    {"pair-nats-certificate", "pass both <nats-cert> and <nats-key>"},
    {"see-replicas", "see <replicas>"},
    {"try-one-replica", "the account has no allowance for this many replicas, so try <one-replica>"},
    {"use-own-store", "Work there, name a local folder with <state-dir>, or share runs with <nats>"},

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
    {"list-runs-or-cluster", "<runs> lists them; for a run on a cluster, add <nats-url>"},
    {"run-id-taken", "choose another <run-id>, or `mkfan rm {run}` first"},
    {"run-is-live", "follow it with <watch>, or stop it with <pause> or <cancel>"},
    {"set-inside-state", "leave <set> out, or start a new run with <cache>"},
    {"would-repeat-effect",
     "add <force> if that does no harm, or declare the tool `effect: read` if it has none"},
    {"follow-result", "the run goes on, and <wait> follows it"},
    {"list-causes", "<trace-failed> lists the causes"},
    {"machine-changed", "add <force> to go on with it as it is now"},
    {"name-checkpoint", "give a run's id, or a file that <checkpoint> wrote"},
    {"name-own-machine", "name the machine that wrote it with <machine>"},
    {"name-own-store", "to keep them, stop now and give the <state-dir> or <nats> that has the run"},
    {"see-result", "<result> prints it"},
    {"see-status", "see <status>"},
    {"wait-or-tune", "wait for it with <wait>, or change its limits with <tune>"},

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
    {"by-reply-tokens", "by <reply-tokens>"},
    {"choose-another", "choose another <option>"},
    {"config-option", "<config>"},
    {"drop-limit", "leave <limit> out to run all of its rows"},
    {"drop-schema", "leave <schema> out"},
    {"figures-for-auto-budget",
     "these figures are for <budget-auto>; without it the run or a branch halts with {halt}"},
    {"give-list", "give the list with <input-path>; if no rows are right, remove the file first"},
    {"list-limited", "the list was cut short by <limit-to>"},
    {"other-state-dir", "name another with <state-dir> or MKFAN_STATE_DIR"},
    {"pilot-has-effects", "bind it with `effect: read` if it has none, or try <run-a-few>"},
    {"pilot-needs-list", "give one with <input-path>, or leave <pilot> out"},
    {"replace-file", "add <option-with-path> to replace it, or give <option> another path"},
    {"too-few-streams", "remove old runs with `mkfan rm`, or raise the account's max_streams"},
    {"worker-decides", "give --workspace and --allow-write to `mkfan worker`"},

    // The command line's own, which Python's users read too.
    {"any-option", "<flag>"},
    {"keep-raw-cells", "<raw-cells> leaves them as they are"},
    {"left-running", "The run goes on. <wait> follows it again, and then <write> writes its rows."},
    {"letting-calls-land",
     "Letting the calls in flight land; Ctrl-C again leaves at once. <resume> goes on."},
    {"max-cost-option", "<max-cost>"},
    {"max-tokens-option", "<max-tokens>"},
    {"pilot-failures", "{branches} failed in the pilot; <trace-failed> says why"},
    {"questions-then-answers", "write the questions with <output>, and then give the sheet to <answers>"},
    {"wait-or-look", "wait for it with <wait>, or see <status>"},
    {"write-again", "the run is stored, and <write> writes it again"},
    {"write-later", "<wait-and-write> does"},

    // Going on.
    {"step-cap", "go on with <resume> and a higher budget, such as <budget>"},
    {"read-question", "read it with <status>, and answer that one"},
    {"give-answer", "give one, or go on without one with <force>"},
};

}  // namespace

std::span<const phrase> phrases() {
  return all_phrases;
}

}  // namespace mkfan
