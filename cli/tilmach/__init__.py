"""Tilmach's Python client. `connect` calls a server, and `load` translates in this process."""

from tilmach.client import Translator, connect, load
from tilmach_common.errors import TilmachError
from tilmach_common.v1.translator_pb2 import Translation

__all__ = ["TilmachError", "Translation", "Translator", "connect", "load"]
