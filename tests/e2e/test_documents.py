"""PDFs and pictures in a folder, and rows that are split."""
import base64
import io
import random
import re

import PIL.Image

import harness
from documents import pdf, png
from scripted_provider import Reply, error

DOCS = ("--input", "items=docs", "--budget", "auto")


def encoded(content):
    return base64.b64encode(content).decode()


class Documents(harness.TestCase):
    def use(self, prompt, answer=lambda call: "fine", **config):
        self.write_machine("map.mkl", harness.map_machine(prompt=prompt))
        self.calls = self.scripted_provider(answer, **config).calls

    def run_map(self, *flags, **options):
        return self.mkfan("run", "map.mkl", *DOCS, *flags, **options)


class Pdfs(Documents):
    def setUp(self):
        super().setUp()
        self.use("Read {{item.path}}: {{item.text}}")

    def test_one_with_no_text_is_a_failed_row_and_costs_nothing(self):
        self.write("docs/-a b.PDF", pdf(["Page one."], [], ["Page three."]))
        self.write("docs/scan.pdf", pdf([]))
        self.write("docs/Thumbs.db", b"\0\1")
        ran = self.run_map("--output", "out.jsonl", exits=4)
        first, second = self.read_rows("out.jsonl")
        self.assertEqual(first["item"]["text"].split(), ["Page", "one.", "Page", "three."])
        self.assertEqual((second["error"], len(self.calls)), ("no-text: the PDF has no text", 1))
        self.assertEqual(ran.json["rows_read"], {"items": 2})
        self.assert_says(ran, "no text was found on 1 page", "Thumbs.db")

    def test_no_prompt_shows_a_list_that_has_one(self):
        self.write("docs/scan.pdf", pdf([]))
        machine = harness.map_machine(prompt="Compare {{items}}")
        del machine["states"]["map"]["over"]
        self.write_machine("map.mkl", machine)
        self.assert_says(self.run_map(exits=1), "no-text")
        self.assertEqual(self.calls, [])

    def test_one_that_is_damaged_or_has_no_reader_is_refused(self):
        whole = pdf(["One."], ["Two."], ["Three."])
        for content in b"", b"plain text", whole[:len(whole) // 2], whole[:-60]:
            self.write("docs/bad.pdf", content)
            self.assert_says(self.run_map(exits=2), "bad.pdf", "damaged")
        self.assert_says(self.run_map(exits=2, env={"PATH": "/nowhere"}), "poppler-utils")
        self.assertEqual(self.calls, [])


class Pictures(Documents):
    def test_each_protocol_gets_the_bytes_and_not_the_name(self):
        self.write("docs/cat.png", png())
        data = encoded(png())
        anthropic = {"content": [{"type": "text", "text": "fine"}], "stop_reason": "end_turn", "usage": {}}
        ollama = {"message": {"content": "fine"}, "done": True, "done_reason": "stop"}
        for protocol, reply, key, part in [
                ("openai_compat", "fine", "content",
                 {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{data}"}}),
                ("anthropic", Reply(200, anthropic), "content",
                 {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}}),
                ("ollama", Reply(200, ollama), "images", data)]:
            self.use("Describe {{item.image}}", lambda call: reply, protocol=protocol)
            self.run_map()
            [call] = self.calls
            self.assertEqual(call.body["messages"][-1][key][0], part)
            self.assertNotIn("cat", call.user)

    def test_each_format_is_known_by_its_content_and_refused_when_cut_short(self):
        self.use("Describe {{item}}")
        noise = PIL.Image.frombytes("L", (40, 30), random.Random(1).randbytes(1200))
        for kind in "png", "jpeg", "gif", "webp":
            noise.save(saved := io.BytesIO(), kind)
            self.write("docs/a.jpg", saved.getvalue())
            [shown] = self.mkfan("trace", self.run_map().json["run"], "map/0").json["calls"][0]["pictures"]
            self.assertEqual([shown[key] for key in ("path", "type", "width", "height")],
                             ["a.jpg", f"image/{kind}", 40, 30])
            self.write("docs/a.jpg", saved.getvalue()[:-200])
            self.assert_says(self.run_map(exits=2), "a.jpg", "cut short")
        self.assertEqual(len(self.calls), 4)

    def test_the_cache_tells_pictures_apart(self):
        self.use("Describe {{item.image}}")
        for grey, hits in (0, 0), (9, 0), (0, 1):
            self.write("docs/a.png", png(grey=grey))
            self.assertEqual(self.run_map("--cache").json["cache_hits"], hits)

    def test_a_cap_holds_though_a_small_file_has_many_pixels(self):
        def answer(call):
            return Reply(200, {"choices": [{"message": {"content": "fine"}, "finish_reason": "stop"}],
                               "usage": {"prompt_tokens": 30_000, "completion_tokens": 5}})

        self.use("Describe {{item.image}}", answer)
        for index in range(20):
            self.write(f"docs/{index}.png", png(2000, 2000, index))
        self.run_map("--max-tokens", 100_000, exits=1)
        self.assertEqual(len(self.calls), 4)

    def test_they_reach_a_callee_on_a_cluster_and_a_pilot(self):
        self.use("")
        see = {"prompt": "See {{what}}", "structure": "Text.", "output": "seen", "gates": harness.END}
        self.write_machine("look.mkl", {"machine": "look", "entry": "see", "budget": 2, "context": {"what": ""},
                                        "states": {"see": see}})
        machine = harness.map_machine(call="look", input={"what": "{{item.image}}"})
        for key in "prompt", "structure":
            del machine["states"]["map"][key]
        self.write_machine("map.mkl", machine)
        self.write("docs/a.png", png())
        self.run_map(*self.cluster(1, lease=60).flags)
        self.mkfan("estimate", "map.mkl", *DOCS, "--pilot", 1)
        self.assertEqual([encoded(png()) in str(call.body) for call in self.calls], [True, True])

    def test_a_checkpoint_does_not_go_on_without_them(self):
        self.use("Describe {{item.image}}")
        for index in range(3):
            self.write(f"docs/{index}.png", png(grey=index))
        self.run_map("--max-tokens", 1, "--checkpoint", "saved.json", exits=3)
        elsewhere = {"MKFAN_STATE_DIR": str(self.new_folder("other"))}
        self.assert_says(self.mkfan("resume", "saved.json", "--max-tokens", 10**6, exits=2, env=elsewhere), "pictures")
        self.assertEqual(self.mkfan("resume", "saved.json", "--max-tokens", 10**6).json["result"], ["fine"] * 3)


def ids_in(call):
    return " ".join(re.findall(r"i\d{7}", call.user)) or "none"


class Split(Documents):
    def test_each_word_is_read_once_and_in_order_whatever_the_text(self):
        self.use("List {{item.text}}", ids_in)
        chance, wanted = random.Random(7), []
        for index, gaps in enumerate([[" ", ". ", "\n\n"], [" é ", "。"], [" ", "\n"], [" " * 900]]):
            wanted.append(harness.ids(chance.randrange(100, 400)))
            self.write(f"docs/{index}.txt", "".join(each + chance.choice(gaps) for each in wanted[-1]))
        self.write("docs/short.txt", "i0000001")
        self.assertEqual(self.run_map("--split", 500).json["result"], [*map(" ".join, wanted), "i0000001"])
        parts = [call.user for call in self.calls if "one part of a longer text" in call.system]
        self.assertLessEqual(max(map(len, parts)), 560)
        self.assertEqual(sum("In place of its long text" not in call.system for call in self.calls), len(parts) + 1)

    def test_a_list_and_a_member_are_split_and_what_all_rows_share_is_not(self):
        self.use("{{rules}} {{item}}", ids_in)
        self.write("in.jsonl", f'{{"notes": {harness.ids(300)}}}\n'.replace("'", '"'))
        ran = self.mkfan("run", "map.mkl", "--input", "items=in.jsonl", "--set", "rules=" + "rule " * 2000,
                         "--split", 1000)
        self.assertEqual(ran.json["result"], [" ".join(harness.ids(300))])
        self.assertGreater(len(self.calls), 4)
        self.assertEqual({call.user.count("rule ") for call in self.calls}, {2000})

    def test_a_failed_part_fails_its_row_and_retry_buys_no_other(self):
        failing = {"i0000003"}
        self.use("List {{item.text}}",
                 lambda call: error(400, "no") if failing & set(ids_in(call).split()) else ids_in(call))
        self.write("docs/a.txt", "".join(f"{each} {'word ' * 150}\n\n" for each in harness.ids(6)))
        expected = self.mkfan("estimate", "map.mkl", *DOCS, "--split", 1000, "--reply-tokens", 20).json["calls"]
        self.assertEqual(expected, {"low": 7, "high": 7})
        self.run_map("--split", 1000, "--run-id", "job", exits=4)
        failing.clear()
        self.assertEqual(self.mkfan("retry", "job").json["result"], [" ".join(harness.ids(6))])
        self.assertEqual(len(self.calls), 8)

    def test_retry_can_split_the_rows_that_were_too_long(self):
        self.use("List {{item.text}}",
                 lambda call: error(400, "maximum context length exceeded") if len(call.user) > 2000 else ids_in(call))
        self.write("docs/a.txt", "i0000000")
        self.write("docs/b.txt", "".join(f"{each} {'word ' * 150}\n\n" for each in harness.ids(4)))
        self.run_map("--run-id", "job", exits=4)
        self.assertEqual(self.mkfan("retry", "job", "--split", 1000).json["result"],
                         ["i0000000", " ".join(harness.ids(4))])
        self.assertEqual(len(self.calls), 7)
