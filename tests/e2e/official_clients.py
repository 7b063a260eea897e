"""OpenAI's and Anthropic's own clients, pointed at a stand-in, with no retries and no proxy."""
import anthropic
import openai


def openai_client(provider):
    return openai.OpenAI(base_url=f"{provider.url}/v1", api_key=provider.key, max_retries=0,
                         http_client=openai.DefaultHttpxClient(trust_env=False))


def anthropic_client(provider):
    return anthropic.Anthropic(base_url=provider.url, api_key=provider.key, max_retries=0,
                               http_client=anthropic.DefaultHttpxClient(trust_env=False))
