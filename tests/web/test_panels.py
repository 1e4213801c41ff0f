"""A game's panels in Chromium, worked by keyboard, mouse, touch and gamepad."""

from functools import partial
from itertools import cycle

import pytest
from playwright.async_api import expect

from tests.support.browser import MARKUP, heroes, phone, serving, template_with, until
from tileglide_protocol.grid import Tile
from tileglide_server.rules import ON_HERO, Bar, Field, Invite, Panel, Place, Row

pytestmark = pytest.mark.asyncio(loop_scope="module")


def shop(hero, bought, seconds=0):
    wares = (
        Row(hero.figure, f"Ware {n}", f"{n} gold", on_pick=partial(note, bought, n), enabled=n != 2)
        for n in range(100)
    )
    return Panel("Shop", [f"Closes in {seconds} s", *wares])


def note(notes, what, _hero):
    notes.append(what)


async def test_the_standard_panels_have_roles_and_a_dialogue_is_answered_by_keys(visitor):
    ada, answers = await visitor(), []
    async with serving() as host:
        await ada.join(host.page_urls[0])
        hero, page = heroes(host)["ada"], ada.page
        hero.hud["Mana"], hero.inventory["Gold"], hero.inventory[MARKUP] = Bar(12, 20), 3, 1
        hero.notify(MARKUP)
        await ada.reads("#notice", MARKUP)
        mana = page.get_by_role("meter", name="Mana")
        await expect(mana).to_have_attribute("aria-valuenow", "12")
        await expect(ada.panel("inventory")).to_be_hidden()
        await ada.press("Tab")
        await expect(ada.panel("inventory")).to_contain_text(f"Gold3{MARKUP}")
        await ada.press("Escape")
        assert await page.locator("main img").count() == 0

        choices = {name: partial(note, answers, name) for name in ("Yes", "No")}
        for keys in (["2"], ["Enter"], ["ArrowDown", "Space"], ["Escape"]):
            hero.ask("Ready?", choices, speaker="Keeper")
            await expect(page.get_by_role("button", name="Yes")).to_be_focused()
            await expect(page.get_by_role("dialog", name="Keeper")).to_contain_text("Ready?")
            await ada.press(*keys)
            await expect(ada.panel("dialogue")).to_have_count(0)

    assert answers == ["No", "Yes", "No"]


async def test_a_press_that_began_before_a_dialogue_does_not_answer_it(visitor):
    ada, answers = await visitor(**phone(360, 640)), []
    choices = {name: partial(note, answers, name) for name in ("Goodbye", "Wipe", "Wipe it")}
    async with serving() as host:
        await ada.join(host.page_urls[0])
        hero, thumb = heroes(host)["ada"], (250, 610)
        assert await ada.ask("document.elementFromPoint(...argument).textContent", thumb) == "XWave"
        await ada.touch(thumb)
        hero.ask("Well?", choices)
        await ada.armed("dialogue")
        assert await ada.ask("!!document.elementFromPoint(...argument).closest('.choice')", thumb)
        await ada.touch()
        await ada.page.get_by_role("button", name="Goodbye").tap()
        await expect(ada.panel("dialogue")).to_have_count(0)

        # One key is still down when the dialogue opens, and another is being hammered.
        await ada.page.keyboard.down("Space")
        await ada.ask(
            """new MutationObserver(() => {
                dispatchEvent(new KeyboardEvent("keydown", { code: "Digit2" }));
            }).observe(document.getElementById("bottom"), { childList: true })"""
        )
        hero.ask("Well?", choices)
        await ada.armed("dialogue")
        for key in ("ArrowDown", "Space", "ArrowUp", "Enter"):  # Space repeats
            await ada.page.keyboard.down(key)
        await until(lambda: len(answers) >= 2)

    assert answers == ["Goodbye", "Goodbye"]


async def test_a_shop_of_a_hundred_wares_is_worked_by_every_device(visitor):
    ada, bought = await visitor(has_touch=True), []
    await ada.plug_in_gamepad()
    async with serving() as host:
        await ada.join(host.page_urls[0])
        hero = heroes(host)["ada"]
        hero.show(shop(hero, bought))
        await ada.armed("Shop")

        await ada.press("ArrowDown", "Enter", "ArrowDown", "Enter")  # Ware 2 is not enabled
        await ada.press("End", "Space", "PageUp", "Enter")
        await expect(ada.page.get_by_role("button", name="Ware 91")).to_be_in_viewport()
        await ada.press_on_pad("up", "A", "left", "A")
        await ada.page.get_by_role("button", name="Ware 50").click()
        await ada.page.get_by_role("button", name="Ware 70").tap()
        await until(lambda: len(bought) >= 7)
        await ada.press_on_pad("B")

        await expect(ada.panel("Shop")).to_have_count(0)
        assert bought == [1, 99, 91, 90, 82, 50, 70]
        assert hero.tile == Tile(2, 2, 0)


async def test_a_ticking_number_spoils_no_focus_scroll_press_or_typing(visitor):
    ada, bought, typed = await visitor(), [], []
    async with serving() as host:
        await ada.join(host.page_urls[0])
        hero, page = heroes(host)["ada"], ada.page
        field = Field(lambda _, text: typed.append(text), "Your word", max_length=8)

        async def tick(seconds):
            hero.show(shop(hero, bought, seconds))
            hero.show(Panel("Word", [Row(seconds, field)], place=Place.SIDE))
            await ada.reads("#centre", f"Closes in {seconds} s")

        await tick(100)
        await ada.armed("Shop")
        ware = page.get_by_role("button", name="Ware 60")
        await ware.hover()
        await page.mouse.down()
        await tick(99)
        await page.mouse.up()
        await until(lambda: bought)
        await ware.focus()
        await tick(98)
        await expect(ware).to_be_focused()
        await expect(ware).to_be_in_viewport()

        await page.get_by_placeholder("Your word").click()
        await page.keyboard.type("wasd")
        await tick(97)
        await page.keyboard.type(" 1<b>xyz")
        await ada.press("Enter")
        await until(lambda: typed)

    assert (bought, typed) == ([60], ["wasd 1<b"])


async def test_a_gamepad_reaches_a_side_panel_and_spells_a_word(visitor):
    ada, typed = await visitor(), []
    await ada.plug_in_gamepad()
    async with serving() as host:
        await ada.join(host.page_urls[0])
        field = Field(lambda _, text: typed.append(text), "Code")
        heroes(host)["ada"].show(Panel("Join", [field], place=Place.SIDE))
        await ada.armed("Join")

        await ada.press_on_pad("Back", "A", "down", "right", "right", "left", "A")
        await until(lambda: typed)

        assert typed == ["BA"]

        rows = [Row("Leave", on_pick=partial(note, typed, "left"))]
        heroes(host)["ada"].show(Panel("Rooms", rows, place=Place.DRAWER, closes_on_pick=True))
        for _ in range(2):  # A drawer that closes on a pick only folds.
            await ada.page.get_by_role("button", name="Rooms").click()
            await ada.armed("Rooms")
            await ada.press_on_pad("A")
            await expect(ada.panel("Rooms")).to_have_count(0)
        await until(lambda: typed == ["BA", "left", "left"])


async def test_a_panel_that_cannot_be_dismissed_stays_and_escape_opens_the_menu(visitor):
    ada = await visitor()
    async with serving() as host:
        await ada.join(host.page_urls[0])
        heroes(host)["ada"].show(Panel("Oath", [Row("Swear", on_pick=print)], dismissible=False))
        await ada.armed("Oath")
        await expect(ada.page.get_by_role("button", name="Close")).to_have_count(0)

        await ada.press("Escape")
        await expect(ada.page.locator("#menu")).to_be_visible()
        await ada.press("Escape")

        await expect(ada.page.get_by_role("button", name="Swear")).to_be_focused()


async def test_an_invites_link_leads_a_friend_into_the_instance(visitor):
    ada, bob = await visitor(), await visitor()
    async with serving() as host:
        await ada.join(host.page_urls[0])
        room = host.server.rules.world.open("map.tmj")
        heroes(host)["ada"].teleport(room.start)
        room.show(Panel("Party", [Invite(room)], place=Place.SIDE))
        await ada.reads("#side", room.code)

        await bob.page.goto(await ada.page.get_by_label("Link").input_value())
        await bob.page.get_by_label("Your name").fill("bob")
        await bob.press("Enter")

        await until(lambda: [hero.name for hero in room.heroes] == ["ada", "bob"])


SIXTEEN_ACTIONS = "".join(
    f"""
@action(key="{key}", label="Spell of kind {number}")
def spell_{number}(self, hero):
    hero.hud["Cast"] = "{number}"
"""
    for number, key in enumerate("0123456789bcfgh")
)
SIZES = [(320, 568), (568, 320), (640, 360), (600, 800), (1024, 600)]
# The part of each element that is not scrolled or clipped away, and of the hero.
BOXES = """[...document.querySelectorAll(
        "#overlay .box:not(:empty), #stick, #buttons button, #chat")]
    .filter((each) => each.checkVisibility({ visibilityProperty: true }))
    .map((each) => {
        const [own, clip] = [each, each.closest(".stack") ?? each]
            .map((part) => part.getBoundingClientRect());
        const [left, top] = ["left", "top"].map((side) => Math.max(own[side], clip[side]));
        const [right, bottom] = ["right", "bottom"].map((side) => Math.min(own[side], clip[side]));
        const name = each.dataset.name ?? (each.id || each.textContent);
        return { name, left, top, right, bottom, room: clip.height };
    })
    .concat([view.picture.boxOf(view.picture.frame.hero).map((at) => at / devicePixelRatio)]
        .map(([x, y, w, h]) => ({ name: "hero", left: x, top: y, right: x + w, bottom: y + h })))"""
CRAMPED = """[...document.querySelectorAll(".has-keys > .rows")].some(
    (rows) => rows.clientHeight < rows.querySelector(".choice").offsetHeight)"""
# The camera slides, so a layout is judged once the hero has stood still for some frames.
SETTLED = """(async () => {
    for (let [last, still] = ["", 0]; still < 4; ) {
        await new Promise(requestAnimationFrame);
        const now = `${view.picture.boxOf(view.picture.frame.hero)}`;
        [last, still] = [now, now === last ? still + 1 : 0];
    }
})()"""


async def faults_of_layout(player, width, height):
    await player.ask(SETTLED)
    boxes = await player.ask(BOXES)
    faults = [f"{box['name']} has no room" for box in boxes if 0 < box.get("room", 0) < 17]
    if await player.ask(CRAMPED):
        faults.append("the panel that has the keys has no room for a whole row")
    for at, a in enumerate(boxes):
        if a["bottom"] <= a["top"]:
            continue  # it is scrolled out of its stack
        if min(a["left"], a["top"], width - a["right"], height - a["bottom"]) < -0.5:
            faults.append(f"{a['name']} is off the screen")
        for b in boxes[:at]:
            across = min(a["right"], b["right"]) - max(a["left"], b["left"])
            down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
            if min(across, down) > 0.5:
                faults.append(f"{a['name']} and {b['name']} overlap")
    return [f"{width}x{height}: {fault}" for fault in faults]


@pytest.mark.parametrize("has_touch", [True, False], ids=["touch", "mouse"])
async def test_nothing_covers_the_hero_or_anything_else_at_any_size(visitor, has_touch, tmp_path):
    ada, faults = await visitor(has_touch=has_touch, is_mobile=has_touch), []
    async with serving(template_with(tmp_path / "game", SIXTEEN_ACTIONS)) as host:
        await ada.join(host.page_urls[0])
        hero, words = heroes(host)["ada"], "Some words that go on for a line or two. " * 3
        hero.view.fade, hero.view.camera = 0, ON_HERO
        hero.max_health, hero.inventory["Gold"] = 100, 3
        hero.hud.update({f"Value {n}": Bar(n, 9) if n % 2 else words for n in range(8)})
        for place, board in zip(Place, cycle((hero, hero.instance, host.server.rules.world))):
            rows = ["3"] if place is Place.BANNER else [words, "W" * 80, Row("Left", Bar(1, 2))]
            board.show(Panel(place.name.title(), rows, place=place, dismissible=False))

        async def check(what):
            for width, height in SIZES:
                hero.tell(words)
                hero.notify(notice := f"{what} {width}x{height}. {words}")
                await ada.page.set_viewport_size({"width": width, "height": height})
                await ada.reads("#notice", notice)
                if found := await faults_of_layout(ada, width, height):
                    faults.extend(found)
                    await ada.page.screenshot(path=tmp_path / f"{what} {width}x{height}.png")

        await ada.armed("Bottom")
        await check("walking")
        hero.show(shop(hero, []))
        hero.ask(words, dict.fromkeys(("One", "Two", "Three", "Four")))
        await ada.armed("dialogue")
        await check("answering")
        title = ada.page.get_by_role("heading", name="Shop")
        await (title.tap() if has_touch else title.click())
        await check("shopping")

    assert faults == [], f"see {tmp_path}"


async def test_sixteen_actions_can_all_be_reached_on_the_smallest_phone(visitor, tmp_path):
    ada = await visitor(**phone(320, 568))
    async with serving(template_with(tmp_path / "game", SIXTEEN_ACTIONS)) as host:
        await ada.join(host.page_urls[0])
        labels = set()
        for _ in range(4):
            buttons = ada.page.locator("#buttons button:has-text('Spell')")
            shown = await buttons.all_inner_texts()
            labels.update(shown)
            fit = "(all) => all.every((each) => each.scrollHeight <= each.clientHeight)"
            assert await buttons.evaluate_all(fit)
            await ada.tap(await ada.middle_of(f"#buttons :text-is('{shown[-1]}')"))
            await ada.reads("#corner", f"Cast{shown[-1].split()[-1]}")
            await ada.tap(await ada.middle_of("#buttons :text('More')"))

    assert labels == {f"Spell of kind {number}" for number in range(15)}
