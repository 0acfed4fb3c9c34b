"""Any game accepts `perfect`. Listing it here makes Sparring offer it, and trust it as a judge."""

from sparring.solving.perfect import PerfectPlayer as create

__all__ = ["create"]
