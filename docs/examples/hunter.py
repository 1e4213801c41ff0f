"""A headless bot that hunts goblins. Start `tileglide serve`, then run this."""

import asyncio
import sys

from tileglide_client.bot import DEFAULT_URL, InputFlag, join


async def hunt(url: str = DEFAULT_URL) -> None:
    async with join(url, "hunter") as bot:
        async for replica in bot.ticks():
            goblins = [e for e in replica.entities.values() if replica.figure_of(e) == "goblin"]
            prey = min(goblins, key=lambda e: e.tile.distance(bot.hero.tile), default=None)
            if prey is None:
                bot.hold(0)
            elif prey.look.health == 0:
                print(f"felled a goblin at {prey.tile.x}, {prey.tile.y}")
                return
            elif prey.tile.distance(bot.hero.tile) > 2:
                bot.walk_to(prey.tile)
            else:
                bot.target(prey)
                bot.hold(InputFlag.THROW)


if __name__ == "__main__":
    asyncio.run(hunt(*sys.argv[1:]))
