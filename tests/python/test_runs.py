"""Starting, reading and steering runs."""
import io
import json
import pickle
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import harness
import mkfan
import pydantic
import pytest
from mkfan import _binary, _keywords

ITEMS = [{"id": name} for name in "abc"]


def test_the_keywords_are_those_of_the_table_of_options():
    generated = subprocess.check_output([harness.MKFAN, "generate", "python"], text=True)
    with open(_keywords.__file__) as committed:
        assert committed.read() == generated, f"run `mkfan generate python > {_keywords.__file__}`"


def test_run_has_a_keyword_for_each_flag(project):
    flags = re.findall(r"(?m)^  --([a-z-]+)", project.mkfan("run", "--help").out)
    assert {flag.replace("-", "_") for flag in flags} == {"input", *mkfan.RunOptions.__annotations__}


def test_a_run_has_its_result_bill_and_trace(project):
    project.echo()
    run = mkfan.run("map.mkl", inputs={"items": ITEMS}, max_cost=100, max_tokens=1e6, concurrency=None)
    assert (run.status, run.error, run.result, run.failures) == ("done", None, ["a", "b", "c"], 0)
    assert (run.cost, run.usage) == (pytest.approx(0.06), {"input_tokens": 30, "output_tokens": 15})
    assert run.branches == {"total": 3, "ok": 3, "failed": 0, "pending": 0}
    assert [(row["item"], row["output"]) for row in run.rows()] == [(item, item["id"]) for item in ITEMS]
    assert run.trace("map/1")["output"] == "b" and run.trace()["kind"] == "top"
    assert "trace" not in run.report() and run.report(trace="full")["trace"]
    assert repr(run) == f"<Run {run.id} of map: done, 3 ok, 45 tokens, $0.0600>"
    assert run.score("id")["accuracy"] == 1
    assert run.write("rows.csv") == 3 and (project.dir / "rows.csv").read_text().startswith("id,output,status")
    assert [each.id for each in mkfan.runs()] == [run.id]
    run.remove()
    assert mkfan.runs() == [] and list(project.temporary.iterdir()) == []


def test_failed_rows_warn_and_a_retry_buys_only_them(project):
    project.echo()
    with pytest.warns(mkfan.FailedRowsWarning, match="1 row of run .* failed(?s:.*)no such thing") as caught:
        run = mkfan.run("map.mkl", inputs={"items": [*ITEMS, {"id": "rotten"}]})
    assert (caught[0].filename, caught[0].message.run) == (__file__, run)
    assert [row["index"] for row in run.rows(status="failed")] == [3] and run.trace_failed()[0]["count"] == 1
    assert run.result[3] != "rotten"
    provider = project.echo(refused=None)
    assert run.retry().result == ["a", "b", "c", "rotten"] and len(provider.calls) == 1


def test_a_halt_holds_the_run_which_can_go_on(project):
    provider = project.echo()
    with pytest.raises(mkfan.HaltError, match=r"halted: cost-exhausted.*`run.resume\(max_tokens=N\)`") as halt:
        mkfan.run("map.mkl", inputs={"items": ITEMS}, max_tokens=20, concurrency=1)
    run = pickle.loads(pickle.dumps(halt.value)).run
    assert [row["status"] for row in run.rows()] == ["ok", "ok", "pending"]
    assert run.resume(max_tokens=100_000).result == ["a", "b", "c"] and len(provider.calls) == 3


def write_asking_machine(project):
    ask = {"when": "otherwise", "escalate": True, "to": "after", "ask": "Send it?"}
    project.write_machine("ask.mkl", {"machine": "ask", "entry": "draft", "budget": 5, "states": {
        "draft": {"prompt": "ECHO[draft]", "structure": "Text.", "output": "draft", "gates": [ask]},
        "after": {"prompt": "ECHO[{{human.reply}}]", "structure": "Text.", "output": "sent", "gates": harness.END}}})


def test_a_question_suspends_the_run(project):
    project.echo()
    write_asking_machine(project)
    with pytest.raises(mkfan.SuspendedError, match="Send it") as suspended:
        mkfan.run("ask.mkl", hitl=True)
    assert suspended.value.run.resume(set={"human.reply": "yes"}).result == "yes"
    with pytest.raises(mkfan.InputError, match="no rows; see its `result`"):
        suspended.value.run.to_pandas()


def test_waiting_rows_are_answered_through_a_sheet(project):
    project.echo()
    write_asking_machine(project)
    project.write_machine("map.mkl", {**harness.map_machine(), "states": {"map": {
        "over": "{{items}}", "call": "ask", "input": {"id": "{{item.id}}"}, "output": "sent", "gates": harness.END}}})
    with pytest.raises(mkfan.SuspendedError, match="waiting") as suspended:
        mkfan.run("map.mkl", inputs={"items": ITEMS[:1]}, hitl=True)
    run = suspended.value.run
    assert run.review(output="sheet.jsonl")["rows"] == 1
    project.write("sheet.jsonl", json.dumps({**project.read_rows("sheet.jsonl")[0], "answer": "yes"}))
    assert run.review(answers="sheet.jsonl")["taken"] == 1 and run.resume().result == ["yes"]


@pytest.mark.parametrize("arguments, words", [
    ({"inputs": {"itmes": ITEMS}}, "did you mean 'items'"),
    ({"inputs": {"items": [{"di": 1}]}}, r"inputs\['items'\]: no row provides"),
    ({"inputs": {"items": "absent.csv"}}, "absent.csv"),
    ({"inputs": {"items": "-"}}, r"\./-"),
    ({"inputs": {"items": "What is #1?"}}, "goes in `set`"),
    ({"inputs": {"items": {"id": 1}}}, "is a dict"),
    ({"inputs": {"items": io.BytesIO(b"id\na\n")}}, "is an open file"),
    ({"inputs": {"items": 3}}, "`set`"),
    ({"inputs": {"items=x": ITEMS}}, "no '='"),
    ({"inputs": ITEMS}, "takes a dict by name"),
    ({"inputs": {"items": [1, object()]}}, "row 1: a object has no form"),
    ({"inputs": {"items": [{1: "a", "1": "b"}]}}, "same as text"),
    ({"max_cots": 3}, "did you mean 'max_cost'"),
    ({"max_cost": -1}, "`max_cost` takes"),
    ({"max_cost": float("nan")}, "`max_cost` takes"),
    ({"max_cost": ""}, "`max_cost` takes"),
    ({"concurrency": True}, "one number"),
    ({"cache": "false"}, "True or False"),
    ({"run_id": "a\0b"}, "character"),
    ({"provider": "--allow-write"}, "--allow-write"),
    ({"machine": "--help"}, "--help"),
    ({"machine": None}, "takes a path"),
])
def test_bad_input_is_refused_and_spends_nothing(project, arguments, words):
    provider = project.echo()
    with pytest.raises(mkfan.InputError, match=words):
        mkfan.run(**{"machine": "map.mkl", "inputs": {"items": ITEMS}, **arguments})
    assert provider.calls == [] and list(project.temporary.iterdir()) == []


def test_warnings_and_the_hints_of_failed_rows_name_keywords(project):
    project.scripted_provider(lambda call: " ")
    with pytest.warns(mkfan.RunWarning) as caught:
        run = mkfan.run("map.mkl", inputs={"items": ITEMS}, limit=1)
    cut, failed = (str(each.message) for each in caught)
    assert "`limit=1`" in cut and "`on_empty='keep'`" in failed
    assert "`limit=1`" in run.warnings[0]


def test_a_refusal_quotes_the_users_own_text_as_it_is(project):
    project.echo()
    with pytest.raises(mkfan.InputError, match="export --cache 2.csv"):
        mkfan.run("map.mkl", inputs={"items": "export --cache 2.csv"})


@pytest.mark.parametrize("name", ["--help", "-h", "--", "run", "status", "--args-from-stdin"])
def test_an_id_is_never_a_flag_or_a_command(project, name):
    project.echo()
    mkfan.run("map.mkl", inputs={"items": ITEMS}, run_id=name)
    assert mkfan.open(name).trace("map/0")["run"] == name
    mkfan.open(name).remove()


@pytest.mark.parametrize("text", ["007", "true", "[a,b]", "--force", "a=b\nc", '"quoted"', "é€😀", "long " * 100_000],
                         ids=lambda text: text[:9])
def test_a_text_in_set_stays_that_text(project, text):
    provider = project.scripted_provider(lambda call: "fine")
    machine = harness.map_machine(prompt="{{item.id}} {{note}}")
    project.write_machine("note.mkl", {**machine, "context": {"items": [], "note": ""}})
    mkfan.run("note.mkl", inputs={"items": ITEMS[:1]}, set={"note": text})
    assert f"\n{text}\n" in provider.calls[0].user


def test_a_schema_may_be_a_model_or_a_dict(project):
    class Label(pydantic.BaseModel):
        team: str

    project.answers({"team": "a"}, {"team": 1})
    for schema in (Label, Label.model_json_schema()):
        with pytest.warns(mkfan.FailedRowsWarning, match="schema"):
            run = mkfan.run("map.mkl", inputs={"items": [{"id": 0}, {"id": 1}]}, schema={"map": schema})
        assert [row["status"] for row in run.rows()] == ["ok", "failed"]


def test_an_estimate_takes_the_keywords_of_a_run_and_only_a_pilot_spends(project):
    provider = project.echo()
    arguments = {"inputs": {"items": ITEMS}, "run_id": "named", "output": "rows.csv"}
    assert mkfan.estimate("map.mkl", **arguments)["calls"] == {"low": 3, "high": 3} and provider.calls == []
    assert mkfan.estimate("map.mkl", pilot=2, **arguments)["pilot"]["calls"] == len(provider.calls) == 2
    with pytest.raises(mkfan.HaltError, match="cost-exhausted"):
        mkfan.estimate("map.mkl", pilot=3, max_tokens=1, **arguments)


def test_a_run_is_found_from_another_folder(project, monkeypatch):
    project.echo()
    run = mkfan.run("map.mkl", inputs={"items": ITEMS}, state_dir="store")
    monkeypatch.chdir(project.home)
    assert run.result == mkfan.open(run.id, state_dir=project.dir / "store").result
    with pytest.raises(mkfan.InputError, match="there is no run"):
        mkfan.open(run.id)


def test_a_live_run_can_be_read_tuned_and_cancelled(project):
    provider = project.held()
    with ThreadPoolExecutor() as pool:
        running = pool.submit(mkfan.run, "map.mkl", {"items": [{"id": n} for n in range(9)]}, run_id="r", concurrency=1)
        harness.wait_for(lambda: provider.calls, "a call")
        run = mkfan.open("r")
        assert run.status == "running" and len(run.rows(status="pending")) == 9
        run.tune(concurrency=2)
        harness.wait_for(lambda: len(provider.calls) == 2, "a second call")
        cancelling = pool.submit(run.cancel)
        harness.wait_for(lambda: run.snapshot()["notes"], "the run to be stopping")
        provider.release.set()
        cancelling.result()
        with pytest.raises(mkfan.HaltError, match="cancelled"):
            running.result()
    assert run.branches["ok"] == 2


def test_a_cluster_takes_a_submission(project):
    project.echo()
    with pytest.raises(mkfan.InputError, match="needs a cluster"):
        mkfan.submit("map.mkl", inputs={"items": ITEMS})
    cluster = project.cluster(workers=1)
    run = mkfan.submit("map.mkl", inputs={"items": ITEMS}, nats=cluster.url)
    assert run.wait().result == mkfan.open(run.id, nats=cluster.url).result == ["a", "b", "c"]


def test_the_module_is_the_command(project):
    ran = project.spawn(*project.python("").argv[:2], "-m", "mkfan", "status", "absent").wait(2)
    assert json.loads(ran.out)["diagnostics"][0]["code"] == "unknown-run"


def test_a_program_that_cannot_start_says_why(project, monkeypatch):
    broken = project.write("broken", "#!/bin/sh\necho 'a library is missing' >&2; exit 127\n")
    broken.chmod(0o755)
    monkeypatch.setenv("MKFAN_BINARY", str(broken))
    with pytest.raises(mkfan.Error, match="exited with 127\na library is missing"):
        mkfan.run("map.mkl")


def test_another_distribution_s_authorities_are_found(project, monkeypatch):
    bundle = str(project.write("bundle.pem", ""))
    monkeypatch.setattr(_binary, "CA_BUNDLES", (str(project.dir / "absent"), bundle))
    assert _binary.environment()["SSL_CERT_FILE"] == bundle
    monkeypatch.setenv("SSL_CERT_FILE", "own.pem")
    assert _binary.environment()["SSL_CERT_FILE"] == "own.pem"
