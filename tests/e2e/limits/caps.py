"""Caps under which a process dies. They tell refusing at once from trying first; they do not measure speed."""


def memory_cap(megabytes):
    """Variables for a sanitized skep, whose address space is too large for the system's own limit to be of use."""
    options = f"hard_rss_limit_mb={megabytes}:max_allocation_size_mb={megabytes}:quarantine_size_mb=8"
    return {"ASAN_OPTIONS": options}
