"""What `skep --help` says."""

import functools
import re

from support.skep import run_skep


@functools.cache
def commands() -> list[str]:
    listing = run_skep("--help").stdout.partition("Commands:\n")[2].partition("\n\n")[0]
    return [re.split(r" {2,}", line.strip())[0] for line in listing.splitlines()]


@functools.cache
def help_of(command: str) -> str:
    return run_skep(*command.split(), "--help").stdout


def flags_of(command: str) -> list[str]:
    return re.findall(r"^  (--[\w-]+)", help_of(command), re.MULTILINE)


def mistakes_in(text: str) -> list[str]:
    """The unknown commands and flags in the lines of shell that `text` holds."""
    mistakes = []
    unquoted = re.sub(r"'[^'\n]*'|\"[^\"\n$]*\"|(?:^| )#.*", "", text.replace("\\\n", " "), flags=re.MULTILINE)
    for line in re.findall(r"(?:^|[ (]|build/)(?<!-u )skep ((?!skep )[a-z][^|;)&<>\n]*)", unquoted, re.MULTILINE):
        words = line.split()
        command = next((name for name in (" ".join(words[:2]), words[0]) if name in commands()), None)
        if command:
            known = {"--help", *flags_of(command), *(f"--no-{flag[2:]}" for flag in flags_of(command))}
            flags = (word.partition("=")[0] for word in words if word.startswith("--"))
            mistakes += [f"skep {command} {flag}" for flag in flags if flag not in known]
        elif words[0] not in {"help", *(name.split()[0] for name in commands() if not words[1:])}:
            mistakes.append(f"skep {line}")
    return mistakes
