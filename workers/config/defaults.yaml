# Which model answers for each tier of a machine. Keys never go here: each provider names the
# variable that holds its key, and that is set in the environment or in a .env file.
#
# Model names change often, so check them against your provider's list.
# To try a machine with no key and no network, pass --provider sim.
#
# A reply may have 4,096 tokens unless its params set max_tokens. Thinking counts, so a tier that
# thinks hard needs more. `judge` holds the params of the calls that decide gates.

active: deepseek

providers:
  deepseek:
    api_key_env: DEEPSEEK_API_KEY
    base_url: https://api.deepseek.com
    tiers: {fast: deepseek-flash, balanced: deepseek-flash, reasoning: deepseek-flash}
    params:
      fast: {thinking: {type: disabled}}
      balanced: {thinking: {type: disabled}}
      reasoning: {thinking: {type: enabled}, reasoning_effort: high, max_tokens: 25000}
      judge: {max_tokens: 2048}
    # Any provider can have these. Only mkfan reads them.
    # limits: {requests_per_minute: 5000, tokens_per_minute: 2000000, retries: 4, timeout_seconds: 600}
    # prices: {deepseek-flash: {input: 0.25, output: 2.0}}   # USD per million tokens, in place of the built-in

  anthropic:
    api_key_env: ANTHROPIC_API_KEY
    tiers: {fast: claude-haiku-4-5, balanced: claude-sonnet-5, reasoning: claude-opus-4-8}
    params:
      fast: {thinking: disabled}
      balanced: {thinking: adaptive, effort: medium}
      reasoning: {thinking: adaptive, effort: high, max_tokens: 20000}
      judge: {max_tokens: 2048}

  openai:
    api_key_env: OPENAI_API_KEY
    tiers: {fast: gpt-5.6-luna, balanced: gpt-5.6-terra, reasoning: gpt-5.6-sol}
    params:
      fast: {reasoning_effort: none}
      balanced: {reasoning_effort: medium}
      reasoning: {reasoning_effort: high, max_tokens: 25000}
      judge: {reasoning_effort: low, max_tokens: 4096}

  google:
    api_key_env: GEMINI_API_KEY
    base_url: https://generativelanguage.googleapis.com/v1beta/openai
    tiers: {fast: gemini-3.5-flash-lite, balanced: gemini-3.8-flash, reasoning: gemini-3.1-pro-preview}
    params:
      balanced: {reasoning_effort: low}
      reasoning: {reasoning_effort: high, max_tokens: 25000}
      judge: {reasoning_effort: low, max_tokens: 4096}

  openrouter:
    api_key_env: OPENROUTER_API_KEY
    base_url: https://openrouter.ai/api/v1
    tiers: {fast: google/gemini-3.5-flash-lite, balanced: anthropic/claude-sonnet-5, reasoning: openai/gpt-5.6-sol}
    params:
      reasoning: {reasoning_effort: high, max_tokens: 25000}
      judge: {reasoning_effort: low, max_tokens: 4096}

  # xAI bills thinking on top of max_tokens, so only a tier that does not think has a bound on its cost.
  xai:
    api_key_env: XAI_API_KEY
    base_url: https://api.x.ai/v1
    tiers: {fast: grok-4.3, balanced: grok-4.3, reasoning: grok-4.7}
    judge: grok-4.3
    params:
      fast: {reasoning_effort: none}
      balanced: {reasoning_effort: none}
      reasoning: {reasoning_effort: high, max_tokens: 25000}
      judge: {reasoning_effort: none}

  mistral:
    api_key_env: MISTRAL_API_KEY
    base_url: https://api.mistral.ai/v1
    tiers: {fast: mistral-small-latest, balanced: mistral-large-latest, reasoning: mistral-medium-latest}
    params:
      reasoning: {reasoning_effort: high, max_tokens: 25000}
      judge: {max_tokens: 2048}

  # For vLLM, llama.cpp or LM Studio, set `protocol: openai_compat` and their address, with its /v1.
  local:
    protocol: ollama
    base_url: http://localhost:11434
    tiers: {fast: "qwen3:8b", balanced: "qwen3:32b", reasoning: "deepseek-r1:70b"}
    params:
      fast: {reasoning_effort: none}
      balanced: {reasoning_effort: none}
      reasoning: {max_tokens: 12000}
