# A provider's reply, and what it means for the call. `field` is the one to stop sending,
# and `cap` says that the user is told to lower max_tokens.
# The request had max_tokens, temperature, top_p, thinking and output_config.
fatal:
  - {status: 401, body: {error: {message: Unauthorized, code: 401}}}
  - {status: 403, body: {type: error, error: {type: permission_error, message: No access}}}
  - {status: 404, body: "404 page not found"}
  - {status: 400, body: [{error: {code: 400, message: API key not valid., status: INVALID_ARGUMENT}}]}
  - {status: 400, body: {error: {message: No such model, code: model_not_found}}}
  - {status: 308, headers: "location: https://models.test/v2", says: "https://models.test/v2; set base_url"}
  - {status: 402, body: {error: {message: Insufficient Balance}}}
  - {status: 429, body: {error: {message: Spent, type: budget_exceeded}}}
  - {status: 400, body: {error: {message: Spent, code: billing_hard_limit_reached}}}
  - {status: 429, body: [{error: {code: 429, message: Your project has exceeded its monthly spending cap.}}]}
  - {status: 429, body: [{error: {code: 429, message: Your prepayment credits are depleted.}}]}
  - {status: 429, body: {error: {message: "Rate limit exceeded: free-models-per-day"}}}
  - {status: 429, body: {error: {message: Out of quota, type: insufficient_quota}}}
  - {status: 429, body: {error: {message: Stop, code: credit_balance_exhausted}}}
  - {status: 429, body: {error: {message: Stop, code: organization_usage_limit_exceeded}}}
  - {status: 429, body: {error: {message: Stop, code: project_spend_limit_exceeded}}}
  - {status: 429, body: {error: {type: rate_limit_error, details: {error_code: enforced_spend_limit_reached}}}}
  - {status: 400, body: {error: {message: You have reached your specified usage limits.}}}
  - {status: 429, body: {error: Your team has used all available credits.}, says: "HTTP 429: Your team"}
  - {status: 429, body: [{error: {message: Quota, details: [{violations: [{quotaId: RequestsPerDay}]}]}}]}
  - {status: 429, body: [{error: {message: "Quota exceeded, limit: 0"}}]}
  - {status: 200, body: {error: {code: 402, message: No credits}}}

throttled:
  - {status: 429, body: ""}
  - {status: 429, headers: "retry-after: 3", body: {error: {code: rate_limit_exceeded}}, wait_ms: 3000}
  - {status: 429, body: {error: {type: rate_limit_error, details: {error_code: ramp_limit_exceeded}}}}
  - {status: 402, headers: "retry-after: 1", body: {error: {code: 402}}, wait_ms: 1000}
  - {status: 200, body: {error: {code: 429, message: Upstream is busy}}}
  - status: 429
    wait_ms: 51000
    body:
      - error:
          message: "You exceeded your current quota, limit: 10"
          details: [{violations: [{quotaId: RequestsPerMinute}]}, {retryDelay: 51s}]

transient:
  - {status: 408, body: ""}
  - {status: 409, body: ""}
  - {status: 500, body: {error: {message: "'temperature' is unknown"}}}
  - {status: 502, body: "<html>\nBad Gateway\n</html>", says: "a gateway or a wrong base_url: Bad Gateway"}
  - {status: 503, headers: "retry-after: 2", body: {error: {code: server_is_overloaded}}, wait_ms: 2000}
  - {status: 529, body: {type: error, error: {type: overloaded_error, message: Overloaded}}}
  - {status: 200, body: "\n\n", says: an empty reply}
  - {status: 200, body: {error: {code: 502, message: Upstream failed}}, says: Upstream failed}
  - {status: 200, body: {choices: [{error: {code: 503, message: Upstream failed}}]}, says: Upstream failed}
  - {status: 200, body: {choices: []}, says: without an answer}
  - {status: 400, headers: "x-should-retry: true", body: ""}

failed:
  - {status: 400, body: {error: {message: Bad row}}, says: "HTTP 400: Bad row"}
  - {status: 400, cap: true, body: {error: {message: max_tokens must be at most 8}}}
  - {status: 400, cap: true, body: {error: {message: max_tokens=4096 cannot be greater than max_model_len=2048.}}}
  - {status: 400, cap: true, body: [{error: {message: The maxOutputTokens value is out of range}}]}
  - {status: 400, body: {error: {message: "Unknown field 'top_pick'"}}}
  - {status: 500, headers: "x-should-retry: false", body: ""}
  # A complaint that repeats a row says nothing of the account.
  - {status: 422, body: {detail: [{type: string_too_long, input: "Ticket: insufficient balance"}]}}

too_long:
  - {status: 413, body: "<html>Too Large</html>"}
  - {status: 413, body: {error: {type: request_too_large}}}
  - {status: 429, body: {error: {message: Request too large for this model's tokens per minute}}}
  - {status: 400, body: {error: {message: Too long, code: context_length_exceeded}}}
  - {status: 400, body: {error: {message: Too long, type: exceed_context_size_error}}}
  - {status: 400, body: {error: {message: "prompt is too long: 9 tokens > 8 maximum"}}}
  - {status: 400, body: [{error: {message: The input token count (9) exceeds the maximum number of tokens allowed}}]}
  - {status: 400, body: {error: This model's maximum prompt length is 8}}
  - {status: 400, body: {message: Input is too long for requested model.}}
  - {status: 400, body: {error: the input length exceeds the context length}}
  - {status: 500, body: {error: the input length exceeds the context length}}
  - {status: 200, body: {error: {code: 400, message: This endpoint's maximum context length is 8 tokens}}}
  - {status: 400, cap: true, body: {error: {message: "Unsupported max_tokens: the maximum context length is 8"}}}
  - {status: 422, cap: true, body: {error: "`inputs` tokens + `max_new_tokens` must be <= 8"}}

refused:
  - {status: 400, body: {error: {message: Content Exists Risk, type: invalid_request_error}}}
  - {status: 400, body: {type: error, error: {message: Output blocked by content filtering policy}}}
  - {status: 403, body: {code: denied, error: "Content violates usage guidelines. Failed check: BIO"}}
  - {status: 400, body: {error: {message: Filtered, innererror: {code: ResponsibleAIPolicyViolation}}}}
  - {status: 403, body: {error: {code: 403, metadata: {flagged_input: a row}}}}

adjusted:
  - {status: 400, field: max_tokens, body: {error: {code: unsupported_parameter, param: max_tokens}}}
  - {status: 400, field: temperature, body: {error: {code: unsupported_value, param: temperature}}}
  - {status: 400, field: temperature, body: {error: {message: temperature may only be 1 with thinking}}}
  - {status: 400, field: thinking, body: {error: {message: thinking.type.disabled is not supported}}}
  - {status: 400, field: thinking, body: {error: {message: 'Send "thinking": {"type": "a"} instead of {"type": "b"}'}}}
  - {status: 400, field: output_config, body: {error: {message: This model does not support effort}}}
  - {status: 400, field: top_p, body: {error: "Argument not supported on this model: topP"}}
  - {status: 422, field: top_p, body: {object: error, message: {detail: [{type: extra_forbidden, loc: [top_p]}]}}}
