"""A tiny llama model in GGUF, whose weights are set rather than trained. It exercises a server, and knows nothing.

Its one block is all zeros, so the next token depends on the last alone. After any byte it says ANSWER, or VERDICT
where a grammar forbids that; after either, it stops.
"""
import struct

ANSWER, VERDICT = "pong", '{"choice":1}'

_WIDTH = 64
_ALIGNMENT = 32
_UINT32, _INT32, _FLOAT32, _STRING, _ARRAY = 4, 5, 6, 8, 9  # GGUF's types of metadata.
_NORMAL, _UNKNOWN, _CONTROL, _BYTE = 1, 2, 3, 6  # Its kinds of token.
_VOCABULARY = {"<unk>": _UNKNOWN, "<s>": _CONTROL, "</s>": _CONTROL,
               **{f"<0x{byte:02X}>": _BYTE for byte in range(256)}, ANSWER: _NORMAL, VERDICT: _NORMAL}


def _encode(content):
    """The type and the bytes of a metadata value."""
    if isinstance(content, str):
        return _STRING, struct.pack("<Q", len(content.encode())) + content.encode()
    if isinstance(content, float):
        return _FLOAT32, struct.pack("<f", content)
    if isinstance(content, int):
        return _UINT32, struct.pack("<I", content)
    kinds, items = zip(*map(_encode, content))
    return _ARRAY, struct.pack("<IQ", _INT32 if kinds[0] == _UINT32 else kinds[0], len(items)) + b"".join(items)


def _row(*head):
    return [*head] + [0] * (_WIDTH - len(head))


def _tensors():
    """Rows by name. Dimension 0 of a token says that the prompt is being read, and dimension 1 that it is answered."""
    scores = {ANSWER: _row(8), VERDICT: _row(4), "</s>": _row(0, 8)}
    layers = ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down")
    return {"token_embd": [_row(0, 1) if kind == _NORMAL else _row(1) for kind in _VOCABULARY.values()],
            "output": [scores.get(token, _row()) for token in _VOCABULARY],
            **{name: [[1] * _WIDTH] for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm")},
            **{f"blk.0.{name}": [_row()] * _WIDTH for name in layers}}


def gguf():
    metadata = {"general.architecture": "llama",
                "llama.context_length": 32768,
                "llama.block_count": 1,
                "llama.embedding_length": _WIDTH,
                "llama.feed_forward_length": _WIDTH,
                "llama.attention.head_count": 1,
                "llama.attention.layer_norm_rms_epsilon": 1e-5,
                "tokenizer.ggml.model": "llama",
                "tokenizer.ggml.tokens": list(_VOCABULARY),
                "tokenizer.ggml.token_type": list(_VOCABULARY.values())}
    tensors = _tensors()
    header = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(metadata))
    for key, content in metadata.items():
        kind, encoded = _encode(content)
        header += _encode(key)[1] + struct.pack("<I", kind) + encoded
    weights = b""  # A row is a multiple of the alignment, so only the header needs padding.
    for name, rows in tensors.items():
        header += _encode(f"{name}.weight")[1] + struct.pack("<IQQIQ", 2, _WIDTH, len(rows), 0, len(weights))
        weights += b"".join(struct.pack(f"<{_WIDTH}f", *row) for row in rows)
    return header + bytes(-len(header) % _ALIGNMENT) + weights
