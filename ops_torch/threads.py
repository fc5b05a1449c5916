"""Keeping many small operations off torch's threads, which meet after each one and spin in between."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Thread

import torch


@contextmanager
def one_thread() -> Iterator[None]:
    """Holds for the calling thread alone."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        # That also set the number which a new thread takes for life. Only another thread can put it back.
        restorer = Thread(target=torch.set_num_threads, args=(threads,))
        restorer.start()
        restorer.join()
        yield
    finally:
        torch.set_num_threads(threads)
