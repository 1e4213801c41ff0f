import pytest_asyncio

from tests.support.browser import Visitor, need
from web import chromium


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    need(chromium.find(), "Chromium: install Debian's chromium, or name another in CHROMIUM")
    async with chromium.launched() as browser:
        yield browser


@pytest_asyncio.fixture(loop_scope="module")
async def visitor(browser):
    """Makes browsers with nothing stored. The test fails if one of their pages has an error."""
    visitors = []

    async def new_visitor(**device):
        settings = {"viewport": {"width": 480, "height": 320}, **device}
        visitors.append(await Visitor.of(await browser.new_context(**settings)))
        return visitors[-1]

    yield new_visitor
    for each in visitors:
        await each.page.context.close()
    assert [error for each in visitors for error in each.errors] == []
