"""Parsing a command line. It is argparse because typer's options cannot take `DIR...`."""

import argparse
from collections.abc import Callable
from typing import NoReturn

from typer import TyperException


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise TyperException(message)


def at_least(smallest: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if int(text) < smallest:
            raise argparse.ArgumentTypeError(f"must be {smallest} or more")
        return int(text)

    return number
