"""One step's calls to a model, and how much each kind of prompt is worth."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, replace

from deep_tui.analysts.model.material import Item
from deep_tui.analysts.protocol import Assignment
from deep_tui.llm.client import ModelClient
from deep_tui.llm.meter import Meter
from deep_tui.llm.prompts import Prompt
from deep_tui.llm.replies import T
from deep_tui.llm.routes import DEFAULT_WINDOW
from deep_tui.settings.model import Role

# Prompt tokens at standard depth in the default window. The rest take what their material and the window allow.
_SIZES = {
    "scope": 1000,
    "plan": 1200,
    "review": 2600,
    "pick": 1200,
    "compress": 2000,
    "draft": 3400,
    "synthesise": 3600,
}
# A quick run makes so few calls that each may read more.
_DEPTH_FACTORS = {"quick": 1.5, "standard": 1, "deep": 2}
_LARGEST_WINDOW_FACTOR = 3


@dataclass(frozen=True)
class Caller:
    client: ModelClient
    meter: Meter

    async def prompt(
        self,
        task: str,
        role: Role,
        assignment: Assignment,
        items: Sequence[Item] = (),
        *,
        reply_tokens: int = 600,
        **values: object,
    ) -> Prompt:
        await self.client.warm_up()
        growth = min(max(1, self.client.window(role) / DEFAULT_WINDOW) ** 0.5, _LARGEST_WINDOW_FACTOR)
        size = round(_SIZES[task] * growth * _DEPTH_FACTORS[assignment.limits.depth]) if task in _SIZES else None
        values = {"assignment": assignment, **values}
        # However long the user's own instructions are, some material comes with them.
        least = min(len(items), self.client.window(role) // 4096, 4) or 1
        return Prompt(task, role, values, items, size, least, reply_tokens)

    async def ask(self, prompt: Prompt, reply: type[T]) -> T:
        return (await self.ask_counting(prompt, reply))[0]

    async def ask_counting(self, prompt: Prompt, reply: type[T]) -> tuple[T, int]:
        """With the number of items that the model was shown."""
        return await self.client.ask(self.meter, prompt, reply)

    async def ask_in_parts(self, prompt: Prompt, reply: type[T], most: int) -> AsyncIterator[tuple[T, dict[int, int]]]:
        """Go through all the items. With each reply come its items' numbers, mapped to their indexes."""
        done = 0
        while True:
            part = [replace(item, number=number) for number, item in enumerate(prompt.items[done : done + most], 1)]
            answer, shown = await self.ask_counting(replace(prompt, items=part, least=1), reply)
            yield answer, {number: done + number - 1 for number in range(1, shown + 1)}
            done += shown
            if done >= len(prompt.items):
                return
