"""What a table's other columns say of its delays: which were lost, and whether they are one host's.

Titles are in lower case, with only spaces between their words. `column` holds the delays.
"""

import re
from itertools import pairwise

from tileglide_tools.link.conditions import NetError, quoted
from tileglide_tools.link.hosts import address_in, refuse_two_hosts
from tileglide_tools.link.list_rows import ListRow, number_in
from tileglide_tools.link.numbered_pings import MAX_PROBES, SEQUENCE_MODULUS

_LOSS_TITLE = re.compile(
    r"(?:\b|packet|pkt)(?:loss(?:es)?|lost|drop(?:s|ped)?|failed|(?:paket)?verlust)\b"
    r"|^(?:is )?timed? ?out$"
)
_STATUS_TITLE = re.compile(
    r"\b(?:status|state|result|outcome|error|success(?:ful)?|ok|received|reachable|replied|alive)"
    r"(?: ?code)?$"
)
_SEQUENCE_TITLE = re.compile(r"(?:icmp ?)?seq(?:uence)?(?: ?(?:n|no|nr|num|number|id))?")
# These may as well hold a time or a size.
_MAYBE_SEQUENCE_TITLE = re.compile(r"(?:ping|probe|packet)(?: ?(?:n|no|nr|num|number|id))?")
_INDEX_TITLE = re.compile(r"|i|n|no|nr|id|idx|index|num|number|row|sample|count")
_HOST_TITLE = re.compile(
    r"(?:(?:remote|target|destination|dest|dst) ?)?"
    r"(?:host|target|destination|dest|dst|server|peer|source|src|address|addr|ip|url)"
    r"(?: ?(?:name|address|addr|ip|id))?"
)
_HOST_NAME = re.compile(r"[a-z][a-z0-9-]*(?:\.[a-z0-9-]+)*\.[a-z]{2,}")

_FAILURE = re.compile(
    r"(?:request )?timed?[ _-]?out\.?|lost|loss|drop(?:ped)?|fail(?:ed|ure)?|no (?:reply|response)"
    r"|.{0,40}unreachable\.?"
)
_SUCCESSES = {"success", "ok", "reply", "received"}
_YES, _NO = {"true", "yes", "y", "x"}, {"", "false", "no", "n", "-"}
# A column that starts this high is a clock, which may skip a second with nothing lost.
_LEAST_CLOCK = 10**9


def is_about_losses(title: str) -> bool:
    """Whether a column says what became of each row, so that its numbers are no delays."""
    return bool(_LOSS_TITLE.search(title) or _STATUS_TITLE.search(title))


def lost_rows(titles: list[str], rows: list[ListRow], column: int) -> set[int]:
    """The line numbers of the rows that another column marks as lost."""
    lost = {
        row.number
        for row in rows
        for i, cell in enumerate(row.cells)
        if i != column and _FAILURE.fullmatch(cell.lower())
    }
    for i, title in enumerate(titles):
        if i != column and is_about_losses(title):
            others = [row for row in rows if row.number not in lost]
            read = _lost_by_flag if _LOSS_TITLE.search(title) else _lost_by_status
            lost |= read(others, i, column)
    return lost


def _lost_by_flag(rows: list[ListRow], flags: int, column: int) -> set[int]:
    lost = set()
    for row in rows:
        flag = row.cell(flags).lower().rstrip("% ")
        if flag in _NO or number_in(flag) == 0:
            continue
        # Beside a delay, 1 may be a percentage or a running total.
        is_one_loss = number_in(flag) == 1 and not number_in(row.cell(column))
        if not (is_one_loss or flag in _YES or number_in(flag) == 100):
            raise row.error(
                f", where a loss of {quoted(row.cell(flags))} may be a rate or a total; "
                "write yes for each lost row, or remove that column and add a setting like loss=2%"
            )
        lost.add(row.number)
    return lost


def _lost_by_status(rows: list[ListRow], statuses: int, column: int) -> set[int]:
    """In any language or code, the status of success is the one that comes with a delay."""
    timed = {row.cell(statuses).lower(): row for row in rows if number_in(row.cell(column))}
    if len(timed) > max(2, len(rows) // 2):
        return set()  # a measurement, such as the time at which each was received
    unknown = [row for status, row in timed.items() if status not in _SUCCESSES]
    if len(timed) > 1 and unknown:
        row = min(unknown, key=lambda row: row.number)
        raise row.error(
            f", and its status {quoted(row.cell(statuses))} may or may not be a loss; "
            "write ok or lost in that column, or remove it"
        )
    good = _SUCCESSES | set(timed)
    if not any(row.cell(statuses).lower() in good for row in rows):
        return set()
    return {row.number for row in rows if row.cell(statuses).lower() not in good}


def refuse_mixed_hosts(titles: list[str], delivered: list[ListRow], column: int) -> None:
    """A column of hosts is known by its title, or by holding only addresses."""
    for i in range(max(len(titles), len(delivered[0].cells))):
        cells = dict.fromkeys(row.cell(i).lower() for row in delivered)
        is_titled = i < len(titles) and _HOST_TITLE.fullmatch(titles[i])
        are_hosts = all(address_in(cell) or _HOST_NAME.fullmatch(cell) for cell in cells)
        if i != column and (is_titled or are_hosts):
            refuse_two_hosts(address_in(cell) or cell for cell in cells)


def with_gaps(titles: list[str], rows: list[ListRow], column: int) -> list[ListRow | None]:
    """The rows in the order sent, with None for each sequence number that has no row."""
    others = [i for i in range(max(len(titles), len(rows[0].cells))) if i != column]
    names = {i: titles[i] if i < len(titles) else "" for i in others}
    for i in others:
        is_sure = _SEQUENCE_TITLE.fullmatch(names[i])
        if not (is_sure or _MAYBE_SEQUENCE_TITLE.fullmatch(names[i])):
            continue
        numbers = _counts(rows, i)
        steps = [abs(later - earlier) for earlier, later in pairwise(numbers)]
        if is_sure and len(steps) > 1 and min(steps) > 1:
            raise rows[0].error(", and its sequence numbers never go up by one; remove that column")
        if any(steps) and (is_sure or 2 * steps.count(1) >= len(steps)):
            return _by_sequence(list(zip(numbers, rows, strict=True)))
    for i in others:
        if _INDEX_TITLE.fullmatch(names[i]):
            _refuse_jump(_counts(rows, i), rows)
    return list(rows)


def _counts(rows: list[ListRow], column: int) -> list[int]:
    """A column's numbers, or nothing unless all of them are whole."""
    counts = []
    for row in rows:
        if (number := number_in(row.cell(column))) is None or number != int(number):
            return []
        counts.append(int(number))
    return counts


def _by_sequence(numbered: list[tuple[int, ListRow]]) -> list[ListRow | None]:
    numbers = [number for number, _ in numbered]
    if len(set(numbers)) == len(numbers) and max(numbers) - min(numbers) < SEQUENCE_MODULUS // 2:
        numbered = sorted(numbered)  # a late reply takes the place in which it was sent
    in_order: list[ListRow | None] = [numbered[0][1]]
    for (before, _), (number, row) in pairwise(numbered):
        step = number - before
        if -SEQUENCE_MODULUS < step < -SEQUENCE_MODULUS // 2:
            step += SEQUENCE_MODULUS
        elif step < 0 and number == numbers[0]:
            step = 1  # a second run
        elif step <= 0:
            raise row.error(f", but follows number {before}; keep one row for each number")
        if len(in_order) + step > MAX_PROBES:
            raise NetError(f"its sequence numbers count over {MAX_PROBES:,} pings")
        in_order += [*[None] * (step - 1), row]
    return in_order


def _refuse_jump(numbers: list[int], rows: list[ListRow]) -> None:
    steps = [later - earlier for earlier, later in pairwise(numbers)]
    if 2 * steps.count(1) > len(steps) and numbers[0] < _LEAST_CLOCK:
        for step, row in zip(steps, rows[1:], strict=True):
            if step > 1:
                raise row.error(
                    f", where the index skips {step - 1}; call that column seq in a first line "
                    "if those were lost, or remove it"
                )
