"""The stand-ins of batch_provider.py, as OpenAI's and Anthropic's own clients see them. mkfan takes no part."""
import json
import unittest

import anthropic
import openai
from anthropic.types import Message
from anthropic.types.messages import DeletedMessageBatch, MessageBatch, MessageBatchIndividualResponse
from openai.types import Batch, FileDeleted, FileObject
from openai.types.chat import ChatCompletion

from batch_provider import CALL_DOLLARS, HANG_UP, AnthropicBatches, OpenAIBatches
from harness import KEY
from official_clients import anthropic_client, openai_client
from scripted_provider import error


def answer(call):
    return {"fail": error(500, "It broke."), "expire": None}.get(call.user, call.user.upper())


def body(text):
    return {"model": "m", "max_tokens": 9, "messages": [{"role": "user", "content": text}]}


class Peer(unittest.TestCase):
    def connect(self, kind, client):
        self.provider = kind(answer, KEY)
        self.addCleanup(self.provider.close)
        self.client = self.enterContext(client(self.provider))

    def valid(self, kind, parsed):
        """The clients build their objects unchecked, and keep the fields that they do not know."""
        checked = kind.model_validate(parsed if isinstance(parsed, dict) else parsed.to_dict())
        self.assertFalse(checked.model_extra)
        return checked


class OpenAI(Peer):
    def setUp(self):
        self.connect(OpenAIBatches, openai_client)

    def create(self, *texts, **changes):
        lines = [{"custom_id": f"id-{index}", "method": "POST", "url": "/v1/chat/completions", "body": body(text),
                  **changes} for index, text in enumerate(texts)]
        content = "".join(json.dumps(line) + "\n" for line in lines).encode()
        file = self.valid(FileObject, self.client.files.create(file=("in.jsonl", content), purpose="batch"))
        self.assertEqual(self.client.files.content(file.id).content, content)
        return self.valid(Batch, self.client.batches.create(
            input_file_id=file.id, endpoint="/v1/chat/completions", completion_window="24h", metadata={"a": "b"})).id

    def poll(self, batch):
        return self.valid(Batch, self.client.batches.retrieve(batch))

    def lines(self, file):
        return {line["custom_id"]: line for line in map(json.loads, self.client.files.content(file).iter_lines())}

    def test_a_batch_from_upload_to_deletion(self):
        self.provider.hold = True
        batch = self.create("a", "b", "fail", "expire")
        self.assertEqual(self.poll(batch).status, "in_progress")
        self.provider.hold = False
        ended = self.poll(batch)
        self.assertEqual((ended.status, ended.metadata, ended.request_counts.completed), ("expired", {"a": "b"}, 2))
        output, errors = self.lines(ended.output_file_id), self.lines(ended.error_file_id)
        self.assertEqual(list(output), ["id-1", "id-0"])
        self.assertEqual(self.valid(ChatCompletion, output["id-1"]["response"]["body"]).choices[0].message.content, "B")
        self.assertEqual(errors["id-2"]["response"]["status_code"], 500)
        self.assertEqual(errors["id-3"]["error"]["code"], "batch_expired")
        self.assertAlmostEqual(self.provider.dollars, CALL_DOLLARS)
        self.assertEqual(len(self.provider.leftovers), 3)
        for file in list(self.client.files.list(limit=2)):
            self.valid(FileDeleted, self.client.files.delete(self.valid(FileObject, file).id))
        self.assertEqual(self.provider.leftovers, [])
        self.assertRaises(openai.NotFoundError, self.client.files.content, ended.output_file_id)

    def test_a_live_call_costs_the_full_price(self):
        reply = self.valid(ChatCompletion, self.client.chat.completions.create(**body("a")))
        self.assertEqual((reply.choices[0].message.content, self.provider.dollars), ("A", CALL_DOLLARS))

    def test_a_cancelled_batch_keeps_its_finished_lines(self):
        batch = self.create("a", "b")
        self.assertEqual(self.valid(Batch, self.client.batches.cancel(batch)).status, "cancelling")
        ended = self.poll(batch)
        self.assertEqual((ended.status, list(self.lines(ended.output_file_id))), ("cancelled", ["id-0"]))
        self.assertRaises(openai.ConflictError, self.client.batches.cancel, batch)

    def test_a_creation_with_no_answer_is_listed(self):
        first = self.create("a")
        self.provider.after = lambda step: HANG_UP if step == "create" else None
        self.assertRaises(openai.APIConnectionError, self.create, "b")
        listed = [self.valid(Batch, each).id for each in self.client.batches.list(limit=1)]
        self.assertEqual(listed[1:], [first])

    def test_keeps_to_its_limits(self):
        self.provider.most_lines, self.provider.most_bytes, self.provider.most_queued = 2, 900, 15
        self.provider.hold = True
        self.assertEqual(self.poll(self.create("a", "b", "c")).status, "failed")
        self.assertEqual(self.poll(self.create("a", "b", custom_id="same")).errors.data[0].code, "duplicate_custom_id")
        self.assertEqual(self.poll(self.create("a")).status, "in_progress")
        self.assertEqual(self.poll(self.create("a")).errors.data[0].code, "token_limit_exceeded")
        self.assertRaises(openai.APIStatusError, self.create, "a" * 900)
        self.assertRaises(openai.AuthenticationError, self.client.with_options(api_key="wrong").batches.list)


class Anthropic(Peer):
    def setUp(self):
        self.connect(AnthropicBatches, anthropic_client)
        self.batches = self.client.messages.batches

    def create(self, *texts):
        lines = [{"custom_id": f"id-{index}", "params": body(text)} for index, text in enumerate(texts)]
        return self.valid(MessageBatch, self.batches.create(requests=lines)).id

    def poll(self, batch):
        return self.valid(MessageBatch, self.batches.retrieve(batch))

    def results(self, batch):
        return {line.custom_id: self.valid(MessageBatchIndividualResponse, line).result
                for line in self.batches.results(batch)}

    def test_a_batch_from_creation_to_deletion(self):
        self.provider.hold = True
        batch = self.create("a", "b", "fail", "expire")
        self.assertEqual(self.poll(batch).request_counts.processing, 4)
        self.assertRaises(anthropic.BadRequestError, self.batches.delete, batch)
        self.provider.hold = False
        self.assertEqual(self.poll(batch).processing_status, "ended")
        results = self.results(batch)
        self.assertEqual(list(results), ["id-1", "id-3", "id-2", "id-0"])
        self.assertEqual(results["id-1"].message.content[0].text, "B")
        self.assertEqual((results["id-2"].error.error.type, results["id-3"].type), ("api_error", "expired"))
        self.assertAlmostEqual(self.provider.dollars, CALL_DOLLARS)
        self.assertEqual(self.provider.leftovers, [batch])
        self.valid(DeletedMessageBatch, self.batches.delete(batch))
        self.assertEqual(self.provider.leftovers, [])
        self.assertRaises(anthropic.NotFoundError, self.poll, batch)

    def test_a_live_call_costs_the_full_price(self):
        reply = self.valid(Message, self.client.messages.create(**body("a")))
        self.assertEqual((reply.content[0].text, self.provider.dollars), ("A", CALL_DOLLARS))

    def test_a_cancelled_batch_keeps_its_finished_lines(self):
        batch = self.create("a", "b")
        self.assertEqual(self.valid(MessageBatch, self.batches.cancel(batch)).processing_status, "canceling")
        self.assertEqual({name: result.type for name, result in self.results(batch).items()},
                         {"id-0": "succeeded", "id-1": "canceled"})

    def test_a_creation_with_no_answer_is_listed(self):
        first = self.create("a")
        self.provider.after = lambda step: HANG_UP if step == "create" else None
        self.assertRaises(anthropic.APIConnectionError, self.create, "b")
        self.assertEqual([self.valid(MessageBatch, each).id for each in self.batches.list(limit=1)][1:], [first])

    def test_keeps_to_its_limits(self):
        self.provider.most_lines, self.provider.most_bytes, self.provider.most_queued = 2, 900, 3
        self.assertRaises(anthropic.BadRequestError, self.create, "a", "b", "c")
        self.assertRaises(anthropic.APIStatusError, self.create, "a" * 900)
        self.create("a", "b")
        self.assertRaises(anthropic.RateLimitError, self.create, "a", "b")
        stranger = self.client.with_options(api_key="wrong")
        self.assertRaises(anthropic.AuthenticationError, stranger.messages.batches.list)


if __name__ == "__main__":
    unittest.main()
