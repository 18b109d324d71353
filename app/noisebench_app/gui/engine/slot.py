"""A hand-over between threads in which the reader never falls behind."""

from collections import deque
from typing import Generic, TypeVar

Item = TypeVar("Item")


class Slot(Generic[Item]):
    """Holds the latest item only. Any thread puts; one thread takes."""

    def __init__(self) -> None:
        self._items: deque[Item] = deque(maxlen=1)

    def put(self, item: Item) -> None:
        self._items.append(item)

    def take(self) -> Item | None:
        """The latest item, unless it was already taken."""
        return self._items.pop() if self._items else None
