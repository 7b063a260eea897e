"""Keys that are renewed, servers with habits of their own, and proxies in the way."""
import json
import socketserver
import threading

import harness
from scripted_provider import Reply, error

OLD, NEW = "sk-old-0123456789", "sk-new-0123456789"


class Job(harness.TestCase):
    def run_rows(self, rows, *flags, **options):
        self.write_machine("map.mkl", harness.map_machine())
        return self.mkfan("run", "map.mkl", *self.write_items(rows), *flags, **options)


class Keys(Job):
    def expire_the_key_midway(self, renew, **config):
        del self.env["TEST_KEY"]
        valid = [OLD]

        def answer(call):
            if "i0000010" in call.user and valid == [OLD]:
                renew()
                valid[0] = NEW
            if call.headers["authorization"] != "Bearer " + valid[0]:
                return error(401, f"{OLD} has expired")
            return f"after {OLD}, {valid[0]}"

        self.scripted_provider(answer, **config)

    def test_a_new_key_in_env_is_taken_and_both_stay_hidden(self):
        self.write(".env", f"TEST_KEY={OLD}\n")
        self.expire_the_key_midway(lambda: self.write(".env", f"TEST_KEY={NEW}\n"))
        ran = self.run_rows(40, "--concurrency", 4, "--retries", 0)
        self.assertEqual(ran.json["result"], ["after [key], [key]"] * 40)
        self.assertRegex(ran.err, r"the new one from TEST_KEY in \S*\.env")

    def test_a_worker_takes_a_new_key_from_its_file(self):
        path = self.write("key", OLD)
        self.expire_the_key_midway(lambda: self.write("key", NEW), api_key_file=str(path))
        self.assertEqual(self.run_rows(40, *self.cluster(1, slots=4).flags).json["branches"]["ok"], 40)

    def test_a_rejected_key_is_traced_to_its_origin(self):
        self.write(".env", f"TEST_KEY={NEW}\n")
        self.scripted_provider(lambda call: error(401, "no"))
        self.assert_says(self.run_rows(1, exits=1), "the key came from TEST_KEY in the environment")


class Habits(Job):
    def test_a_stream_is_read_and_one_that_breaks_off_is_asked_for_again(self):
        def answer(call):
            events = [{"choices": [{"delta": {"content": "ye"}}]},
                      {"choices": [{"delta": {"content": "s"}, "finish_reason": "stop"}]},
                      {"choices": [], "usage": {"prompt_tokens": 10, "completion_tokens": 5}}]
            sent = events if len(provider.calls) > 1 else events[:1]
            return Reply(200, "".join(f"data: {json.dumps(each)}\n\n" for each in sent),
                         {"Content-Type": "text/event-stream"})

        provider = self.scripted_provider(answer)
        ran = self.run_rows(1).json
        self.assertEqual((ran["result"], ran["usage"]), (["yes"], {"input_tokens": 10, "output_tokens": 5}))

    def test_a_model_without_a_system_role_gets_that_text_from_the_user(self):
        provider = self.scripted_provider(lambda call: error(400, "System role not supported") if call.system else "ok")
        self.assertEqual(self.run_rows(3, "--concurrency", 1, "--retries", 0).json["result"], ["ok"] * 3)
        refused, repeated, *others = provider.calls
        self.assertEqual(repeated.user, refused.system + "\n\n" + refused.user)
        self.assertEqual(len(others), 2)


class Proxies(Job):
    def proxy(self, status, page=""):
        """The address of a proxy that gives one answer to everything."""
        class Refuses(socketserver.StreamRequestHandler):
            def handle(self):
                self.request.recv(65536)
                self.wfile.write(f"HTTP/1.1 {status} No\r\nConnection: close\r\n"
                                 f"Content-Length: {len(page)}\r\n\r\n{page}".encode())
                self.rfile.read()

        server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Refuses)
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return f"http://me:hunter2-secret@127.0.0.1:{server.server_address[1]}"

    def test_the_error_names_the_proxy_and_not_its_password(self):
        server, dead = harness.free_ports(2)
        page = "<!DOCTYPE html><html><style>p {color: red}</style><p>Blocked by <b>policy</b></p></html>"
        for scheme, proxy, says in (
                ("http", self.proxy(407), "wants a user and a password"),
                ("https", self.proxy(407), "wants a user and a password"),
                ("https", self.proxy(403), "it refused CONNECT with HTTP 403"),
                ("http", self.proxy(403, page), "wrong base_url: Blocked by policy"),
                ("https", f"http://me:hunter2-secret@127.0.0.1:{dead}", "check that proxy"),
                ("https", f"gopher://me:hunter2-secret@127.0.0.1:{dead}", "check that proxy")):
            with self.subTest(scheme=scheme, proxy=proxy):
                self.configure(f"{scheme}://127.0.0.1:{server}")
                ran = self.mkfan("doctor", "--call", exits=1, env={f"{scheme}_proxy": proxy})
                self.assert_says(ran, f"the proxy in {scheme}_proxy", says)
                self.assertNotIn("hunter2", ran.text)

    def test_a_proxy_that_is_passed_by_gets_no_blame(self):
        server, dead = harness.free_ports(2)
        self.configure(f"http://127.0.0.1:{server}")
        ran = self.mkfan("doctor", "--call", exits=1,
                         env={"http_proxy": f"http://127.0.0.1:{dead}", "no_proxy": "127.0.0.1"})
        self.assert_says(ran, f"port {server}")
        self.assertNotIn("proxy", ran.text)
