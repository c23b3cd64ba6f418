"""The list `hadoop_users`, checked and brought into one shape."""

import re
from collections import Counter
from collections.abc import Mapping

NAME = re.compile(r"[a-z_][a-z0-9_.-]{0,31}")
KEY = re.compile(r"(.* )?(ssh|ecdsa|sk)-\S+ AAAA[A-Za-z0-9+/]+=*( .*)?")
QUOTA = re.compile(r"(\d+(?:\.\d+)?) ?([MGTP])(?:i?B)?", re.IGNORECASE)
RESERVED = ("root", "hadoop", "hdfs", "yarn", "mapred", "nobody")


def keys_of(user):
    """An entry may be a whole file of keys."""
    entries = user.get("keys") or []
    text = entries if isinstance(entries, str) else "\n".join(map(str, entries))
    lines = (line.strip("\ufeff \t") for line in text.splitlines())
    return [line for line in lines if line and not line.startswith("#")]


def problems(users, system_accounts):
    users = [user for user in users if isinstance(user, Mapping)]  # the argument spec reports the others
    counts = Counter(str(user.get("name")) for user in users)
    found = []
    for user in users:
        name = str(user.get("name"))
        if not NAME.fullmatch(name) or counts[name] > 1:
            found += [f"the user name {name!r} is not legal, or is listed twice"]
            found += [
                "give each of hadoop_users a name of its own, made of lower-case letters, digits and ._-"
            ]
        if name in RESERVED or name in system_accounts:
            found += [f"the user name {name!r} belongs to the system", "choose another in hadoop_users"]
        if not all(map(KEY.fullmatch, keys_of(user))):
            found += [f"a key of the user {name!r} is not a public SSH key"]
            found += ["give the line from their .pub file, in UTF-8; it starts like `ssh-ed25519 AAAA`"]
        if user.get("quota") and not QUOTA.fullmatch(str(user["quota"])):
            found += [
                f"the quota of the user {name!r} is {user['quota']!r}",
                "give a size such as 500G or 2T",
            ]
        if str(user.get("share", 1)) not in map(str, range(1, 101)):
            found += [
                f"the share of the user {name!r} is {user['share']!r}",
                "give a whole number from 1 to 100",
            ]
    return "\n".join(found)


def logins(users):
    return [{"name": user["name"], "keys": keys_of(user)} for user in users]


def homes(users, operator):
    """Folders for `hdfs_folders`. The operator's quota is left alone, unless the list has that name."""
    quotas = {operator: None, **{user["name"]: _bytes(user.get("quota")) for user in users}}
    return [
        {"path": f"/user/{name}", "owner": name, "group": name, "mode": "700", "quota_bytes": quota}
        for name, quota in quotas.items()
    ]


def weights(users):
    key = "yarn.scheduler.capacity.root.user-settings.{}.weight"
    return {key.format(user["name"]): user["share"] for user in users if "share" in user}


def _bytes(quota):
    if not quota:
        return -1
    number, unit = QUOTA.fullmatch(str(quota)).groups()
    return int(float(number) * 1024 ** "..MGTP".index(unit.upper()))


class FilterModule:
    def filters(self):
        return {
            "hadoop_user_problems": problems,
            "hadoop_logins": logins,
            "hadoop_homes": homes,
            "hadoop_weights": weights,
        }
