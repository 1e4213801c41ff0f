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
