"""Natron brings up its Progress tab after every render. That would hide the Node Graph after every stroke."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import Any

from qtpy.QtCore import QEvent
from qtpy.QtWidgets import QApplication

from .nodes import App

_MOST_PANES = 20
_LATE_SECONDS = 1
"""How long after a render Natron may still get round to it."""


class Tabs:
    """The tab that the artist has chosen in each pane."""

    def __init__(self) -> None:
        self._chosen: dict[tuple[int, int], int] = {}

    def note(self, app: App) -> None:
        for key, pane in _panes(app):
            if not _shows_progress(pane):
                self._chosen[key] = pane.getCurrentIndex()

    def restore(self, app: App, rendered_at: float) -> None:
        if time.monotonic() - rendered_at > _LATE_SECONDS:
            return
        # So that the tab comes and goes before anything is drawn.
        QApplication.sendPostedEvents(None, QEvent.MetaCall)
        for key, pane in _panes(app):
            if _shows_progress(pane) and self._chosen.get(key, pane.count()) < pane.count():
                pane.setCurrentIndex(self._chosen[key])


def _panes(app: App) -> Iterator[tuple[tuple[int, int], Any]]:
    for number in range(1, _MOST_PANES + 1):
        if pane := app.getTabWidget(f"pane{number}"):
            yield (app.getAppID(), number), pane


def _shows_progress(pane: Any) -> bool:
    return pane.count() > 0 and pane.getTabLabel(pane.getCurrentIndex()) == "Progress"
