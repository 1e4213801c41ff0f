"""What the reader has to tell the user about one map."""

from collections import defaultdict

from tileglide_server.maps.errors import listed


class Findings:
    """Remarks, grouped by their reason so that a thousand objects make one line."""

    def __init__(self) -> None:
        self._found: defaultdict[str, list[str]] = defaultdict(list)
        self._guessed: defaultdict[str, list[str]] = defaultdict(list)
        self._ignored: defaultdict[str, list[str]] = defaultdict(list)
        self._warnings: defaultdict[str, list[str]] = defaultdict(list)

    def find(self, meaning: str, subject: str) -> None:
        """Something was understood."""
        self._found[meaning].append(subject)

    def guess(self, subject: str, guess: str) -> None:
        """The map left something open, and the reader's choice may not be the author's."""
        self._guessed[guess].append(subject)

    def ignore(self, subject: str, reason: str) -> None:
        """Something has no use here, which is normal in another game's map."""
        self._ignored[reason].append(subject)

    def warn(self, subject: str, problem: str) -> None:
        """Something that the author meant will not work, so a player is told too."""
        self._warnings[problem].append(subject)

    @property
    def found(self) -> list[str]:
        """One line for each meaning."""
        return [f"{meaning}: {listed(subjects)}" for meaning, subjects in self._found.items()]

    @property
    def guessed(self) -> list[str]:
        """One line for each guess."""
        return [f"{listed(subjects)}: {guess}" for guess, subjects in self._guessed.items()]

    @property
    def ignored(self) -> list[str]:
        """One line for each reason."""
        return [f"{listed(subjects)}: {reason}" for reason, subjects in self._ignored.items()]

    @property
    def warnings(self) -> list[str]:
        """One line for each problem."""
        return [f"{listed(subjects)}: {problem}" for problem, subjects in self._warnings.items()]
