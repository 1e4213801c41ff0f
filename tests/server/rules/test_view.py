import pytest

from tileglide_server.rules import ON_HERO, SILENCE, WHOLE_MAP, Rules

TWO_ROOMS = "@.#.."


def test_each_value_comes_from_the_nearest_view_that_sets_it(play, bell):
    table, ann = play(Rules)
    bob = table.join("bob")
    world, instance = table.world.view, ann.hero.instance.view
    world.light, world.music, world.camera, world.fade = 0.4, bell, WHOLE_MAP, 3
    instance.light = (0, 0, 255)
    ann.hero.view.light, ann.hero.view.music, ann.hero.view.camera = 0, SILENCE, ON_HERO
    table.step()
    assert ann.view == (None, 0, None, 3)
    assert bob.view == ((0, 0, 5, 1), (0, 0, 255), "bell", 3)

    ann.hero.view.light = instance.light = None
    table.step()
    assert ann.view.light == bob.view.light == 0.4


def test_a_camera_discloses_what_is_seen_from_it_and_the_whole_map_all_but_the_hidden(play):
    table, ann = play(Rules, TWO_ROOMS)
    near, far, secret = (table.world.spawn("wolf", (x, 0)) for x in (1, 3, 4))
    secret.hidden = True

    def seen_with(camera):
        ann.hero.view.camera = camera
        table.step(2)
        return [ann.sees(each) for each in (near, far, secret)]

    assert seen_with(None) == [True, False, False]
    assert seen_with(far) == seen_with(table.world.at(4, 0)) == [False, True, False]
    assert seen_with(WHOLE_MAP) == [True, True, False]
    assert seen_with(secret) == [True, False, False]


def test_a_camera_comes_back_when_what_it_follows_is_gone(play):
    table, ann = play(Rules)
    ann.hero.view.camera = wolf = table.world.spawn("wolf", (3, 0))
    table.step()
    assert ann.view.camera is wolf

    wolf.remove()
    table.step()
    assert ann.view.camera is None


def test_a_rectangle_is_shown_whole(play):
    table, ann = play(Rules, objects=[{"name": "stage", "x": 16, "y": 0, "width": 48}])

    ann.hero.view.camera = table.world.find("stage")
    table.step()

    assert ann.view.camera == (1, 0, 3, 1)


def test_a_map_too_wide_to_show_whole_is_reported_with_its_remedy(play):
    table, ann = play(Rules, "@" + "." * 59)

    table.world.view.camera = WHOLE_MAP
    table.step()

    assert ann.view.camera is None
    assert table.warnings[-1].endswith("give the map the property view_radius = 30")


def test_a_hero_who_watches_is_out_of_play(play):
    table, ann = play(Rules)
    bob, touched = table.join("bob"), []
    bob.hero.teleport((2, 0))
    bob.hero.watching = True
    table.world.spawn("wolf", (2, 0)).on_touch(lambda *_: touched.append(1))

    bob.press("right", ticks=4)

    assert (bob.tile.x, touched, ann.sees(bob.hero), bob.sees(ann.hero)) == (2, [], False, True)
    assert bob.hero not in ann.hero.nearby(9) + table.world.entities()
    assert bob.hero in table.world.heroes


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("camera", (1, 0), "not ON_HERO, WHOLE_MAP, an entity or a Location"),
        ("light", 2, "not a number from 0 to 1"),
        ("light", "dark", "not red, green and blue"),
        ("music", "song.ogg", "not a Sound"),
        ("fade", 61, "from 0 to 60"),
        ("lihgt", 1, "no attribute"),
    ],
)
def test_a_bad_view_is_refused_where_it_is_written(play, name, value, message):
    table, _ = play(Rules)

    with pytest.raises((TypeError, ValueError, AttributeError), match=message):
        setattr(table.world.view, name, value)
