"""S in a file that many processes share, or on a server that many machines do."""

from __future__ import annotations

import os

from . import _native
from .types import Config

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from pathlib import Path
    from typing import Any, TypeVar

    from ._native import Controller, Run, Trace
    from .types import Answered, Learned, Request

    T = TypeVar("T")


class _Store:
    def __init__(
        self,
        root: str | os.PathLike[str],
        agent: str,
        config: Config | Mapping[str, object] | None,
        **place: Any,
    ) -> None:
        self._root = os.path.abspath(root)  # noqa: PTH100 - pathlib is slow to import
        self._agent = agent
        self._config = Config().with_(config or {})
        self._place = place
        self._opened: _native._Store | None = None

    def _open(self) -> _native._Store:
        if self._opened is None:
            self._opened = _native._Store(self._root, self._agent, self._config, **self._place)
        return self._opened

    def load(self) -> Controller:
        """A copy of the newest state. It never waits for a writer."""
        return self._open().load()

    def update(self, change: Callable[[Controller], T]) -> T:
        """Applies `change` to the newest state, and saves the result. No other change is lost."""
        result: Any = self._open().update(change)
        return result  # type: ignore[no-any-return]

    def begin(self, id: str, **task: Any) -> Run:
        """As `Controller.begin`."""
        return self.load().begin(id, **task)

    def learn(self, trace: Trace) -> Learned:
        """As `Controller.learn`. The result is saved when this returns."""
        return self._open().learn(trace)

    def requests(self) -> list[Request]:
        """As `Controller.requests`."""
        return self.load().requests()

    def answer(self, id: str, text: str, usage: object = None) -> Answered:
        """As `Controller.answer`."""
        return self.update(lambda controller: controller.answer(id, text, usage))

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_opened": None}


class FileStore(_Store):
    """The state of one `agent` for the repository that holds `root`, or the state at `path`.

    The former lies in the user's state folder, where `economizer status` finds it, and worktrees
    of one repository share it. The store's `config` holds, not one saved earlier. No file is
    touched until it is needed.
    """

    def __init__(
        self,
        root: str | os.PathLike[str] = ".",
        agent: str = "python",
        *,
        path: str | os.PathLike[str] | None = None,
        config: Config | Mapping[str, object] | None = None,
        scope: str | None = None,
    ) -> None:
        path = os.path.abspath(path) if path else None  # noqa: PTH100
        super().__init__(root, agent, config, path=path, scope=scope)

    @property
    def path(self) -> Path:
        """Where the file is, or will be."""
        from pathlib import Path

        return Path(self._open().place)

    def __repr__(self) -> str:
        if path := self._place["path"]:
            return f"FileStore(path={path!r})"
        return f"FileStore({self._root!r}, {self._agent!r})"


class RedisStore(_Store):
    """The same state on a Redis or Valkey server, where `store=url` keeps it.

    `update` calls its function again whenever another writer got there first. If `learn` cannot
    reach the server it raises, and the trace waits on this machine to go with a later one.
    """

    def __init__(
        self,
        url: str,
        root: str | os.PathLike[str] = ".",
        agent: str = "python",
        *,
        config: Config | Mapping[str, object] | None = None,
        scope: str | None = None,
    ) -> None:
        super().__init__(root, agent, config, url=url, scope=scope)

    def __repr__(self) -> str:
        return f"<RedisStore {self._open().place}>"
