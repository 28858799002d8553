"""Gives each decision to the debug log and, where it is installed, to OpenTelemetry."""

import logging
from functools import cache
from importlib import import_module
from typing import Any

from .types import Decision

logger = logging.getLogger("economizer")


def record(agent: str, decision: Decision, request_id: object) -> None:
    logger.debug("request %s: %r", request_id, decision)
    if counter := _counter():
        counter.add(1, {"economizer.agent": agent, "economizer.decision": decision.kind})


@cache
def _counter() -> Any:
    try:
        metrics = import_module("opentelemetry.metrics")
    except ImportError:
        return None
    return metrics.get_meter("economizer").create_counter("economizer.decisions")
