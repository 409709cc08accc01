"""Users' own parts, in place of the built-in ones: the roles, loading them, and holding them to their signatures."""

from bounds.plugins.loading import NONE, Plugins, Use, load, plugged
from bounds.plugins.roles import ROLES

__all__ = ["NONE", "ROLES", "Plugins", "Use", "load", "plugged"]
