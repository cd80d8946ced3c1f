"""An invented server log, with the events that it was printed from."""

import random
from typing import NamedTuple


class Event(NamedTuple):
    kind: str
    user: str
    address: str
    size: int
    hour: int
    line: str


def events(count):
    rng = random.Random(0)
    for number in range(count):
        kind = rng.choices(("refused", "accepted", "sent"), (3, 2, 5))[0]
        user = rng.choices(("ada", "bo", "cyd", "dev", "eli", "fay", "gus"), range(7, 0, -1))[0]
        address, size = f"10.0.0.{rng.choice((1, 12, 12, 7, 130))}", rng.randint(1, 9000)
        hour = 24 * number // count
        message = {
            "refused": f"WARN Refused password for {user} from {address} port {size}",
            "accepted": f"INFO Accepted key for {user} from {address}",
            "sent": f"INFO Sent {size} bytes to {address} as user {user}",
        }[kind]
        line = f"2031-05-03 {hour:02}:{number % 60:02}:{number % 47:02} gate[{number % 900}]: {message}"
        yield Event(kind, user, address, size, hour, line)
