"""The real server core, codec, link model and client core, run together in virtual time.

    simulation = Simulation(load_world("village"), net=load_net("jitter-50"))
    simulation.game.run_script("input right+run 4")
    for frame in simulation.frames(until_tick=40):
        ...  # None until the first MAP has arrived; `simulation.assets` has the images

`SCENES[name].stage()` gives a simulation that plays itself. `LinkedClient` is one player on a link
of its own, for a loop that runs several.
"""

from tileglide_tools.lab.linked import LinkedClient
from tileglide_tools.lab.scenes import SCENES, Scene
from tileglide_tools.lab.simulation import Simulation

__all__ = ["SCENES", "LinkedClient", "Scene", "Simulation"]
