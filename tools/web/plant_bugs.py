"""Plants bugs in a copy of the browser client, one at a time, to see that the fixtures find them.

    python tools/web/plant_bugs.py [WORD]

With WORD, only in the files whose paths hold it. The exit status is 1 if a bug goes unnoticed.
"""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parents[2]
# By file: a line for each bug, with some of its text, then what takes its place.
BUGS = {
    "wire/fields.js": r"""
        ignoreBOM: true => ignoreBOM: false
        fatal: true => fatal: false
        \u2066-\u2069 => \u2066
        (u16(reader) << 16) >> 16 => u16(reader)
        items.length === most => items.length === most + 1
        reader.left ? fail("bytes are left over") : value => value
    """,
    "wire/grid.js": """
        0x80 >> (bit & 7) => 1 << (bit & 7)
        within(u8, 1, 63) => within(u8, 1, 64)
        .number < each.number => .number <= each.number
        rise <= STOREY / 4 => rise <= STOREY
        && ((here.terrain | there.terrain) & Terrain.SLOPE) !== 0 => && true
    """,
    "wire/manifest.js": """
        sprites[each.sprite - 1] => true
        each.kind === "idle" => true
    """,
    "wire/messages.js": """
        tag <= before => tag < before
        16_384 => 16_385
        writeInt(mask, 3) => writeInt(mask, 2)
    """,
    "wire/records.js": """
        tag > TRAITS_BY_TAG.length) break => tag > TRAITS_BY_TAG.length) fail("")
    """,
    "replica/entities.js": """
        record.traits.facing ?? entity.facing => entity.facing
        record.traits.facing ?? record.direction => record.direction
        glide_end >= tick => glide_end > tick
        Math.max(entity.glide_end, (tick - 1) * SUBTICKS) => (tick - 1) * SUBTICKS
        { ...entity, facing: record.facing } => entity
    """,
    "replica/replica.js": """
        snapshot.sight?.length ? => snapshot.sight ?
        checkInside(area, manifest, "tiles.area"); => ;
        !manifest === (update === "new_map") => (!manifest && update === "new_map")
        !place !== (update === "same_map") => place && update === "same_map"
        (wrapped - this.tick) | 0 => wrapped - this.tick
        ahead > MAX_TICK_GAP => ahead >= MAX_TICK_GAP
        new Map(base.entities) => base.entities
        manifest, base.held.panels => manifest, this.held.panels
        snapshot.view ?? base.held => snapshot.view ?? this.held
        snapshot.game ?? this.held.game => snapshot.game ?? base.held.game
    """,
    "motion/jitter.js": """
        US = 300_000 => US = 350_000
        MEMORY_US = 60_000_000 => MEMORY_US = 50_000_000
        RECENT_US = 3_000_000 => RECENT_US = 4_000_000
        = 0.75 => = 0.5
        = 80_000 => = 70_000
        WORST = 0.1 => WORST = 0.2
        250e-6 => 0
        = 2000 => = 1000
        SAMPLES = 8 => SAMPLES = 6
        2_500_000 => 9_000_000
        lost > 0 && => false &&
        trusted && !this.#isDraining => trusted
    """,
    "motion/timeline.js": """
        = 0.07 => = 0.08
        = 300_000 => = 400_000
        = 800_000 => = 700_000
        BRAKE = 0.2 => BRAKE = 0.1
        = 600_000 => = 200_000
        = 250_000 => = 2_500_000
        ahead * newest.durationUs => ahead * durationUs
        Math.max(tick, this.#cutTick) => tick
        Math.min(unslewedUs + slewUs, newest.serverUs) => unslewedUs + slewUs
    """,
    "motion/history.js": """
        Math.max(this.#busyUntil, tick - 1) => tick - 1
        glide && held => false
        Math.max(tick, this.#ranOnTo) => held ? this.#ranOnTo : tick
        (1 - progress) => 0
    """,
    "motion/registry.js": """
        history.reprieve() => {}
        apart > 1 => apart > 2
        if (how.teleported) => if (false)
        Math.max(glide.start, tick - 1) => glide.start
        lastStep?.end ?? -Infinity => -Infinity
        lastStep?.duration, how => 1, how
    """,
    "presentation/actors.js": """
        reason === "revoked" => false
        record.under_way && => true &&
        Motion.PROJECTILE) return true => Motion.PROJECTILE) return false
        guessed >= 0 => false
        thrower && puppet.launch => false
        before.aura[3] && !look.aura[3] => false
        puppet.flight.pending.push(entity.tile); => ;
    """,
    "presentation/presentation.js": """
        || heroTeleports(commit) => || false
        !this.#shown.hero?.is_watching => true
        this.#viewpoint.cut(); => ;
    """,
    "presentation/viewpoint.js": """
        share * share * (3 - 2 * share) => share
        if (text === this.#changes.at(-1)?.text) return; => ;
        this.#points.get(camera) ?? => undefined ??
        (width - 1) / 2 => width / 2
        if (same) => if (false)
    """,
    "input/controls.js": """
        if (click || fired) => if (false)
        released & this.firesOnRelease => 0
    """,
    "prediction/steps.js": """
        busy < 0 || isTapped => busy < 0
        directionOf(dx, 0), directionOf(0, dy) => directionOf(0, dy), directionOf(dx, 0)
        footing(x + dx, y) && => footing(x + dx, y) ||
        projection === "isometric" => false
        [100, 101] => [100, 100]
        Boolean(isGoal?.(here.tile)) => false
    """,
    "prediction/planner.js": """
        before.is_frozen || => false ||
        each.look.tags & Tag.PUSHABLE => false
        durationAt(stride, command.held) => stride.walk_duration
    """,
    "prediction/follower.js": """
        QUICKEST_STEP = 0.5 => QUICKEST_STEP = 0.25
        now - pose.rested => now
    """,
    "prediction/hero.js": """
        EASE_BACK = 0.75 => EASE_BACK = 1
        stride.command < this.#lastUnseen => false
        tick - 1 + stride.wait => tick + 1
        Math.max(lastFrame, Math.floor(now)) => now
        if (this.#startedEarly) => if (false)
    """,
    "prediction/actions.js": """
        pressed || repeats => pressed
        command.number <= this.#lastGuessed => false
        isLetGo && on_release => false
    """,
    "view/order.js": """
        TOES = 0.5 => TOES = 0
        ROWS = 8 => ROWS = 0
        ? LAST_ROW : => ? row :
        [layer, row, x] => [row, x, layer]
        ? Phase.LINTEL : => ? Phase.UPRIGHT :
        phase = Phase.ABREAST => phase = Phase.APPROACHING
        phase = Phase.BEHIND_PLATFORM => phase = Phase.APPROACHING
        platform = false => platform &&= true
        (look.size - 1) / 2 => 0
        spread * (1 + slant) => 0
        SUB_LAYERS.indexOf(look.sub_layer), id => 0, id
        sub_layer), id] => sub_layer), -id]
        & Terrain.SLOPE) { => & 0) {
        Object.values(OFFSETS) => SIDES
        && this.#isLanding(x, y) => && false
        depth = Math.floor(z) => depth = Math.ceil(z)
    """,
}
# To save time, the fixtures to run for the files whose paths start so.
_CASES = {
    "wire": "",
    "replica": "",
    "prediction": "^runs/prediction",
    "input": "^runs/prediction",
    "presentation/viewpoint": "^runs/shown",
}


def _run_fixtures(root: Path, cases: str) -> subprocess.CompletedProcess[str]:
    command = ["node", str(root / "tools" / "web" / "fixtures.js"), cases]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def is_noticed(copy: Path, file: str, bug: str) -> bool:
    """Whether a fixture fails while the bug is in place."""
    path, (right, wrong) = copy / "client" / "web" / file, bug.split(" => ")
    source = path.read_text(encoding="utf-8")
    if right not in source:
        sys.exit(f"{file} no longer holds {right!r}")
    path.write_text(source.replace(right, wrong, 1), encoding="utf-8")
    cases = next((cases for start, cases in _CASES.items() if file.startswith(start)), "^runs")
    result = _run_fixtures(copy, cases)
    path.write_text(source, encoding="utf-8")
    if "SyntaxError" in result.stderr:
        sys.exit(f"{file} does not load with {bug!r}")
    return result.returncode != 0


def main(word: str = "") -> int:
    """Prints each bug that no fixture notices, and a count."""
    bugs = [
        (file, bug.strip())
        for file in BUGS
        for bug in BUGS[file].strip().splitlines()
        if word in file
    ]
    if _run_fixtures(ROOT, "").returncode:
        sys.exit("a fixture fails with no bug planted: run node tools/web/fixtures.js")
    with TemporaryDirectory() as folder:
        for part in ("client/web", "tools/web", "protocol/fixtures"):
            shutil.copytree(
                ROOT / part, Path(folder, part), ignore=shutil.ignore_patterns("node_modules")
            )
        missed = [each for each in bugs if not is_noticed(Path(folder), *each)]
    for file, bug in missed:
        print(f"missed in {file}: {bug}")
    print(f"The fixtures notice {len(bugs) - len(missed)} of {len(bugs)} bugs.")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
