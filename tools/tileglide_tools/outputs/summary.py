"""The table that ends a run."""

from tileglide_client.diagnostics import WARM_UP_US
from tileglide_client.game import Game


def summary(game: Game) -> str:
    """What a client measured about itself. A row with nothing to measure is left out."""
    figures = game.diagnostics
    seconds = figures.elapsed_us / 1e6
    if not seconds:
        return "The run was too short to measure anything."
    smoothness, sizes, keys = figures.smoothness, figures.map_bytes, figures.key_to_motion_us
    snaps = ", ".join(f"{count} {reason}" for reason, count in sorted(figures.snaps.items()))
    span = f"after the first {WARM_UP_US // 1_000_000} s" if figures.elapsed_us > WARM_UP_US else ""
    rows = {
        "delay": f"{smoothness.delay_us.value / 1000:.1f} ms {span}",
        "hitches": f"{smoothness.hitched.value:.2%} of frames",
        "stumbles": f"{figures.stumbles.count} (the hero's pauses in mid-walk)",
        "holds": f"{figures.holds} (underruns)",
        "snaps": snaps or "0",
        "bytes a second": f"{sizes.total / seconds:.0f}",
        "packets": f"{sizes.count / seconds:.1f} a second, of {sizes.value:.0f} bytes",
        "render entities": f"{figures.entities}",
        "frames": (
            f"{figures.frame_count} in {seconds:.1f} s, "
            f"{figures.drawn_count / seconds:.1f} drawn a second"
        ),
        "key to motion": keys.count and f"{keys.value / 1000:.1f} ms, the mean of {keys.count}",
        "corrections": (game.is_predicting or figures.corrections) and f"{figures.corrections}",
        "reconnections": figures.reconnections,
        "disconnected": figures.offline_us
        and f"{figures.offline_us / 1e6:.1f} s, not counted above",
    }
    costs = {
        "frame time": figures.frame_work_us,
        "traversal time": figures.traversal_us,
        "sort time": figures.sort_us,
    }
    rows |= {name: f"{cost.value / 1000:.3f} ms" for name, cost in costs.items() if cost.count}
    return "\n".join(f"{name:<17}{value}".rstrip() for name, value in rows.items() if value)
