"""METHOD: turns a name into a learner."""

from sparring import plugins
from sparring.errors import unknown_name
from sparring.learn.learner import Learner

_METHODS = "sparring.learn.methods"


def find_learner(method: str | type[Learner]) -> type[Learner]:
    """The built-in learner called `method`. A user's own class is returned as it is."""
    if isinstance(method, type) and issubclass(method, Learner):
        return method
    name = str(method).strip().lower()
    if name not in plugins.names_in(_METHODS):
        raise unknown_name("method", str(method), plugins.names_in(_METHODS))
    learner: type[Learner] = plugins.module_named(_METHODS, name).LEARNER
    return learner
