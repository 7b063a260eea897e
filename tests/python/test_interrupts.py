"""Progress and interrupts: in a script, a terminal, an event loop and a Jupyter kernel."""
import asyncio
import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import harness
import jupyter_client
import mkfan
import pexpect
import pytest

ARGUMENTS = {"machine": "map.mkl", "inputs": {"items": [{"id": n} for n in range(9)]}, "run_id": "r", "concurrency": 2}
CALL = f"mkfan.run(**{ARGUMENTS})"


def wait_for_calls(provider):
    harness.wait_for(lambda: len(provider.calls) == 2, "two calls in flight")


def wait_until_stopping():
    harness.wait_for(lambda: any("stopping" in note for note in mkfan.open("r").snapshot()["notes"]), "a stop")


def assert_resumes_with_nothing_lost(project, provider):
    run = mkfan.open("r")
    assert (run.status, run.error, run.branches["ok"], project.engines()) == ("suspended", "interrupted", 2, [])
    assert run.resume().branches["ok"] == len(provider.calls) == 9


@pytest.mark.parametrize("call", [CALL, "asyncio.run(blocking())", f"asyncio.run(mkfan.run_async(**{ARGUMENTS}))"],
                         ids=["plain", "inside a loop", "awaited"])
def test_ctrl_c_in_a_terminal_lets_the_calls_land(project, call):
    provider = project.held()
    script = f"import asyncio, mkfan\nasync def blocking(): {CALL}\n{call}"
    with pexpect.spawn(sys.executable, ["-B", "-c", script], timeout=harness.PATIENCE_SECONDS) as terminal:
        terminal.expect("map .*0/9")
        wait_for_calls(provider)
        terminal.sendintr()
        terminal.expect_exact("`run.resume()` goes on")
        wait_until_stopping()
        provider.release.set()
        terminal.expect("Interrupt")
        terminal.expect(pexpect.EOF)
    assert_resumes_with_nothing_lost(project, provider)


def test_a_second_interrupt_leaves_at_once_and_holds_the_run(project):
    provider = project.held()
    script = project.python(f"import mkfan\ntry: {CALL}\nexcept KeyboardInterrupt as stop: print(stop.run.status)")
    wait_for_calls(provider)
    script.signal(signal.SIGINT)
    wait_until_stopping()
    script.signal(signal.SIGINT)
    assert script.wait().out == "suspended\n" and project.engines() == []


def test_a_killed_python_leaves_no_process_and_no_file(project):
    provider = project.held()
    script = project.python(f"import mkfan; {CALL}")
    wait_for_calls(provider)
    harness.wait_for(lambda: not list(project.temporary.iterdir()), "the input's file to go")
    script.kill()
    wait_until_stopping()
    provider.release.set()
    harness.wait_for(lambda: not project.engines(), "the program to end")
    assert_resumes_with_nothing_lost(project, provider)


def test_a_killed_program_raises_an_error_that_holds_the_run(project):
    provider = project.held()
    script = project.python(f"import mkfan\ntry: {CALL}\nexcept mkfan.RunError as error: print(error.run.id, error)")
    wait_for_calls(provider)
    harness.wait_for(lambda: not list(project.temporary.iterdir()), "the run to be known")
    os.kill(*project.engines(), signal.SIGKILL)
    assert script.wait().out == "r run r: mkfan run was killed by signal 9\n"


def test_a_cancelled_task_lets_the_calls_land_while_the_loop_goes_on(project):
    provider = project.held()

    async def cancel():
        task = asyncio.create_task(mkfan.run_async(**ARGUMENTS))
        await asyncio.to_thread(wait_for_calls, provider)
        task.cancel()
        await asyncio.to_thread(wait_until_stopping)
        task.cancel()
        provider.release.set()
        with pytest.raises(asyncio.CancelledError):
            await task

    asyncio.run(cancel())
    assert_resumes_with_nothing_lost(project, provider)


def test_more_runs_go_at_once_than_the_loop_has_threads(project):
    provider = project.held()

    async def gather():
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1))
        runs = asyncio.gather(*(mkfan.run_async("map.mkl", {"items": [{"id": n}]}) for n in range(3)))
        await asyncio.to_thread(harness.wait_for, lambda: len(provider.calls) == 3, "a call of each run")
        provider.release.set()
        return [await run.wait_async() for run in await runs]

    assert [run.rows()[0]["item"]["id"] for run in asyncio.run(gather())] == [0, 1, 2]


def test_a_pipe_gets_progress_only_if_it_is_asked_for(project):
    provider = project.held()
    script = project.python(f"import mkfan; mkfan.run(progress=True, **{ARGUMENTS})")
    script.wait_for_output(r"map .*0/9.*\n")
    provider.release.set()
    assert "\x1b" not in script.wait().err
    assert project.python(f"import mkfan; {CALL}").wait().text == ""


@pytest.fixture
def kernel(project):
    manager, client = jupyter_client.manager.start_new_kernel(startup_timeout=harness.PATIENCE_SECONDS)
    yield manager, client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def next_message(client, *kinds):
    while True:
        message = client.get_iopub_msg(timeout=harness.PATIENCE_SECONDS)
        if message["msg_type"] in kinds:
            return message["content"]
        assert message["msg_type"] != "error", message["content"]["evalue"]


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("call", [CALL, f"await mkfan.run_async(**{ARGUMENTS})"], ids=["plain", "awaited"])
def test_a_notebook_shows_progress_and_can_be_interrupted(project, kernel, call):
    manager, client = kernel
    provider = project.held()
    client.execute(f"import mkfan\n{call}")
    shown = next_message(client, "display_data")
    while "0/9" not in shown["data"]["text/plain"]:
        shown = next_message(client, "update_display_data")
    wait_for_calls(provider)
    manager.interrupt_kernel()
    wait_until_stopping()
    provider.release.set()
    assert next_message(client, "error")["ename"] in ("Interrupted", "CancelledError")
    assert_resumes_with_nothing_lost(project, provider)
    client.execute("mkfan.open('r')")
    assert "done, 9 ok" in next_message(client, "execute_result")["data"]["text/plain"]
