"""An embeddable controller that lowers what a coding agent costs.

Start with `Controller`, or with an adapter: `economizer.langchain`, `economizer.openai_agents` or
`economizer.mini_swe_agent`. The classes in `economizer.types` are all exported here too.
"""

from ._answers import answer_requests as answer_requests
from ._answers import answer_requests_async as answer_requests_async
from ._base import EconomizerError as EconomizerError
from ._base import InternalError as InternalError
from ._base import StoreError as StoreError
from ._native import Controller as Controller
from ._native import Conversation as Conversation
from ._native import Originals as Originals
from ._native import Run as Run
from ._native import Trace as Trace
from ._native import redact as redact
from ._native import signature as signature
from ._store import FileStore as FileStore
from ._store import RedisStore as RedisStore
from .types import *  # noqa: F403
