from tileglide import Direction, Playtest


def test_the_whole_room_is_shown_and_a_push_can_be_undone():
    table = Playtest("crates")
    ann = table.join("ann")
    crate = next(
        each
        for each in table.world.entities("crate")
        if not any(each.location.neighbour(way).blocked for way in (Direction.WEST, Direction.EAST))
        and not each.location.neighbour(Direction.EAST).entities
    )
    home, behind = crate.location, crate.location.neighbour(Direction.WEST)
    ann.hero.teleport(behind)
    table.step(2)
    ann.press("right")
    assert (ann.hero.location, ann.hud["Pushes"]) == (home, 1)

    ann.press("undo")

    assert (crate.location, ann.hero.location, ann.hud["Pushes"]) == (home, behind, 0)
    assert ann.view.camera.holds(*home.tile[:2])


def test_a_player_can_solve_it_alone():
    table = Playtest("crates")
    ann = table.join("ann")
    # Where to stand, the key to push with, and how many times. The first crate holds the switch.
    for x, y, key, pushes in (
        *((6, 6, "left", 3), (11, 2, "down", 1), (12, 4, "left", 5), (6, 2, "left", 2)),
        *((3, 1, "down", 2), (1, 6, "right", 2), (4, 5, "down", 1)),
    ):
        ann.walk_to(x, y)
        for _ in range(pushes):
            ann.press(key)

    assert ann.dialogue.text == "All stowed, in 16 pushes. Your best is 16."
