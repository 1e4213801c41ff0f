from tests.support.command import said, started
from tests.support.maps import floor, objects, props, thing, write_map


async def test_a_linked_map_that_breaks_leaves_the_last_good_game_running(tmp_path):
    door = thing(2, 0, type="warp", properties=props(dest_map="cellar.tmj", dest_x=0, dest_y=0))
    hall, cellar = tmp_path / "hall.tmj", tmp_path / "cellar.tmj"
    write_map(hall, floor(3, 1), objects("Places", thing(0, 0, type="start"), door))
    write_map(cellar, floor(3, 1))
    whole = cellar.read_bytes()

    async with started("play", hall, "--watch", "--browser", "--headless") as play:
        await said(play, "watching", stream=play.stderr)

        cellar.write_bytes(whole[:40])
        await said(play, r"cellar\.tmj.*broken JSON", stream=play.stderr)
        assert b"the last good game" in await play.stderr.readline()

        cellar.write_bytes(whole)
        await said(play, "reloaded hall", stream=play.stderr)
