"""Simulations, hands and measures for tests of the render clock and of input."""

from dataclasses import replace
from functools import cache
from itertools import groupby, pairwise

from tileglide_client.game import GameOptions
from tileglide_client.input.controls import InputMode
from tileglide_client.input.keys import key_event
from tileglide_client.motion import Timeline
from tileglide_protocol.grid import Terrain, Tile
from tileglide_server import load_world
from tileglide_server.world.plan import Spot
from tileglide_tools.lab import Simulation
from tileglide_tools.link import load_net

MS = 1_000
SECOND = 1_000_000
TICK_US = 125_000

world = cache(load_world)


def lab(script="", *, plan=None, net="none", mode="agile", **settings):
    """A simulation, of `field` unless another plan is given, with a script started."""
    options = GameOptions(input_mode=InputMode(mode))
    simulation = Simulation(plan or world("field"), net=load_net(net), options=options, **settings)
    simulation.game.run_script(script)
    return simulation


def warped_field(near, far):
    """`field`, with warps to each other on two tiles at these offsets from the start."""
    plan = world("field")
    region, (x, y, depth) = plan.regions[0], plan.start.tile
    near, far = (Tile(x + dx, y + dy, depth) for dx, dy in (near, far))
    terrain, (left, top, *_) = region.terrain.copy(), region.manifest.bounds
    for tile in (near, far):
        terrain[depth - region.lowest_depth, tile.y - top, tile.x - left] |= int(Terrain.WARP)
    region = replace(region, terrain=terrain, warps={near: Spot(0, far), far: Spot(0, near)})
    return replace(plan, regions=(region,))


def play(simulation, until_tick):
    """Runs up to a tick, and gives the frames that had something to draw."""
    return [frame for frame in simulation.frames(until_tick) if frame]


def steps_after(simulation, until_tick):
    play(simulation, until_tick)
    return simulation.player.walk.steps


def press(simulation, name, at_us, for_us=None):
    """Has a hand press a key at an exact instant, and let go after a time if one is given."""
    events = [key_event(at_us, name, down=True)]
    if for_us is not None:
        events.append(key_event(at_us + for_us, name, down=False))

    def hand(now_us):
        while events and events[0].time_us <= now_us:
            simulation.game.post(events.pop(0))

    simulation.before_frame.append(hand)


def pauses(positions):
    """How many times something stands still between its first move and its last."""
    runs = [moving for moving, _ in groupby(a != b for a, b in pairwise(positions))]
    return max(runs.count(True) - 1, 0)


def frame_times(start_us, end_us, fps=60):
    return [start_us + round(n * SECOND / fps) for n in range((end_us - start_us) * fps // SECOND)]


def arrivals(delays_ms, tick_us=TICK_US):
    """When each tick's snapshot arrives, over a link that keeps their order."""
    times = []
    for tick, delay_ms in enumerate(delays_ms):
        times.append(max([tick * tick_us + round(delay_ms * MS), *times[-1:]]))
    return times


def render_times(arrivals_us, frames_us, timeline=None):
    """The render time of each frame after the first arrival, by the frame's time."""
    timeline, tick, times = timeline or Timeline(), 0, {}
    for now_us in frames_us:
        while tick < len(arrivals_us) and arrivals_us[tick] <= now_us:
            timeline.commit(tick, TICK_US, arrivals_us[tick])
            tick += 1
        if time := timeline.advance(now_us):
            times[now_us] = time
    return times


def delays_ms(times, since_us=0):
    """How far each frame trails the server."""
    return [(now - time.tick * TICK_US) / MS for now, time in times.items() if now >= since_us]


def speeds(times, since_us=0):
    """How fast the render time runs on each frame: 1 is real time."""
    frames = pairwise((now, time.tick) for now, time in times.items() if now >= since_us)
    return [(b - a) * TICK_US / (t1 - t0) for (t0, a), (t1, b) in frames]
