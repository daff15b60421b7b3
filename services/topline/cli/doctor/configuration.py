"""Settings that are valid, but probably not what the host meant."""

import os
from difflib import get_close_matches

from topline.cli.doctor.finding import Finding, Findings
from topline.settings import Settings

_PREFIX = "TOPLINE_"
_WIDEST_PUBLIC = {4: 12, 6: 28}  # prefix lengths; the large CDNs' ranges are narrower


def names(settings: Settings) -> Findings:
    known = [name.upper() for name in Settings.model_fields]
    given = [name.removeprefix(_PREFIX) for name in os.environ if name.startswith(_PREFIX)]
    for name in sorted(name for name in given if name.upper() not in known):
        meant = get_close_matches(name.upper(), known, 1)
        mend = f"rename it {_PREFIX}{meant[0]}" if meant else "remove it"
        yield Finding("warning", f"{_PREFIX}{name} is not a setting", mend)
    if not (settings.embedded or settings.database_url):
        yield Finding(
            "warning",
            "there is a broker, but the database is a file that only this machine can reach",
            "set TOPLINE_DATABASE_URL, or unset TOPLINE_BROKER_URL",
        )
    kept = f"for {settings.keep_days:g} days" if settings.keep_days else "for ever"
    yield Finding("ok", f"{'embedded' if settings.embedded else 'deployed'}; songs are kept {kept}")


def access(settings: Settings) -> Findings:
    if not settings.admin_secret:
        alone = "every caller is the admin, and only localhost is answered"
        if settings.embedded and not settings.trusted_proxies:
            yield Finding("ok", alone)
        else:
            yield Finding("warning", alone, "set TOPLINE_ADMIN_SECRET before you add a proxy")
        return
    if len(set(settings.admin_secret.get_secret_value())) < 8:
        yield Finding(
            "warning", "the admin secret is easy to guess", "make one with `openssl rand -hex 24`"
        )
    proxies = settings.trusted_proxies
    wide = [net for net in proxies if net.is_global and net.prefixlen < _WIDEST_PUBLIC[net.version]]
    if wide:
        yield Finding(
            "fault",
            f"anyone in {wide[0]} can claim any address, and so escape the visitors' limits",
            "put only your proxy's address in TOPLINE_TRUSTED_PROXIES",
        )
    elif proxies:
        yield Finding("ok", f"addresses are taken from {', '.join(map(str, proxies))}")
    else:
        yield Finding(
            "warning",
            "no proxy is trusted, so all who come through one share one visitor's limits",
            "put your proxy's address in TOPLINE_TRUSTED_PROXIES",
        )
