"""Small tables to try TreeWeb on."""

from pathlib import Path

FOLDER = Path(__file__).parent
