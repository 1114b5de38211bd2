"""An OpenAI-compatible chat model whose usable replies are kept, so that a run goes on where it stopped."""

import hashlib
import json
import threading
from collections.abc import Collection

import openai

from benchmarks.deployment import CACHE


class Failed(Exception):
    """Its message holds nothing that the server said, which might repeat a key."""


class Chat:
    def __init__(self, url: str, model: str, key: str | None, temperature: float | None) -> None:
        self.model, self._url, self._temperature = model, url, temperature
        # Given no key, the library would send OPENAI_API_KEY to this server.
        self._client = openai.OpenAI(base_url=url, api_key=key or "none", timeout=300)
        self._kept = CACHE / "answers"
        self._kept.mkdir(parents=True, exist_ok=True)

    def ask(self, instructions: str, message: str, *, one_of: Collection[str] = ()) -> str:
        asked = json.dumps([self._url, self.model, self._temperature, instructions, message])
        file = self._kept / hashlib.sha256(asked.encode()).hexdigest()
        if file.exists():
            return file.read_text("utf-8")
        reply = self._complete(instructions, message)
        if one_of:
            reply = reply.splitlines()[-1].strip(" .*`\"'").lower()
            if reply not in one_of:
                raise Failed(f"{self.model} gave no verdict")
        draft = file.with_suffix(f".{threading.get_ident()}")
        draft.write_text(reply, "utf-8")
        draft.replace(file)
        return reply

    def _complete(self, instructions: str, message: str) -> str:
        try:
            choice = self._client.chat.completions.create(
                model=self.model,
                messages=[{"role": "system", "content": instructions}, {"role": "user", "content": message}],
                temperature=openai.omit if self._temperature is None else self._temperature,
            ).choices[0]
            reply = (choice.message.content or "").strip()
        except openai.APIStatusError as error:
            raise Failed(f"{self.model} answered {error.status_code}") from None
        except openai.APIConnectionError:
            raise Failed(f"{self.model} was not reached") from None
        except (openai.OpenAIError, AttributeError, LookupError, TypeError, ValueError):
            raise Failed(f"{self.model} sent no completion") from None
        if not reply or choice.finish_reason in ("length", "content_filter"):
            raise Failed(f"{self.model} did not finish its reply")
        return reply
