import pytest

from tileglide_client.view.text.lettering import Lettering


@pytest.fixture
def written(monkeypatch):
    """Every line of text that is asked for."""
    lines = []

    def spying(method):
        def spy(self, text, *style):
            lines.append(text)
            return method(self, text, *style)

        return spy

    for name in ("line", "outlined"):
        monkeypatch.setattr(Lettering, name, spying(getattr(Lettering, name)))
    return lines
