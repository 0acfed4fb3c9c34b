"""Any game takes `perfect`. This one lists it as its own, so it is offered and trusted to judge."""

from sparring.solving.perfect import PerfectPlayer as create

__all__ = ["create"]
