import hashlib


def reseal(text):
    """An edited backup with a checksum that fits it, as docs/backup.md says to make one."""
    body = text[: text.rindex("\n#end\t") + 1]
    return f"{body}#end\t{hashlib.sha256(body.encode()).hexdigest()}\n"
