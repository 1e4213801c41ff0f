"""A bot that walks up to the nearest creature: python hunter.py [URL]"""

import asyncio
import sys

from tileglide_client.bot import DEFAULT_URL, join
from tileglide_protocol.records import SubLayer


async def hunt(url: str) -> None:
    async with join(url, "hunter") as bot:
        async for replica in bot.ticks():
            actors = (e for e in replica.entities.values() if e.look.sub_layer is SubLayer.ACTOR)
            creatures = [actor.tile for actor in actors if not actor.look.name]
            if nearest := min(creatures, key=bot.hero.tile.distance, default=None):
                if bot.hero.tile.distance(nearest) <= 1:
                    print(f"reached a creature at {nearest.x}, {nearest.y}")
                    return
                bot.walk_to(nearest)


if __name__ == "__main__":
    asyncio.run(hunt(sys.argv[1] if len(sys.argv) > 1 else DEFAULT_URL))
