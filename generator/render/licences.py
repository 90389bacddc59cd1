"""Where the terms of a site's licence can be read."""

import re

_CREATIVE_COMMONS = re.compile(r"cc[- ](by(?:[- ]nc)?(?:[- ](?:sa|nd))?)[- ](1\.0|2\.[05]|[34]\.0)")


def license_address(name: str) -> str:
    """Empty unless the name is itself an address, or that of a Creative Commons licence."""
    if re.fullmatch(r"https?://\S+", name):
        return name
    if found := _CREATIVE_COMMONS.fullmatch(name.lower()):
        return f"https://creativecommons.org/licenses/{found[1].replace(' ', '-')}/{found[2]}/"
    return "https://creativecommons.org/publicdomain/zero/1.0/" if re.fullmatch(r"(?i)cc0([- ]1\.0)?", name) else ""
